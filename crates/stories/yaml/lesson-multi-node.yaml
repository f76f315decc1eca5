version: 1
title: Many nodes at once
summary: By default the scheduler looks at one node, the one that just sent its heartbeat. Multi-node placement looks at all.
until: 4s
nodes: [{name: n, count: 3, memory: 8GB}]
conf:
  yarn.scheduler.capacity.maximum-am-resource-percent: 1
  yarn.scheduler.capacity.multi-node-placement-enabled: false
  yarn.scheduler.capacity.multi-node-sorting.policy: least-used
  yarn.scheduler.capacity.multi-node-sorting.policy.names: least-used
  yarn.scheduler.capacity.multi-node-sorting.policy.least-used.class: org.apache.hadoop.yarn.server.resourcemanager.scheduler.placement.ResourceUsageMultiNodeLookupPolicy
  yarn.scheduler.capacity.multi-node-sorting.policy.least-used.sorting-interval.ms: 0
apps:
  - {name: filler, am: unmanaged, tasks: [{memory: 6GB, held: {n1: 1, n2: 1}}]}
  - {name: big, am: unmanaged, tasks: [{memory: 4GB}]}
notes:
  - {id: reserved, on: {event: reserved}, text: "The scheduler sees only n1, where big does not fit."}
  - {id: traded, on: {event: allocated, app: big}, text: "n3 has its turn, and big gets the room there."}
guess:
  at: 0s
  question: big needs 4 GB. n3 is empty, but n1 sends its heartbeat first. What happens first?
  options: [big starts on n3, big reserves n1]
  answer: big reserves n1
  because: With one candidate at a time, a job may reserve a full node while another is empty.
controls:
  multi: {label: Multi-node placement, switch: conf.yarn.scheduler.capacity.multi-node-placement-enabled}
  size: {label: big needs, slider: apps.big.tasks.memory, values: [3GB, 4GB, 6GB]}
challenge:
  goal: Start big without reserving any node.
  checks:
    - {text: big has its container, app: big, containers: 1}
    - {text: No node is reserved, event: reserved, never: true}
next: {"Next: preemption": lesson-preemption, "YARN-9598: a scan that stopped too soon": yarn-9598}
expect:
  - {event: reserved, app: big, node: n1}
  - {event: allocated, app: big, node: n3}
  - {solved: false}
  - {with: {multi: true}, solved: true}
  - {with: {size: 3GB}, solved: false}
