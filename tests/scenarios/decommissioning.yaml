version: 1
title: A node leaves once its applications have ended, or at its timeout
until: 60s
nodes: [{name: n, count: 3, memory: 4GB}]
apps:
  - {name: short, am: unmanaged, tasks: [{memory: 3GB, held: {n1: 1}, duration: 10s}]}
  - {name: long, am: unmanaged, tasks: [{memory: 3GB, held: {n2: 1}}]}
  - {name: late, am: unmanaged, at: 4s, tasks: [{memory: 1GB}]}
conf:
  yarn.scheduler.capacity.maximum-am-resource-percent: 1
events:
  - {at: 2s, decommission-node: n1}
  - {at: 2s, decommission-node: n2, timeout: 30s}
expect:
  - {event: allocated, app: late, node: n3}
  - {event: node-resized, node: n2, times: 1}
  - {at: 9s, node: n1, registered: true}
  - {at: 15s, node: n1, registered: false}
  - {at: 30s, node: n2, registered: true}
  - {at: 35s, node: n2, registered: false}
  - {event: node-removed, cause: decommissioned, times: 2}
  - {event: ended, app: long, cause: node-lost, times: 1}
  - {app: short, state: FINISHED}
