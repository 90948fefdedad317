# This fetches RustSec's database, so it is no part of scripts/test, which reaches loopback only.
name: Advisories

on:
  push:
    branches: [main]
  pull_request:
    paths: [Cargo.lock, deny.toml]
  # An advisory can appear while nothing changes here.
  schedule:
    - cron: "17 5 * * 1"
  workflow_call:

permissions:
  contents: read

jobs:
  advisories:
    runs-on: ubuntu-24.04
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v4
      - run: rustup default 1.95.0
      - run: |
          source scripts/setup.sh
          need_cargo_deny
          cargo deny --locked check advisories
