name: Caches
description: Keeps the tools that xtask installs, and compiled dependencies, between runs.
runs:
  using: composite
  steps:
    - uses: actions/cache@v4
      with:
        path: ~/.cache/yarnscope
        key: tools-${{ runner.os }}-${{ github.job }}-${{ hashFiles('tools/xtask/src/tools.rs') }}
    - uses: Swatinem/rust-cache@v2
