version: 1
title: An ordinary busy cluster, under the CapacityScheduler
until: 3m
nodes:
  - {name: a, count: 3, memory: 8GB, rack: r1}
  - {name: b, count: 2, memory: 12GB, rack: r2}
queues:
  etl: {capacity: 50, user-limit-factor: 2}
  adhoc: {capacity: 30}
  services: {capacity: 20, user-limit-factor: 2}
conf:
  yarn.scheduler.capacity.maximum-am-resource-percent: 0.5
  yarn.scheduler.capacity.multi-node-placement-enabled: true
  yarn.scheduler.capacity.multi-node-sorting.policy.names: default
  yarn.scheduler.capacity.multi-node-sorting.policy: default
  yarn.scheduler.capacity.multi-node-sorting.policy.default.class: org.apache.hadoop.yarn.server.resourcemanager.scheduler.placement.ResourceUsageMultiNodeLookupPolicy
  yarn.resourcemanager.scheduler.monitor.enable: true
apps:
  - {name: load, count: 3, every: 20s, queue: etl, user: etl, am: {memory: 2GB}, tasks: [{count: 8, memory: 2GB, duration: 25s}]}
  - {name: train, at: 15s, queue: etl, user: ml, tasks: [{count: 2, memory: 6GB, duration: 40s}]}
  - {name: query, count: 4, at: 5s, queue: adhoc, user: ana, am: {memory: 2GB}, tasks: [{count: 6, duration: 25s}]}
  - {name: store, queue: services, user: ops, tasks: [{count: 3, memory: 2GB, service: true}]}
variants:
  today: {}
  yarn-4148: {behaviour: {release-accounting: immediate}}
  yarn-5197: {behaviour: {lost-completion: leak}}
  yarn-1408: {behaviour: {killed-before-acquired: deliver-dead}}
  yarn-9598: {behaviour: {multi-node-reservation: legacy}}
  slider-828: {apps: [{name: store, ask-table: never-remove}]}
