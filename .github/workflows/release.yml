# A tag such as v0.1.0 builds, tests and publishes a release. A run by hand publishes nothing.
# docs/install.md lists the settings.
name: release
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
    # Its image has rustup, Gradle 9 and Maven.
    runs-on: ubuntu-latest
    env:
      RUSTUP_TOOLCHAIN: "1.100"
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-java@v6
        with:
          distribution: temurin
          java-version: 17
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal
      - name: Check that the tag is Cargo.toml's version
        if: github.event_name == 'push'
        run: test "$GITHUB_REF_NAME" = "v$(cargo metadata --no-deps --format-version 1 | jq -r '.packages[0].version')"
      - run: release/build
      - uses: actions/upload-artifact@v7
        with:
          name: dist
          path: target/dist
          if-no-files-found: error

  smoke:
    needs: build
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, ubuntu-24.04-arm, macos-15-intel, macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-java@v6
        with:
          distribution: temurin
          java-version: 21
      - uses: actions/setup-python@v7
        with:
          python-version: "3.x"
      - uses: actions/download-artifact@v8
        with:
          name: dist
          path: dist
      - run: pip install --no-index --find-links dist/wheels slotwise
      - run: python tests/release/smoke.py slotwise

  github:
    needs: smoke
    if: github.event_name == 'push'
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v8
        with:
          name: dist
      - name: Attach the Maven repository and the wheels too
        run: |
          zip -qr "archives/slotwise-${GITHUB_REF_NAME#v}-maven.zip" maven
          cp wheels/* archives
          cd archives
          sha256sum slotwise-* >SHA256SUMS
      - run: gh release create "$GITHUB_REF_NAME" --verify-tag --generate-notes archives/*
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}

  pypi:
    needs: github
    if: vars.PUBLISH_TO_PYPI == 'true'
    runs-on: ubuntu-latest
    environment: pypi
    permissions:
      id-token: write
    steps:
      - uses: actions/download-artifact@v8
        with:
          name: dist
      - uses: pypa/gh-action-pypi-publish@release/v1
        with:
          packages-dir: wheels

  maven:
    needs: github
    if: vars.MAVEN_REPOSITORY_URL != ''
    runs-on: ubuntu-latest
    steps:
      - uses: actions/download-artifact@v8
        with:
          name: dist
      # The folder's metadata lists this version alone, and would hide the earlier ones.
      - name: Upload all but the metadata
        working-directory: maven
        run: |
          find . -type f ! -name 'maven-metadata.xml*' -printf '%P\n' | sort | while read -r file; do
            curl --fail --silent --show-error --user "$CREDENTIALS" --upload-file "$file" "${URL%/}/$file"
          done
        env:
          URL: ${{ vars.MAVEN_REPOSITORY_URL }}
          CREDENTIALS: ${{ secrets.MAVEN_CREDENTIALS }}
