version: 1
title: A node-local proposal that is refused, with no limit on assignments
until: 5s
nodes: [{name: n, count: 2, memory: 8GB}]
conf:
  yarn.scheduler.capacity.maximum-am-resource-percent: 1
  yarn.scheduler.capacity.per-node-heartbeat.maximum-container-assignments: -1
  yarn.scheduler.capacity.multi-node-placement-enabled: true
  yarn.scheduler.capacity.multi-node-sorting.policy.names: least-used
  yarn.scheduler.capacity.multi-node-sorting.policy: least-used
  yarn.scheduler.capacity.multi-node-sorting.policy.least-used.class: org.apache.hadoop.yarn.server.resourcemanager.scheduler.placement.ResourceUsageMultiNodeLookupPolicy
  yarn.scheduler.capacity.multi-node-sorting.policy.least-used.sorting-interval.ms: 0
apps:
  - {name: filler, am: unmanaged, tasks: [{memory: 4GB, held: {n1: 1}}, {memory: 5GB, held: {n2: 1}}]}
  - {name: X, am: unmanaged, at: 0.5s, tasks: [{memory: 5GB}]}
  - {name: Y, am: unmanaged, at: 2.5s, tasks: [{memory: 1GB, nodes: [n2]}]}
variants:
  limited: {conf: {yarn.scheduler.capacity.per-node-heartbeat.maximum-container-assignments: 100}}
expect:
  - {at: 3s, violation: scheduler-stuck, app: Y, cause: refused-without-limit, times: 1, variant: base}
  - {violation: scheduler-stuck, never: true, variant: limited}
