# A tag such as v0.1.0 publishes a release. Started by hand, this builds and checks the archives and publishes nothing.
name: Release

on:
  push:
    tags: ["v[0-9]+.[0-9]+.[0-9]+*"]
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  advisories:
    uses: ./.github/workflows/advisories.yml

  archive:
    name: ${{ matrix.target }}
    strategy:
      fail-fast: false
      matrix:
        # A Linux binary needs a glibc as new as its builder's. These containers have 2.28.
        include:
          - { target: x86_64-unknown-linux-gnu, runner: ubuntu-24.04, container: quay.io/pypa/manylinux_2_28_x86_64 }
          - { target: aarch64-unknown-linux-gnu, runner: ubuntu-24.04-arm, container: quay.io/pypa/manylinux_2_28_aarch64 }
          - { target: x86_64-apple-darwin, runner: macos-15-intel }
          - { target: aarch64-apple-darwin, runner: macos-15 }
    runs-on: ${{ matrix.runner }}
    container: ${{ matrix.container }}
    timeout-minutes: 120
    env:
      TARGET_NAME: ${{ matrix.target }}
      MACOSX_DEPLOYMENT_TARGET: "11.0"
      # Build these two in, whatever the runner has installed.
      LIBZ_SYS_STATIC: "1"
      LIBGIT2_NO_PKG_CONFIG: "1"
    steps:
      - uses: actions/checkout@v4
        with: { persist-credentials: false }

      # `cargo binstall` makes the address of an archive from the version.
      - name: Check that the tag names the version
        run: |
          version=$(sed -n '/^\[workspace.package\]/,/^$/s/^version = "\(.*\)"$/\1/p' Cargo.toml)
          if [ "$GITHUB_REF_TYPE" = tag ] && [ "$GITHUB_REF_NAME" != "v$version" ]; then
            echo "The tag is $GITHUB_REF_NAME, but Cargo.toml has version $version." >&2
            exit 1
          fi
          echo "ARCHIVE_NAME=stoa-$version-$TARGET_NAME" >>"$GITHUB_ENV"

      - name: Install rustup
        if: matrix.container
        run: |
          curl --proto '=https' --fail --silent --show-error https://sh.rustup.rs | sh -s -- -y --default-toolchain none
          echo "$HOME/.cargo/bin" >>"$GITHUB_PATH"
      - run: rustup toolchain install 1.95.0 --profile minimal && rustup default 1.95.0
      - run: scripts/package

      - name: Check that the archive's binary starts
        run: |
          scratch=$(mktemp -d)
          tar -xzf "target/package/$ARCHIVE_NAME.tar.gz" -C "$scratch"
          stoa=$scratch/$ARCHIVE_NAME/stoa
          if [ "$RUNNER_OS" = macOS ] && otool -L "$stoa" | tail -n +2 | grep -vE '^[[:space:]]*/(usr/lib|System)/'; then
            echo "The binary needs a library that macOS does not have." >&2
            exit 1
          fi
          # Beside a hermes command, even an empty one, Stoa downloads no Hermes.
          mkdir -p "$scratch/.local/bin" "$scratch/.hermes"
          touch "$scratch/.local/bin/hermes"
          env -i HOME="$scratch" PATH=/usr/bin:/bin "$stoa" --port 18787 &
          server=$!
          trap 'kill "$server"' EXIT
          get() { curl --fail --silent --show-error --retry 30 --retry-delay 1 --retry-connrefused "http://127.0.0.1:18787$1"; }
          get /health
          sheet=$(get /login | grep -o '/assets/[^"]*\.css')
          get "$sheet" >/dev/null

      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.target }}
          path: target/package/*.tar.gz*
          if-no-files-found: error

  publish:
    if: github.event_name == 'push'
    needs: [advisories, archive]
    runs-on: ubuntu-24.04
    timeout-minutes: 15
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with: { merge-multiple: true }
      - run: sha256sum --check ./*.sha256
      - name: Publish
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
          PRERELEASE: ${{ contains(github.ref_name, '-') }}
        run: gh release create "$GITHUB_REF_NAME" --verify-tag --generate-notes --prerelease="$PRERELEASE" ./*.tar.gz ./*.sha256
