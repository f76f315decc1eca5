version: 1
title: Every key
ticket: YARN-4148
until: 2m
labels: {shared: {exclusive: false}}
nodes:
  - {name: n, count: 2, memory: 8GB}
  - {name: big, memory: 64 GiB, vcores: 16, rack: r2, label: shared, resources: {yarn.io/gpu: 6}, on-shortage: queue}
queues:
  etl: {capacity: 50, user-limit-factor: 2, accessible-node-labels.shared.capacity: 100}
  adhoc:
    capacity: 50
    queues: {bi: {capacity: 100}}
conf:
  yarn.scheduler.capacity.resource-calculator: org.apache.hadoop.yarn.util.resource.DominantResourceCalculator
apps:
  - name: J
    count: 2
    every: 5s
    at: 1s
    queue: etl
    am: {memory: 2g, heartbeat: 250ms}
    tasks:
      - {name: map, count: 4, duration: 10.5s, nodes: [n1], racks: r2}
      - {name: reduce, after: map, delay: 2s, memory: 512, priority: 10, duration: 5}
  - {name: child, count: 2, queue: bi, launched-by: J, am: unmanaged}
  - name: spark
    queue: bi
    tasks:
      - {held: {n2: 2}, service: true}
      - {pool: {max: 4, batches: [{tasks: 10, duration: 3s}]}}
events:
  - {at: 30s, set: {yarn.scheduler.capacity.root.etl.priority: 2}}
  - {at: 20s, refresh: {queues: {etl: {state: STOPPED}}}}
  - {at: 40s, add-node: {name: late, memory: 4GB}}
  - {at: 50s, lose-node: r2, at-once: true}
  - {at: 60s, kill-app: J}
variants:
  before: {behaviour: {release-accounting: immediate}}
  idea: {label: An idea, behaviour: {am-protection: quota}, nodes: [{name: n, count: 3}], events: []}
notes:
  - {id: start, at: 1s, text: It begins.}
  - {id: kill, on: {event: ended, app: J-1}, nth: 2, text: It ends., variant: [before]}
expect:
  - {at: 10s, app: J-1, state: RUNNING, used: {memory-mb: 6GB}, started_ms: 1s, waiting: null}
  - {violation: node-overcommitted, never: true, variant: base}
