name: Test

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-24.04
    timeout-minutes: 90
    env:
      # Ubuntu's own Chromium is a snap, which cannot read the tests' folders.
      STOA_CHROMIUM: /usr/bin/google-chrome
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with: { python-version: "3.11\n3.14" }
      - uses: actions/setup-node@v4
        with: { node-version: 20 }
      - run: rustup default 1.95.0
      - uses: Swatinem/rust-cache@v2
      - run: scripts/test
