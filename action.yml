name: Install retake
description: Puts a released retake binary on the PATH.

inputs:
  version:
    description: A release's tag. The default is the tag that names this action, or else the latest release.
    default: ""
  token:
    description: For reading the release.
    default: ${{ github.token }}

runs:
  using: composite
  steps:
    - shell: bash
      env:
        GH_TOKEN: ${{ inputs.token }}
        GH_REPO: ${{ github.action_repository }}
        ACTION_REF: ${{ github.action_ref }}
        VERSION: ${{ inputs.version }}
      run: |
        case "$RUNNER_OS-$RUNNER_ARCH" in
          Linux-X64) archive=retake-x86_64-unknown-linux-gnu.tar.gz ;;
          Linux-ARM64) archive=retake-aarch64-unknown-linux-gnu.tar.gz ;;
          macOS-X64) archive=retake-x86_64-apple-darwin.tar.gz ;;
          macOS-ARM64) archive=retake-aarch64-apple-darwin.tar.gz ;;
          Windows-X64) archive=retake-x86_64-pc-windows-msvc.zip ;;
          *) echo "::error::retake has no binary for $RUNNER_OS on $RUNNER_ARCH"; exit 1 ;;
        esac
        if [[ -z $VERSION && $ACTION_REF == v*.*.* ]]; then VERSION=$ACTION_REF; fi
        cd "$(mktemp -d "$RUNNER_TEMP/retake.XXXXXX")"
        gh release download --pattern "$archive" --pattern SHA256SUMS -- ${VERSION:+"$VERSION"}
        if [ "$RUNNER_OS" = macOS ]; then sum=(shasum -a 256); else sum=(sha256sum); fi
        grep -F "  $archive" SHA256SUMS | "${sum[@]}" -c -
        if [ "$RUNNER_OS" = Windows ]; then
          7z x "$archive"
          cygpath -w "$PWD/${archive%%.*}" >> "$GITHUB_PATH"
        else
          tar xzf "$archive"
          echo "$PWD/${archive%%.*}" >> "$GITHUB_PATH"
        fi
