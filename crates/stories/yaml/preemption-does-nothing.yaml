version: 1
title: Preemption is on, and does nothing
summary: Two queues have equal guarantees and very unequal shares, because preemption only restores a guarantee.
ticket: YARN-8379
until: 90s
nodes:
  - {name: n, count: 2, memory: 10GB, vcores: 10}
queues:
  a: {capacity: 30, user-limit-factor: 4}
  b: {capacity: 30, user-limit-factor: 4}
  c: {capacity: 40}
conf:
  yarn.resourcemanager.scheduler.monitor.enable: true
  yarn.resourcemanager.monitor.capacity.preemption.total_preemption_per_round: 1
  yarn.resourcemanager.monitor.capacity.preemption.natural_termination_factor: 1
apps:
  - {name: early, queue: b, tasks: [{count: 13, held: 13}]}
  - {name: late, queue: a, tasks: [{count: 13, held: 5}]}
variants:
  default: {label: Restore guarantees only}
  balance:
    label: Balance beyond guarantees
    conf:
      yarn.resourcemanager.monitor.capacity.preemption.preemption-to-balance-queue-after-satisfied.enabled: true
      yarn.resourcemanager.monitor.capacity.preemption.preemption-to-balance-queue-after-satisfied.max-wait-before-kill: 15000
notes:
  - id: round
    at: 3s
    variant: [base, default]
    text: Queue b has 14 GB and a has 6. But 6 GB is a's whole guarantee, so nothing is owed and nothing is marked.
  - id: round
    on: {event: marked}
    variant: balance
    text: With balancing on, the idle queue's room is split by guarantee too, and b is cut back toward 10 GB.
expect:
  - {event: marked, never: true, variant: [base, default]}
  - {app: late, containers: 6, waiting: no-node-fits, variant: [base, default]}
  - {app: early, preempted: 4, containers: 10, variant: balance}
  - {app: late, containers: 10, variant: balance}
