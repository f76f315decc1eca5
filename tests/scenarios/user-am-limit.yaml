version: 1
title: An application at its user's AM limit does not hold up another user's
until: 900s
nodes: [{memory: 81920, vcores: 40}]
queues:
  a: {capacity: 10, minimum-user-limit-percent: 50, user-limit-factor: 5}
  b: {capacity: 90}
apps:
  - {name: own, count: 3, every: 10s, queue: a, user: u0, at: 20s, am: {memory: 2048}}
  - {name: other, queue: a, user: u1, at: 50s, am: {memory: 2048}}
expect:
  - {app: own-2, state: RUNNING}
  - {app: own-3, state: ACCEPTED, waiting: user-am-limit}
  - {app: other, state: RUNNING}
  - {queue: a, used: {memory-mb: 6144}}
