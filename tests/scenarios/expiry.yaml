version: 1
title: Liveness monitors poll at a third of their interval, so expiry comes late
until: 100s
nodes: [{name: n, count: 2, memory: 8GB}]
conf:
  yarn.nm.liveness-monitor.expiry-interval-ms: 30000
  yarn.am.liveness-monitor.expiry-interval-ms: 60000
  yarn.resourcemanager.rm.container-allocation.expiry-interval-ms: 15000
apps:
  - {name: job, am: {node: n1}, tasks: [{held: {n2: 1}}]}
variants:
  node: {events: [{at: 12s, lose-node: n2}]}
  am: {events: [{at: 12s, pause-am: job}]}
  short-pause: {events: [{at: 12s, pause-am: job, for: 65s}]}
  container:
    apps: [{name: job, retry: false, tasks: [{launch-delay: 40s}]}]
expect:
  - {at: 50s, event: node-removed, node: n2, variant: node}
  - {at: 51s, event: task-lost, app: job, variant: node}
  - {app: job, containers: 2, variant: [base, node, am]}
  - {at: 80s, event: attempt-failed, app: job, variant: am}
  - {event: attempt-failed, never: true, variant: [base, node, short-pause]}
  - {at: 20s, event: ended, cause: never-launched, variant: container}
