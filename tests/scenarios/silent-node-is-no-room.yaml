version: 1
title: The room on a silent node starves nobody
until: 20s
nodes: [{name: n, count: 2, memory: 8GB}, {name: full, memory: 5GB}]
conf:
  yarn.scheduler.capacity.maximum-am-resource-percent: 1
  yarn.scheduler.capacity.multi-node-placement-enabled: true
  yarn.scheduler.capacity.multi-node-sorting.policy.names: least-used
  yarn.scheduler.capacity.multi-node-sorting.policy: least-used
  yarn.scheduler.capacity.multi-node-sorting.policy.least-used.class: org.apache.hadoop.yarn.server.resourcemanager.scheduler.placement.ResourceUsageMultiNodeLookupPolicy
  yarn.scheduler.capacity.multi-node-sorting.policy.least-used.sorting-interval.ms: 0
apps:
  - name: filler
    am: unmanaged
    tasks: [{memory: 5GB, held: {n1: 1, full: 1}}, {memory: 4GB, held: {n2: 1}}, {memory: 2GB, held: {n2: 1}, duration: 5s}]
  - {name: X, am: unmanaged, at: 0.5s, tasks: [{memory: 5GB}]}
  - {name: Y, am: unmanaged, at: 5.5s, tasks: [{memory: 1GB}]}
variants:
  silent: {events: [{at: 5.2s, lose-node: n1}]}
expect:
  - {event: proposal-refused, app: Y}
  - {app: Y, containers: 0}
  - {violation: starved-despite-room, app: Y, variant: base}
  - {violation: starved-despite-room, never: true, variant: silent}
