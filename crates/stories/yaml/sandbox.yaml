version: 1
title: Sandbox
summary: A small cluster whose jobs keep arriving. Add a job, drag a guarantee, fail a node or choose a container.
until: 5m
nodes:
  - {name: n, count: 3, memory: 8GB}
queues:
  batch: {capacity: 75, user-limit-factor: 2}
  adhoc: {capacity: 25, user-limit-factor: 4}
conf:
  yarn.scheduler.capacity.maximum-am-resource-percent: 0.4
  yarn.resourcemanager.scheduler.monitor.enable: true
  yarn.resourcemanager.monitor.capacity.preemption.total_preemption_per_round: 1
  yarn.resourcemanager.monitor.capacity.preemption.natural_termination_factor: 1
  yarn.resourcemanager.monitor.capacity.preemption.max_wait_before_kill: 5000
apps:
  - {name: nightly, queue: batch, user: ops, tasks: [{count: 5, held: 5, memory: 3GB, duration: 40s}]}
  - {name: etl, count: 153, every: 70s, at: 35s, queue: batch, user: ops, tasks: [{count: 5, memory: 3GB, duration: 40s}]}
  - {name: sql, count: 300, every: 35s, at: 2s, queue: adhoc, user: ana, tasks: [{count: 3, memory: 3GB, duration: 10s}]}
notes:
  - id: waiting
    on: {event: reserved}
    text: No node has the room, so the job waits. Add a node, or switch preemption off, and see what changes.
expect:
  - {app: sql-7, state: FINISHED}
  - {app: etl-3, state: FINISHED}
