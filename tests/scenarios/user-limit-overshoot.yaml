version: 1
title: A user at the limit gets one more container, but the queue maximum is never passed
until: 900s
nodes: [{memory: 8192, vcores: 16}]
queues: {a: {capacity: 8.5}, b: {capacity: 91.5}}
apps: [{name: job, queue: a, at: 20s, tasks: [{count: 4}]}]
variants:
  capped: {queues: {a: {user-limit-factor: 10, maximum-capacity: 50}}}
expect:
  - {app: job, used: {memory-mb: 2048}, waiting: user-limit, variant: base}
  - {app: job, used: {memory-mb: 4096}, waiting: queue-maximum, variant: capped}
