version: 1
title: One reservation lasts until another application ends
until: 900s
nodes: [{count: 2, memory: 8192, vcores: 8}]
queues: {default: {capacity: 100, maximum-am-resource-percent: 1}}
conf:
  yarn.scheduler.capacity.resource-calculator: org.apache.hadoop.yarn.util.resource.DominantResourceCalculator
  yarn.scheduler.minimum-allocation-mb: 512
  yarn.scheduler.capacity.multi-node-placement-enabled: true
  yarn.scheduler.capacity.multi-node-sorting.policy.names: least-used
  yarn.scheduler.capacity.multi-node-sorting.policy: least-used
  yarn.scheduler.capacity.multi-node-sorting.policy.least-used.class: org.apache.hadoop.yarn.server.resourcemanager.scheduler.placement.ResourceUsageMultiNodeLookupPolicy
  yarn.scheduler.capacity.multi-node-sorting.policy.least-used.sorting-interval.ms: 0
apps:
  - {name: first, at: 20s, am: {memory: 5120}}
  - {name: second, at: 40s, am: {memory: 5120}, tasks: [{memory: 6144}]}
events:
  - {at: 200s, kill-app: first}
variants:
  per-heartbeat: {conf: {yarn.scheduler.capacity.multi-node-placement-enabled: false}}
expect:
  - {at: 190s, app: first, used: {memory-mb: 5120}}
  - {at: 190s, app: second, used: {memory-mb: 5120}, reserved: {memory-mb: 6144}}
  - {app: second, containers: 2, used: {memory-mb: 11264}, reserved: {memory-mb: 0}}
