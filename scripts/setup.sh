# What the other scripts share. Each function does nothing when its part is there already.
# shellcheck shell=bash

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
target=${CARGO_TARGET_DIR:-$root/target}
tools=${XDG_CACHE_HOME:-$HOME/.cache}/stoa-dev

fail() {
  echo "$1" >&2
  exit 1
}

need_rust() {
  command -v cargo >/dev/null || fail "Stoa needs Rust 1.95 or newer. Install it from https://rustup.rs."
  [ -d "$(rustc --print target-libdir --target wasm32-unknown-unknown)" ] && return
  rustup target add wasm32-unknown-unknown ||
    fail "Stoa needs Rust's wasm32-unknown-unknown target. Install it the way that you installed Rust."
}

build_release() {
  need_rust
  (cd "$root" && cargo build --release --locked)
}

# With the features of the tests, so that the two share one build.
build_debug() {
  (cd "$root" && cargo build --locked --workspace --exclude frontend --all-targets)
  export STOA_BINARY=$target/debug/stoa
}

# python_in VERSION...: prints the first of these Pythons that can make a venv, or returns 1.
python_in() {
  local version python
  for version in "$@"; do
    for python in "python$version" python3 "$tools/python$version/bin/python$version"; do
      "$python" -c "import sys, ensurepip; sys.exit(not sys.version.startswith('$version.'))" 2>/dev/null || continue
      command -v "$python"
      return
    done
  done
  return 1
}

# need_venv NAME PACKAGE...
need_venv() {
  local venv=$tools/$1 python
  shift
  [ "$(cat "$venv/installed" 2>/dev/null)" = "$*" ] && return
  python=$(python_in 3.13 3.12 3.11) || fail "Install Python 3.11, 3.12 or 3.13, with its venv module."
  "$python" -m venv --clear "$venv"
  "$venv/bin/pip" install --quiet --disable-pip-version-check "$@"
  echo "$*" >"$venv/installed"
}

# need_hermes SERIES: installs Hermes 0.19, 0.21 or 0.22 for the tests, held to loopback and laid out as users have it.
need_hermes() {
  local folder=$tools/hermes-$1 recipe=$root/tests/hermes wanted python
  export STOA_TEST_INSTALLS=$tools
  wanted=$(cat "$recipe/$1.txt" "$recipe"/*.py | cksum)
  [ "$(cat "$folder/installed" 2>/dev/null)" = "$wanted" ] && return
  if [ "$1" = 0.22 ]; then
    python_in 3.14 >/dev/null || micromamba create --quiet --yes --prefix "$tools/python3.14" --channel conda-forge python=3.14 ||
      fail "Hermes 0.22 needs Python 3.14. Install it, or micromamba."
    python=$(python_in 3.14)
  else
    python=$(python_in 3.11 3.12 3.13) || fail "Hermes $1 needs Python 3.11, 3.12 or 3.13, with its venv module."
  fi
  "$python" -m venv --clear "$folder"
  local pip=("$folder/bin/pip" --quiet --disable-pip-version-check)
  "${pip[@]}" download --no-deps --require-hashes --requirement "$recipe/$1.txt" --dest "$folder/wheel"
  "${pip[@]}" install "$(echo "$folder"/wheel/*.whl)[mcp]"
  "$folder/bin/python" -B "$recipe/lay_out.py"
  echo "$wanted" >"$folder/installed"
}

# need_program COMMAND: installs Debian's package of that name, or returns 1.
need_program() {
  PATH=$PATH:/usr/sbin
  command -v "$1" >/dev/null && return
  command -v apt-get >/dev/null || return 1
  local sudo=sudo
  [ "$(id -u)" = 0 ] && sudo=
  $sudo apt-get update -qq && $sudo env DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends "$1" >/dev/null
}

# need_conda_program COMMAND PACKAGE: installs conda-forge's package, or returns 1.
need_conda_program() {
  PATH=$PATH:$tools/$1/bin
  command -v "$1" >/dev/null && return
  command -v micromamba >/dev/null && micromamba create --quiet --yes --prefix "$tools/$1" --channel conda-forge "$2"
}

need_cargo_deny() {
  # A ready build saves some minutes.
  need_conda_program cargo-deny cargo-deny || cargo install --locked --root "$tools/cargo-deny" cargo-deny@0.19.0
}

# It formats what is inside `view!`, which rustfmt leaves alone.
need_leptosfmt() {
  PATH=$tools/leptosfmt/bin:$PATH
  command -v leptosfmt >/dev/null || cargo install --quiet --locked --debug --root "$tools/leptosfmt" leptosfmt@0.1.33
}

# Returns 1 where Playwright has to fetch its own.
need_chromium() {
  [ -n "${STOA_CHROMIUM:-}" ] || need_program chromium || return 1
  export STOA_CHROMIUM=${STOA_CHROMIUM:-$(command -v chromium)}
}

need_browser() {
  command -v npm >/dev/null || fail "The browser tests need Node.js 20 or newer."
  [ "$root/end2end/node_modules/.package-lock.json" -nt "$root/end2end/package-lock.json" ] ||
    (cd "$root/end2end" && npm ci --no-audit --no-fund)
  need_chromium || (cd "$root/end2end" && npx playwright install chromium)
}
