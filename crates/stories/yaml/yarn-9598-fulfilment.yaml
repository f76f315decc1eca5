version: 1
title: Room found, and refused
summary: A reservation finds an empty node, but may only be fulfilled on the node that it reserved.
ticket: YARN-9598
until: 20s
nodes:
  - {name: n1, memory: 4GB}
  - {name: n2, memory: 8GB}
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
    tasks: [{memory: 2GB, held: {n1: 1}}, {memory: 6GB, held: {n2: 1}, duration: 5s}]
  - {name: X, am: unmanaged, at: 0.5s, tasks: [{memory: 3GB}]}
  - {name: Y, am: unmanaged, at: 0.5s, tasks: [{memory: 1GB}]}
variants:
  before: {label: Stop at the first node (before 3.3.1), behaviour: {multi-node-reservation: legacy}}
  skip-renewal: {label: Tao Yang's patch, behaviour: {multi-node-reservation: skip-renewal}}
  own-node-first: {label: Juanjuan Tian's alternative, behaviour: {multi-node-reservation: own-node-first}}
  first-fix: {label: Try every node (3.3), kind: old-release, hadoop: 3.3.1}
  after: {label: Try every node, behaviour: {multi-node-reservation: try-all-nodes}}
notes:
  - id: reserve
    on: {event: reserved, app: X}
    text: Both nodes have 2 GB free and X wants 3, so it reserves one of them.
  - id: defect-2a
    on: {event: proposal-refused, app: X}
    variant: before
    text: n2 is empty now, and the scan proposes it. commonCheckContainerAllocation accepts only the reserved node, n1.
  - id: defect-3
    on: {event: proposal-refused, app: Y}
    variant: own-node-first
    text: The alternative still proposes reserved nodes. Y is refused on n1 until n2 empties.
  - id: never-retried
    on: {event: violation, app: X}
    variant: first-fix
    text: X reserved n2, which is empty now. But Hadoop 3.3 retries a reservation only when the whole partition is full.
  - id: placed
    on: {event: allocated, app: X}
    variant: [base, skip-renewal, own-node-first, after]
    text: n2 has emptied, and X gets it.
expect:
  - {event: reserved, app: X, node: n1, variant: [before, skip-renewal, own-node-first]}
  - {violation: starved-despite-room, app: X, cause: fulfilment-refused, variant: before}
  - {violation: starved-despite-room, never: true, variant: [base, skip-renewal, own-node-first, after]}
  - {app: X, containers: 0, variant: [before, first-fix]}
  - {app: Y, containers: 0, variant: before}
  - {event: allocated, app: Y, node: n2, variant: skip-renewal}
  - {at: 4s, app: Y, containers: 0, variant: own-node-first}
  - {event: reserved, app: X, node: n2, variant: [base, after]}
  - {event: allocated, app: Y, node: n1, variant: [base, after]}
  - {at: 5s, event: allocated, app: X, node: n2, variant: [base, skip-renewal, own-node-first, after]}
  - {app: Y, containers: 1, variant: [base, skip-renewal, own-node-first, after]}
