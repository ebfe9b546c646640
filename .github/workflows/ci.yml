name: Test and package

on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-24.04
    timeout-minutes: 120
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 26
      - uses: actions/setup-python@v5
      - uses: mamba-org/setup-micromamba@v2
      - run: rustup update stable
      - uses: Swatinem/rust-cache@v2
      - run: cargo xtask test
      - run: cargo xtask interop

  package:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { system: ubuntu-22.04, installer: deb/*.deb }
          - { system: macos-latest, installer: dmg/*.dmg }
          - { system: windows-latest, installer: nsis/*.exe }
    runs-on: ${{ matrix.system }}
    timeout-minutes: 120
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 26
      - run: rustup update stable
      - uses: Swatinem/rust-cache@v2
      - run: cargo xtask package
      - run: cargo test --workspace --locked --release
      - uses: actions/upload-artifact@v4
        with:
          name: anabranch-${{ matrix.system }}
          path: target/release/bundle/${{ matrix.installer }}
          if-no-files-found: error
