version: 1
title: How YARN shares a cluster
until: 30s
nodes:
  - {name: n, count: 3, memory: 4GB}
apps:
  - {name: nightly, tasks: [{count: 4, memory: 2GB}]}
