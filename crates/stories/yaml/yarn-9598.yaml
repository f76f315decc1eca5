version: 1
title: A reservation that blocks the scan
summary: With multi-node placement, a job reserves the first node that it sees and never looks at the one with room.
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
    tasks: [{memory: 2GB, held: {n1: 1, n2: 2}}]
  - {name: X, am: unmanaged, at: 0.5s, tasks: [{memory: 3GB}]}
  - {name: Y, am: unmanaged, at: 0.5s, tasks: [{memory: 1GB}]}
variants:
  before: {label: Stop at the first node (before 3.3.1), behaviour: {multi-node-reservation: legacy}}
  skip-renewal: {label: Tao Yang's patch, behaviour: {multi-node-reservation: skip-renewal}}
  own-node-first: {label: Juanjuan Tian's alternative, behaviour: {multi-node-reservation: own-node-first}}
  after: {label: Try every node, behaviour: {multi-node-reservation: try-all-nodes}}
  objection:
    label: "First objection: the patch, where reservations cannot be traded"
    behaviour: {multi-node-reservation: skip-renewal}
    conf: {yarn.scheduler.capacity.reservations-continue-look-all-nodes: false}
  objection-alternative:
    label: The alternative, where reservations cannot be traded
    behaviour: {multi-node-reservation: own-node-first}
    conf: {yarn.scheduler.capacity.reservations-continue-look-all-nodes: false}
  second-objection:
    label: "Second objection: the patch, if a retry still ends the turn"
    behaviour: {multi-node-reservation: skip-renewal, patch-fulfilment: ends-turn}
notes:
  - id: order
    on: {event: ask-sent, app: X}
    text: Nodes are tried by how little they hold, not by how much is free. So n1 comes first, though only n2 has 3 GB.
  - id: reserve
    on: {event: reserved, app: X}
    variant: [before, skip-renewal, own-node-first, objection, objection-alternative, second-objection]
    text: X does not fit on n1, reserves it, and the scan ends there.
  - id: defect-1
    on: {event: violation, app: X}
    variant: before
    text: "The ticket's first fault: every scan renews the reservation on n1 and stops. n2 is never examined."
  - id: defect-2b
    on: {event: violation, app: Y}
    variant: before
    text: "The second half of its second: allocateFromReservedContainer ends the queue's turn, so Y starves too."
  - id: placed
    on: {event: allocated, app: X}
    variant: skip-renewal
    text: Tao Yang's patch answers LOCALITY_SKIPPED instead of renewing. The scan reaches n2, and X trades its reservation for it.
  - id: placed
    on: {event: allocated, app: X}
    variant: own-node-first
    text: In Juanjuan Tian's alternative only n1's own heartbeat serves its reservation. n2's runs a fresh scan, which finds the room.
  - id: placed
    on: {event: allocated, app: X}
    variant: [base, after]
    text: Since YARN-10259 every node is tried before any is reserved, so X goes straight to n2.
  - id: objection
    on: {event: violation, app: X}
    variant: objection
    text: Without renewals, shouldAllocOrReserveNewContainer says no, as Juanjuan Tian feared. But only with this setting, not by default.
  - id: objection
    on: {event: violation, app: Y}
    variant: objection-alternative
    text: Under the same setting the alternative does worse. Y is proposed on the reserved node, refused, and starves as well.
  - id: objection
    on: {event: violation, app: Y}
    variant: second-objection
    text: Juanjuan Tian read the patch as still ending the queue's turn. If it does, both starve. Its description says that it goes on.
  - id: verdict
    at: 20s
    text: "Verdict: of 200 other workloads, someone starves in 33 before, 19 with the alternative, 0 with the patch and 0 in Hadoop 3.4."
expect:
  - {event: reserved, app: X, node: n1, variant: [before, skip-renewal, own-node-first, objection, second-objection]}
  - {app: Y, containers: 1, variant: objection}
  - {app: Y, containers: 0, variant: [objection-alternative, second-objection]}
  - {app: X, containers: 0, variant: second-objection}
  - {violation: starved-despite-room, app: X, cause: reservation-stops-scan, times: 1, variant: before}
  - {violation: starved-despite-room, app: Y, cause: reservation-ends-turn, times: 1, variant: before}
  - {violation: starved-despite-room, app: X, cause: reservation-bars-other-nodes, variant: objection}
  - {app: X, containers: 0, variant: [before, objection]}
  - {app: Y, containers: 0, variant: before}
  - {event: allocated, app: X, node: n2, variant: [base, skip-renewal, own-node-first, after]}
  - {event: allocated, app: Y, node: n1, variant: [base, skip-renewal, own-node-first, after]}
  - {event: reserved, never: true, variant: [base, after]}
  - {violation: starved-despite-room, never: true, variant: [base, skip-renewal, own-node-first, after]}
