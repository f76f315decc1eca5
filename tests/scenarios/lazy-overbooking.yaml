title: Lazy preemption books a victim and its successor at once
until: 1m
nodes: [{name: n, memory: 10GB}]
queues:
  owed: {capacity: 80}
  borrower: {capacity: 20, user-limit-factor: 5}
conf:
  yarn.resourcemanager.scheduler.monitor.enable: true
  yarn.scheduler.capacity.lazy-preemption-enabled: true
apps:
  - {name: early, queue: borrower, tasks: [{count: 9}]}
  - {name: late, queue: owed, at: 12s, tasks: [{count: 2}]}
expect:
  - {violation: node-overcommitted, cause: granted-before-exit}
  - {violation: node-overcommitted, cause: unknown, never: true}
