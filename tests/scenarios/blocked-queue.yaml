version: 1
title: A waiting queue holds back free memory from the queues behind it
until: 900s
nodes: [{memory: 16384, vcores: 16}]
queues:
  a: {capacity: 80, user-limit-factor: 100}
  b: {capacity: 20, user-limit-factor: 100}
conf: {yarn.scheduler.capacity.maximum-am-resource-percent: 1}
apps:
  - {name: a1, queue: a, user: u1, at: 20s, am: {memory: 2048}}
  - {name: b1, queue: b, user: u2, at: 30s, retry: false, tasks: [{count: 12}]}
  - {name: a2, queue: a, user: u1, at: 80s, am: {memory: 2048}}
  - {name: b2, queue: b, user: u2, at: 100s}
events:
  - {at: 200s, fail-container: b1, count: 2}
expect:
  - {at: 190s, queue: a, used: {memory-mb: 2048}}
  - {at: 190s, queue: b, used: {memory-mb: 13312}}
  - {at: 190s, app: a2, state: ACCEPTED}
  - {at: 190s, app: b2, state: ACCEPTED, waiting: room-withheld}
  - {queue: a, used: {memory-mb: 4096}}
  - {queue: b, used: {memory-mb: 12288}}
  - {app: a2, state: RUNNING}
  - {app: b2, state: RUNNING}
