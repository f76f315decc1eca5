version: 1
title: A query waits on a half-empty cluster
summary: Two sample files, opened on their longest wait. Find a fix, or press Edit to change them.
nodes:
  - {name: n, count: 3, memory: 8GB}
apps:
  - name: nightly
    queue: etl
    user: etl
    tasks: [{count: 3, memory: 2GB, duration: 40s}]
  - name: query
    count: 2
    queue: adhoc
    user: alice
    at: 3s
    every: 2s
    am: {memory: 2GB}
    tasks: [{count: 4, memory: 2GB, duration: 10s}]
