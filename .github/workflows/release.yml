# A tag such as v0.1.0 makes a draft release with an archive and a wheel for each platform, and the installers.
name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

env:
  RUSTUP_TOOLCHAIN: "1.95"

defaults:
  run:
    shell: bash

jobs:
  archive:
    strategy:
      fail-fast: false
      matrix:
        runner: [ubuntu-24.04, ubuntu-24.04-arm, macos-15, macos-15-intel, windows-2025]
    runs-on: ${{ matrix.runner }}
    steps:
      - run: git config --global core.autocrlf false
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal --component llvm-tools
      - name: Check that the tag is the version
        run: '[[ $(cargo pkgid -p careen) == *[#@]"${GITHUB_REF_NAME#v}" ]]'
      - name: Take the glibc whose source the release will have
        if: runner.os == 'Linux'
        run: sudo apt-get update -qq && sudo apt-get install -qq -y libc6-dev
      - run: .ci/platform
      - run: pipx install 'maturin>=1.9,<2'
      - name: Build the archive and the wheel, and render the examples
        run: cargo xtask dist --wheel
      - name: Install the wheel
        run: pipx run --spec target/dist/*.whl careen test --path examples
      - name: Render the examples in Alpine
        if: runner.os == 'Linux'
        run: |
          docker build -f packaging/Containerfile -t careen target/dist
          docker run --rm -v "$PWD:/work:ro" careen test --path examples
      # Its licence asks for this of whoever hands out a program with glibc inside.
      - name: Add the source of glibc
        if: matrix.runner == 'ubuntu-24.04'
        run: cd target/dist && apt-get download glibc-source
      - uses: actions/upload-artifact@v6
        with:
          name: ${{ matrix.runner }}
          path: target/dist/*

  draft:
    needs: archive
    # One platform's failure fails the run, and still leaves the others' archives to look at.
    if: ${{ !cancelled() }}
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: actions/download-artifact@v7
        with:
          path: dist
          merge-multiple: true
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal
      - run: cargo xtask installers --repository "$GITHUB_SERVER_URL/$GITHUB_REPOSITORY" dist
      - env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: gh release create "$GITHUB_REF_NAME" --draft --verify-tag --generate-notes dist/*
