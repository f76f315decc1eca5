name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: write

jobs:
  packages:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: ./.github/actions/caches
      - run: cargo xtask archive
      - run: npm pack --pack-destination target
      - run: gh release create "$GITHUB_REF_NAME" --generate-notes target/yarnscope-*.tar.gz target/yarnscope-*.tgz
        env:
          GH_TOKEN: ${{ github.token }}
