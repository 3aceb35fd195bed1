# A tag such as v0.2.0 builds retake for each system, and attaches the archives to a release.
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
          # The oldest Linux on offer, so that the binary runs with older C libraries.
          - { os: ubuntu-22.04, target: x86_64-unknown-linux-gnu }
          - { os: ubuntu-22.04-arm, target: aarch64-unknown-linux-gnu }
          - { os: macos-latest, target: aarch64-apple-darwin }
          - { os: macos-latest, target: x86_64-apple-darwin }
          - { os: windows-latest, target: x86_64-pc-windows-msvc }
    runs-on: ${{ matrix.os }}
    env:
      TARGET: ${{ matrix.target }}
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - name: Build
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
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.target }}
          path: dist/*
          if-no-files-found: error

  publish:
    if: github.ref_type == 'tag'
    needs: build
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          merge-multiple: true
      - name: Publish
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: |
          sha256sum retake-* > SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --verify-tag --generate-notes retake-* SHA256SUMS
