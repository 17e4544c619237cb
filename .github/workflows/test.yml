name: Test

on:
  push:
    branches: [main]
  pull_request:
  workflow_call:

permissions:
  contents: read

concurrency:
  group: test-${{ github.ref }}
  cancel-in-progress: ${{ github.event_name == 'pull_request' }}

defaults:
  run:
    shell: bash

jobs:
  everything:
    name: linux-x86_64
    runs-on: ubuntu-24.04
    timeout-minutes: 120
    # Debian, whose Chromium is not a snap. The fault tests mount a disk and cut off the network,
    # as root, and killed daemons need an init to reap them.
    container:
      image: python:3.11-bookworm
      options: --init --cap-add SYS_ADMIN --security-opt apparmor=unconfined --shm-size 1g
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: actions/setup-node@v6
        with:
          node-version: 20
          package-manager-cache: false
      - run: git config --system --add safe.directory "$GITHUB_WORKSPACE"
      - run: bash .ci/run

  tests:
    name: ${{ matrix.platform }}
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 120
    strategy:
      fail-fast: false
      matrix:
        include:
          - { platform: linux-aarch64, runner: ubuntu-24.04-arm }
          - { platform: macos-arm64, runner: macos-15 }
          - { platform: macos-x86_64, runner: macos-15-intel }
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.13"
      # Without CI, a test that needs root or an outside program is skipped.
      - run: env -u CI python scripts/test.py --all

  # The test suite needs POSIX.
  smoke:
    name: windows-x86_64
    runs-on: windows-2025
    timeout-minutes: 30
    steps:
      - run: git config --global core.autocrlf false
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.13"
      - run: python -m pip install .
      - run: python -m scripts.smoke
