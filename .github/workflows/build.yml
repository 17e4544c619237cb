name: Build

# Run by hand, this rehearses a release's packages and publishes nothing.
on:
  workflow_dispatch:
  workflow_call:
    secrets:
      APPLE_CERTIFICATES: { required: false }
      APPLE_CERTIFICATES_PASSWORD: { required: false }
      APPLE_NOTARY_KEY: { required: false }
      SIGNING_KEY: { required: false }
      SIGNING_PASSPHRASE: { required: false }

permissions:
  contents: read

env:
  CHATMEM_REPOSITORY: ${{ github.server_url }}/${{ github.repository }}

defaults:
  run:
    shell: bash

jobs:
  platform:
    name: ${{ matrix.platform }}
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 120
    strategy:
      fail-fast: false
      matrix:
        include:
          - { platform: linux-x86_64, runner: ubuntu-24.04 }
          - { platform: linux-aarch64, runner: ubuntu-24.04-arm }
          - { platform: macos-arm64, runner: macos-15 }
          - { platform: macos-x86_64, runner: macos-15-intel }
          - { platform: windows-x86_64, runner: windows-2025 }
    env:
      PLATFORM: ${{ matrix.platform }}
    steps:
      - run: git config --global core.autocrlf false
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.13"
      - name: Install the packaging tools
        if: runner.os == 'Linux'
        run: |
          sudo apt-get update -qq
          sudo apt-get install -y -qq apt-utils createrepo-c debootstrap dnf rpm zypper
      - run: packaging/build
      - name: Use the bundle
        run: |
          unpacked="$RUNNER_TEMP/a folder"
          if [[ $RUNNER_OS == Windows ]]; then
            python -m zipfile -e dist/*-"$PLATFORM".zip "$unpacked"
            python -m scripts.smoke "$unpacked/$(ls "$unpacked")/bin/chatmem.cmd"
          else
            mkdir "$unpacked"
            tar -xf dist/*-"$PLATFORM".tar.gz -C "$unpacked"
            python -m scripts.smoke "$unpacked"/*/bin/chatmem
          fi
      - name: Check the Linux packages
        if: runner.os == 'Linux'
        run: sudo packaging/check
      - name: Build, install and use the Windows installer
        if: runner.os == 'Windows'
        run: |
          choco install nsis --yes --no-progress
          name=$(ls "$RUNNER_TEMP/a folder")
          "/c/Program Files (x86)/NSIS/makensis" -NOCD -V2 -WX \
            "-DVERSION=${name#chatmem-}" "-DPUBLISHER=$GITHUB_REPOSITORY_OWNER" \
            "-DBUNDLE=$RUNNER_TEMP\\a folder\\$name" "-DOUT=dist\\$name-$PLATFORM-setup.exe" \
            'packaging\listings\windows\installer.nsi'
          MSYS_NO_PATHCONV=1 "dist/$name-$PLATFORM-setup.exe" /S
          python -m scripts.smoke "$LOCALAPPDATA/Programs/chatmem/bin/chatmem.cmd"
      - name: Keep one platform's wheel and sdist
        if: matrix.platform != 'linux-x86_64'
        run: rm dist/*.whl "dist/$(basename dist/*.whl -py3-none-any.whl).tar.gz"
      - uses: actions/upload-artifact@v7
        with:
          name: built-${{ matrix.platform }}
          path: dist/chatmem*
          compression-level: 0
          if-no-files-found: error
          retention-days: 7

  # It holds Apple's keys, so it has a machine of its own, installs nothing and runs no bundle.
  apple:
    name: sign ${{ matrix.platform }}
    needs: platform
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 120
    strategy:
      matrix:
        include:
          - { platform: macos-arm64, runner: macos-15 }
          - { platform: macos-x86_64, runner: macos-15-intel }
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.13"
      - uses: actions/download-artifact@v8
        with:
          name: built-${{ matrix.platform }}
          path: dist
      - name: Unlock Apple's certificates, if there are any
        env:
          APPLE_CERTIFICATES: ${{ secrets.APPLE_CERTIFICATES }}
          APPLE_CERTIFICATES_PASSWORD: ${{ secrets.APPLE_CERTIFICATES_PASSWORD }}
          APPLE_NOTARY_KEY: ${{ secrets.APPLE_NOTARY_KEY }}
          APPLE_NOTARY_KEY_ID: ${{ vars.APPLE_NOTARY_KEY_ID }}
          APPLE_NOTARY_ISSUER: ${{ vars.APPLE_NOTARY_ISSUER }}
        run: .github/scripts/apple-keychain
      - run: packaging/build apple
      - uses: actions/upload-artifact@v7
        with:
          name: built-${{ matrix.platform }}
          path: dist/chatmem*
          overwrite: true
          compression-level: 0
          if-no-files-found: error
          retention-days: 7

  pkg:
    name: use the .pkg of ${{ matrix.platform }}
    needs: apple
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 30
    strategy:
      matrix:
        include:
          - { platform: macos-arm64, runner: macos-15 }
          - { platform: macos-x86_64, runner: macos-15-intel }
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.13"
      - uses: actions/download-artifact@v8
        with:
          name: built-${{ matrix.platform }}
          path: dist
      - run: sudo installer -pkg dist/*.pkg -target /
      - run: python -m scripts.smoke /usr/local/bin/chatmem

  # It holds the signing key, so it installs only the distribution's packages, and those first.
  gather:
    needs: pkg
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    env:
      HAS_KEY: ${{ secrets.SIGNING_KEY != '' }}
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: actions/download-artifact@v8
        with:
          pattern: built-*
          merge-multiple: true
          path: dist
      - name: Install the repository tools
        if: env.HAS_KEY == 'true'
        run: sudo apt-get update -qq && sudo apt-get install -y -qq apt-utils createrepo-c rpm
      - name: Sign the packages, and build their repositories
        if: env.HAS_KEY == 'true'
        env:
          SIGNING_KEY: ${{ secrets.SIGNING_KEY }}
          CHATMEM_SIGNING_PASSPHRASE: ${{ secrets.SIGNING_PASSPHRASE }}
        run: |
          export CHATMEM_SIGNING_KEY="$RUNNER_TEMP/key.asc"
          trap 'rm -f "$CHATMEM_SIGNING_KEY"' EXIT
          (umask 077 && printenv SIGNING_KEY >"$CHATMEM_SIGNING_KEY")
          packaging/build repositories
      - name: Write the checksums and the listings
        working-directory: dist
        run: |
          sha256sum chatmem* >SHA256SUMS
          ../packaging/list
          mv listings/*.mcpb .
          tar -czf "$(basename ./*.mcpb .mcpb)-listings.tar.gz" listings
          sha256sum chatmem* >SHA256SUMS
      - uses: actions/upload-artifact@v7
        with:
          name: packages
          path: |
            dist/chatmem*
            dist/SHA256SUMS
          compression-level: 0
      - uses: actions/upload-artifact@v7
        with:
          name: listings
          path: dist/listings
          include-hidden-files: true
      - uses: actions/upload-artifact@v7
        if: env.HAS_KEY == 'true'
        with:
          name: site-repositories
          path: dist/repositories
          compression-level: 0

  site:
    runs-on: ubuntu-24.04
    timeout-minutes: 15
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.13"
      - run: python -m pip install --editable ".[lint]"
      - run: python -m scripts.site
      - uses: actions/upload-artifact@v7
        with:
          name: site-pages
          path: dist/site
          if-no-files-found: error
