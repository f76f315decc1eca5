version: 1
title: sample.json
assumptions:
  - "A node whose size is not given has 10 GB and 10 vcores, as in SLS."
  - "Jobs are drawn from the SYNTH distributions, taken as normal, with other random numbers than SLS would use. A task time below 1000 is read as seconds, and a larger one as milliseconds. Deadlines and reservations are left out."
  - "No source configures the queues, so those that the applications name get equal guarantees, no user limit, and half for AMs."
nodes:
  - {name: r1n, count: 2, memory: 10GB, vcores: 10, rack: r1}
  - {name: r2n, count: 2, memory: 10GB, vcores: 10, rack: r2}
  - {name: r3n, count: 1, memory: 10GB, vcores: 10, rack: r3}
queues:
  batch: {capacity: 100}
conf:
  yarn.scheduler.capacity.maximum-am-resource-percent: 0.5
  yarn.scheduler.capacity.user-limit-factor: -1
apps:
  - name: sort-1
    queue: batch
    user: user
    at: 11s
    am: {memory: 1GB}
    tasks:
      - {name: map, count: 4, memory: 2GB, duration: 30s}
      - {name: reduce, count: 1, memory: 1GB, priority: 10, duration: 5s, after: [map]}
  - name: sort-2
    queue: batch
    user: user
    at: 12s
    am: {memory: 1GB}
    tasks:
      - {name: map, count: 7, memory: 2GB, duration: 30s}
      - {name: reduce, count: 1, memory: 1GB, priority: 10, duration: 5s, after: [map]}
  - name: sort-3
    queue: batch
    user: user
    at: 14s
    am: {memory: 1GB}
    tasks:
      - {name: map, count: 6, memory: 2GB, duration: 30s}
      - {name: reduce, count: 1, memory: 1GB, priority: 10, duration: 5s, after: [map]}
  - name: sort-4
    queue: batch
    user: user
    at: 15s
    am: {memory: 1GB}
    tasks:
      - {name: map, count: 11, memory: 2GB, duration: 30s}
      - {name: reduce, count: 1, memory: 1GB, priority: 10, duration: 5s, after: [map]}
  - name: sort-5
    queue: batch
    user: user
    at: 17s
    am: {memory: 1GB}
    tasks:
      - {name: map, count: 5, memory: 2GB, duration: 30s}
      - {name: reduce, count: 1, memory: 1GB, priority: 10, duration: 5s, after: [map]}
  - name: sort-6
    queue: batch
    user: user
    at: 17s
    am: {memory: 1GB}
    tasks:
      - {name: map, count: 7, memory: 2GB, duration: 30s}
      - {name: reduce, count: 1, memory: 1GB, priority: 10, duration: 5s, after: [map]}
