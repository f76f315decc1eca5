version: 1
title: A lowered maximum that nothing enforces
summary: Preemption once ignored maximum capacity, so a queue kept everything after its maximum was halved.
ticket: YARN-1957
until: 25s
nodes:
  - {name: n1, memory: 10GB, vcores: 10}
queues:
  a: {capacity: 50, user-limit-factor: 2}
  b: {capacity: 50}
conf:
  yarn.resourcemanager.scheduler.monitor.enable: true
  yarn.resourcemanager.monitor.capacity.preemption.total_preemption_per_round: 1
  yarn.resourcemanager.monitor.capacity.preemption.natural_termination_factor: 1
apps:
  - {name: job, queue: a, am: unmanaged, tasks: [{held: 10}]}
events:
  - {at: 0.5s, set: {yarn.scheduler.capacity.root.a.maximum-capacity: 50}}
variants:
  before: {label: Ignore the maximum (2.4.0), behaviour: {ideal-shares: legacy}}
  after: {label: Stop at the maximum, behaviour: {ideal-shares: bounded}}
notes:
  - id: refresh
    on: {event: queues-refreshed}
    text: Queue a holds 10 GB when its maximum is lowered to 5. The scheduler itself never takes anything back.
  - id: ideal
    at: 3s
    variant: before
    text: Nobody else wants the room, so preemption calls all 10 GB a's ideal share, and does nothing.
  - id: ideal
    on: {event: marked}
    variant: [base, after]
    text: The ideal share stops at the maximum, so five containers are marked.
expect:
  - {violation: queue-over-maximum, cause: limit-lowered, times: 1}
  - {app: job, containers: 10, preempted: 0, variant: before}
  - {at: 18s, event: ended, cause: preempted, times: 5, variant: [base, after]}
  - {app: job, containers: 5, variant: [base, after]}
