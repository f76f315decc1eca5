version: 1
title: A day on 10,000 nodes
summary: 50,000 applications share 1,000 queues through a quiet night, a saturated morning and an easing afternoon.
seed: 1
until: 24h
generate:
  nodes: 10000
  queues: 1000
  apps: 50000
  tasks: 5000000
  over: 24h
  load: [40, 30, 30, 30, 30, 40, 50, 80, 120, 110, 100, 90, 80, 70, 60, 60, 60, 60, 60, 50, 50, 40, 40, 30]
conf:
  yarn.resourcemanager.scheduler.monitor.enable: true
  yarn.scheduler.capacity.maximum-am-resource-percent: 0.5
notes:
  - id: night
    at: 2h
    text: At night two thirds of the cluster are idle, and every ask is met at the next few heartbeats.
  - id: saturated
    at: 8.5h
    text: The cluster is full. Large containers reserve nodes, and queues below their guarantee get room by preemption.
  - id: afternoon
    at: 16h
    text: The backlog has cleared.
expect:
  - {app: app-25000, state: FINISHED}
