version: 1
title: The defect that Hadoop 3.4 keeps
summary: The scan keeps proposing a reserved node, so a 1 GB task starves beside 3 GB of free memory.
ticket: YARN-9598
until: 20s
nodes:
  - {name: n1, memory: 8GB}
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
    tasks: [{memory: 5GB, held: {n1: 1}}, {memory: 4GB, held: {n2: 1}}, {memory: 2GB, held: {n2: 1}, duration: 5s}]
  - {name: X, am: unmanaged, at: 0.5s, tasks: [{memory: 5GB}]}
  - {name: Y, am: unmanaged, at: 5.5s, tasks: [{memory: 1GB}]}
variants:
  before: {label: Stop at the first node (before 3.3.1), behaviour: {multi-node-reservation: legacy}}
  skip-renewal: {label: Tao Yang's patch, behaviour: {multi-node-reservation: skip-renewal}}
  own-node-first: {label: Juanjuan Tian's alternative, behaviour: {multi-node-reservation: own-node-first}}
  after: {label: Try every node, behaviour: {multi-node-reservation: try-all-nodes}}
  skip-reserved:
    label: Try every node, skipping reserved ones
    conf: {yarn.scheduler.capacity.skip-allocate-on-nodes-with-reserved-containers: true}
notes:
  - id: reserve
    on: {event: reserved, app: X}
    text: No node has the 5 GB that X wants, so it reserves one and waits.
  - id: defect-2b
    on: {event: violation, app: Y}
    variant: before
    text: Renewing X's reservation uses up the queue's turn, so Y is never considered.
  - id: defect-3
    on: {event: proposal-refused, app: Y}
    variant: [base, after]
    text: "The ticket's third fault: n2 now holds least, so Y is proposed there, and refused because X has reserved it. n1 is never tried."
  - id: placed
    on: {event: allocated, app: Y}
    variant: skip-reserved
    text: This setting, off by default, makes the scan pass over reserved nodes. Y gets n1.
  - id: placed
    on: {event: allocated, app: Y}
    variant: [skip-renewal, own-node-first]
    text: Here X reserved n1, and n2 comes first in the scan, so Y is placed.
expect:
  - {event: reserved, app: X, node: n1, variant: [before, skip-renewal, own-node-first]}
  - {violation: starved-despite-room, app: Y, cause: reservation-ends-turn, variant: before}
  - {event: allocated, app: Y, node: n2, variant: [skip-renewal, own-node-first]}
  - {event: reserved, app: X, node: n2, variant: [base, after, skip-reserved]}
  - {violation: starved-despite-room, app: Y, cause: proposal-on-reserved-node, times: 1, variant: [base, after]}
  - {violation: starved-despite-room, cause: reservation-ends-turn, never: true, variant: [base, after]}
  - {violation: starved-despite-room, never: true, variant: [skip-renewal, own-node-first, skip-reserved]}
  - {app: Y, containers: 0, variant: [base, before, after]}
  - {event: allocated, app: Y, node: n1, variant: skip-reserved}
