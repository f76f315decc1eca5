version: 1
title: Default preemption stops within 10% of the guarantee
until: 900s
nodes: [{memory: 102400, vcores: 100}]
queues: {a: {capacity: 50, user-limit-factor: 2}, b: {capacity: 50}}
conf: {yarn.resourcemanager.scheduler.monitor.enable: true}
apps:
  - {name: first, queue: a, user: u1, at: 20s, retry: false, tasks: [{count: 99}]}
  - {name: second, queue: b, user: u2, at: 200s, retry: false, tasks: [{count: 99}]}
expect:
  - {app: first, used: {memory-mb: 56320}, preempted: 45, am_preempted: 0}
  - {app: second, used: {memory-mb: 46080}}
