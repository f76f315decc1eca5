# One run with an allocation, a scan that ends in a reservation, a preemption and a delayed release.
version: 1
title: A large container waits for a slow exit
until: 40s
nodes:
  - {name: n, count: 3, memory: 4GB}
queues:
  etl: {capacity: 50, user-limit-factor: 2}
  adhoc: {capacity: 50}
conf:
  yarn.resourcemanager.scheduler.monitor.enable: true
  yarn.resourcemanager.monitor.capacity.preemption.max_wait_before_kill: 5000
  yarn.resourcemanager.monitor.capacity.preemption.total_preemption_per_round: 1
  yarn.resourcemanager.monitor.capacity.preemption.natural_termination_factor: 1
  yarn.scheduler.capacity.multi-node-placement-enabled: true
  yarn.scheduler.capacity.multi-node-sorting.policy: usage
  yarn.scheduler.capacity.multi-node-sorting.policy.names: usage
  yarn.scheduler.capacity.multi-node-sorting.policy.usage.class: org.apache.hadoop.yarn.server.resourcemanager.scheduler.placement.ResourceUsageMultiNodeLookupPolicy
apps:
  - {name: J1, queue: etl, am: {memory: 3GB}, tasks: [{count: 2, memory: 3GB}]}
  - {name: J2, queue: adhoc, at: 5s, am: unmanaged, tasks: [{count: 2, memory: 3GB}]}
variants:
  before: {behaviour: {release-accounting: immediate}}
  after: {}
