# Builds the files of a release from a tag, and leaves them in a draft. It publishes nothing.
name: Release
on:
  push:
    tags: ["v*"]
  workflow_dispatch:
permissions:
  contents: read

jobs:
  wheel:
    strategy:
      matrix:
        include:
          # Linked statically with musl, one binary runs on any Linux, so its wheel has both kinds of tag.
          - {runner: ubuntu-24.04, target: x86_64-unknown-linux-musl, flags: --compatibility manylinux2014 musllinux_1_1}
          - {runner: ubuntu-24.04-arm, target: aarch64-unknown-linux-musl, flags: --compatibility manylinux2014 musllinux_1_1}
          - {runner: macos-14, target: x86_64-apple-darwin, flags: ""}
          - {runner: macos-14, target: aarch64-apple-darwin, flags: ""}
    runs-on: ${{ matrix.runner }}
    env:
      TARGET: ${{ matrix.target }}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.13"
      - if: runner.os == 'Linux'
        run: sudo apt-get update && sudo apt-get install -y musl-tools
      - name: Build the wheel and the binary
        run: |
          rustup update stable
          rustup target add "$TARGET"
          pip install 'maturin>=1.9,<2'
          maturin build --release --target "$TARGET" --out dist ${{ matrix.flags }}
          tar -czf "dist/hostorder-$TARGET.tar.gz" LICENSE -C "target/$TARGET/release" hostorder
      - name: Run a play with it
        if: matrix.target != 'x86_64-apple-darwin'
        run: |
          pip install dist/*.whl ansible-core
          cd examples/cluster
          ansible-playbook -i hosts -i zz.hostorder.yml plugins.yml
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.target }}
          path: dist

  collection:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
      - run: pipx run --spec ansible-core ansible-galaxy collection build --output-path dist ansible_collections/hostorder/core
      - uses: actions/upload-artifact@v4
        with:
          name: collection
          path: dist

  image:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
      - run: docker build -t hostorder . && docker run --rm hostorder --version
      - run: mkdir dist && docker save hostorder | gzip > dist/hostorder-image-x86_64.tar.gz
      - uses: actions/upload-artifact@v4
        with:
          name: image
          path: dist

  draft:
    if: github.ref_type == 'tag'
    needs: [wheel, collection, image]
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          path: dist
          merge-multiple: true
      - env:
          GH_TOKEN: ${{ github.token }}
        run: gh release create "$GITHUB_REF_NAME" dist/* --draft --repo "$GITHUB_REPOSITORY"
