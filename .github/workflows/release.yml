# Builds the program for a tag such as v0.2.0, and attaches it to a draft release. Marking NumPy then needs no Rust.
name: release
on:
  push:
    tags: ["v*"]
permissions:
  contents: read
jobs:
  build:
    strategy:
      matrix:
        include:
          # An old Ubuntu, so that the program asks for no new glibc.
          - { system: ubuntu-22.04, name: linux-x86_64, ending: "", flags: "" }
          - { system: macos-latest, name: macos-arm64, ending: "", flags: "" }
          # With its C runtime inside, it needs no Visual C++ Redistributable.
          - { system: windows-latest, name: windows-x86_64, ending: .exe, flags: -C target-feature=+crt-static }
    runs-on: ${{ matrix.system }}
    timeout-minutes: 45
    defaults:
      run:
        shell: bash
    env:
      PROGRAM: transformer-steps${{ matrix.ending }}
      RUSTFLAGS: ${{ matrix.flags }}
    steps:
      - uses: actions/checkout@v4
      - run: rustup toolchain install 1.95 --profile minimal && rustup default 1.95
      - run: cargo build --locked --release && cp "target/release/$PROGRAM" .
      - run: test "$("./$PROGRAM" translate 她喝茶。)" = "She drinks tea."
      - run: tar -czf "transformer-steps-${{ matrix.name }}.tar.gz" "$PROGRAM" LICENSE-APACHE LICENSE-MIT
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.name }}
          path: transformer-steps-*.tar.gz
  publish:
    needs: build
    runs-on: ubuntu-latest
    timeout-minutes: 10
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          merge-multiple: true
      - run: sha256sum ./*.tar.gz >SHA256SUMS
      - run: gh release create "$GITHUB_REF_NAME" ./*.tar.gz SHA256SUMS --draft --verify-tag --repo "$GITHUB_REPOSITORY"
        env:
          GH_TOKEN: ${{ github.token }}
