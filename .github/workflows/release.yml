name: Release

on:
  push:
    tags: ["v*"]

permissions: {}

concurrency:
  group: release

defaults:
  run:
    shell: bash

jobs:
  tag:
    runs-on: ubuntu-24.04
    timeout-minutes: 5
    permissions:
      contents: read
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - run: .github/scripts/check-tag "$GITHUB_REF_NAME"

  test:
    needs: tag
    uses: ./.github/workflows/test.yml
    permissions:
      contents: read

  build:
    needs: tag
    uses: ./.github/workflows/build.yml
    permissions:
      contents: read
    secrets:
      APPLE_CERTIFICATES: ${{ secrets.APPLE_CERTIFICATES }}
      APPLE_CERTIFICATES_PASSWORD: ${{ secrets.APPLE_CERTIFICATES_PASSWORD }}
      APPLE_NOTARY_KEY: ${{ secrets.APPLE_NOTARY_KEY }}
      SIGNING_KEY: ${{ secrets.SIGNING_KEY }}
      SIGNING_PASSPHRASE: ${{ secrets.SIGNING_PASSPHRASE }}

  release:
    needs: [test, build]
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v8
        with:
          name: packages
      - env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: |
          sha256sum --check SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --verify-tag --generate-notes chatmem* SHA256SUMS

  site:
    needs: release
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    permissions:
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.deploy.outputs.page_url }}
    steps:
      - uses: actions/download-artifact@v8
        with:
          pattern: site-*
          merge-multiple: true
          path: site
      - uses: actions/download-artifact@v8
        with:
          name: listings
          path: listings
      - run: install -D -m 644 listings/mcp/server-card.json site/.well-known/mcp/server-card.json
      - uses: actions/upload-pages-artifact@v5
        with:
          path: site
          include-hidden-files: true
      - id: deploy
        uses: actions/deploy-pages@v5

  tap:
    needs: release
    if: vars.TAP_REPOSITORY != ''
    runs-on: ubuntu-24.04
    timeout-minutes: 10
    steps:
      - uses: actions/checkout@v6
        with:
          repository: ${{ vars.TAP_REPOSITORY }}
          ssh-key: ${{ secrets.TAP_DEPLOY_KEY }}
          persist-credentials: true
      - uses: actions/download-artifact@v8
        with:
          name: listings
          path: ${{ runner.temp }}/listings
      - name: Push the formula, the Scoop manifest and the plugin
        run: |
          rm -rf plugins/chatmem
          cp -R "$RUNNER_TEMP/listings/tap/." .
          git add --all
          git config user.name "github-actions[bot]"
          git config user.email "41898282+github-actions[bot]@users.noreply.github.com"
          git diff --cached --quiet || git commit --message "Update chatmem to $GITHUB_REF_NAME"
          git push

  pypi:
    needs: release
    if: vars.PUBLISH_TO_PYPI == 'true'
    runs-on: ubuntu-24.04
    timeout-minutes: 15
    permissions:
      id-token: write
    environment: pypi
    steps:
      - uses: actions/download-artifact@v8
        with:
          name: packages
      - run: mkdir dist && mv ./*.whl "chatmem-${GITHUB_REF_NAME#v}.tar.gz" dist
      - uses: pypa/gh-action-pypi-publish@release/v1

  # Apart from publishing, so that the SDK's build tools never run with the right to publish.
  npm-pack:
    needs: tag
    if: vars.NPM_PACKAGE != ''
    runs-on: ubuntu-24.04
    timeout-minutes: 15
    permissions:
      contents: read
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: actions/setup-node@v6
        with:
          node-version: 24
          package-manager-cache: false
      - working-directory: sdk/typescript
        env:
          NPM_PACKAGE: ${{ vars.NPM_PACKAGE }}
        run: |
          npm pkg delete private
          npm pkg set "name=$NPM_PACKAGE" "repository.url=git+$GITHUB_SERVER_URL/$GITHUB_REPOSITORY.git"
          npm install --no-package-lock --ignore-scripts
          npm pack
      - uses: actions/upload-artifact@v7
        with:
          name: npm
          path: sdk/typescript/*.tgz
          if-no-files-found: error

  npm:
    needs: [release, npm-pack]
    runs-on: ubuntu-24.04
    timeout-minutes: 15
    permissions:
      id-token: write
    environment: npm
    steps:
      - uses: actions/setup-node@v6
        with:
          node-version: 24
          package-manager-cache: false
      - uses: actions/download-artifact@v8
        with:
          name: npm
      - run: npm publish ./*.tgz --access public
