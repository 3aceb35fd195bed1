# A tag such as v0.2.0 builds retake for each system, and attaches the archives, the npm packages and the Docker
# images to a release. With the repository variable PUBLISH_NPM set to true, it also publishes the packages.
name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { os: ubuntu-24.04, target: x86_64-unknown-linux-gnu }
          - { os: ubuntu-24.04-arm, target: aarch64-unknown-linux-gnu }
          - { os: macos-latest, target: aarch64-apple-darwin }
          - { os: macos-latest, target: x86_64-apple-darwin }
          - { os: windows-latest, target: x86_64-pc-windows-msvc }
    runs-on: ${{ matrix.os }}
    env:
      TARGET: ${{ matrix.target }}
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      # In a container, so that the binary needs no newer C library than Debian 12 has.
      - name: Build for Linux, with its image
        if: runner.os == 'Linux'
        run: |
          mkdir -p dist "target/$TARGET/release"
          docker build --tag retake .
          docker run --rm retake --version
          docker cp "$(docker create retake):/usr/local/bin/retake" "target/$TARGET/release"
          docker save retake | gzip > "dist/retake-image-${TARGET%%-*}.tar.gz"
      - name: Build
        if: runner.os != 'Linux'
        run: |
          rustup toolchain install stable --profile minimal --target "$TARGET" --no-self-update
          cargo +stable build --release --locked --bin retake --target "$TARGET"
      - name: Pack
        run: |
          mkdir -p dist "retake-$TARGET"
          cp README.md LICENSE "retake-$TARGET"
          if [ "$RUNNER_OS" = Windows ]; then
            cp "target/$TARGET/release/retake.exe" "retake-$TARGET"
            7z a "dist/retake-$TARGET.zip" "retake-$TARGET"
          else
            cp "target/$TARGET/release/retake" "retake-$TARGET"
            tar czf "dist/retake-$TARGET.tar.gz" "retake-$TARGET"
          fi
      - uses: actions/upload-artifact@v7
        with:
          name: ${{ matrix.target }}
          path: dist/*
          if-no-files-found: error

  npm:
    needs: build
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: actions/download-artifact@v8
        with:
          merge-multiple: true
          path: archives
      - name: Pack
        run: |
          (cd archives && rm retake-image-* && for archive in *.tar.gz; do tar xzf "$archive"; done && unzip -q ./*.zip)
          node npm/pack.mjs dist archives/*/retake*
      - name: Record and replay, as installed in an empty folder
        run: |
          mkdir "$RUNNER_TEMP/try" && cd "$RUNNER_TEMP/try"
          npm install --omit=optional "$GITHUB_WORKSPACE"/dist/retake-{[0-9],linux-x64}*.tgz
          npx retake init && npx retake record && npx retake replay
      - uses: actions/upload-artifact@v7
        with:
          name: npm
          path: dist/*
          if-no-files-found: error

  publish:
    if: github.ref_type == 'tag'
    needs: npm
    runs-on: ubuntu-latest
    permissions:
      contents: write
      # For trusted publishing to npm.
      id-token: write
    steps:
      - uses: actions/download-artifact@v8
        with:
          merge-multiple: true
      - name: Publish
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: |
          sha256sum retake-* > SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --verify-tag --generate-notes retake-* SHA256SUMS
      - uses: actions/setup-node@v7
        if: vars.PUBLISH_NPM == 'true'
        with:
          node-version: 24
      # The binaries go first, so that the package which needs them never lacks them.
      - name: Publish to npm
        if: vars.PUBLISH_NPM == 'true'
        run: for package in ./retake-[a-z]*.tgz ./retake-[0-9]*.tgz; do npm publish "$package"; done
