version: 1
title: How YARN shares a cluster
summary: One job borrows idle room, a second reserves a node, and preemption wins that room back.
until: 26s
nodes:
  - {name: n, count: 3, memory: 8GB}
queues:
  batch: {capacity: 50, user-limit-factor: 2}
  adhoc: {capacity: 50}
conf:
  yarn.resourcemanager.scheduler.monitor.enable: true
  yarn.resourcemanager.monitor.capacity.preemption.total_preemption_per_round: 1
  yarn.resourcemanager.monitor.capacity.preemption.natural_termination_factor: 1
  yarn.resourcemanager.monitor.capacity.preemption.max_wait_before_kill: 6000
  yarn.scheduler.capacity.multi-node-placement-enabled: true
  yarn.scheduler.capacity.multi-node-sorting.policy.names: least-used
  yarn.scheduler.capacity.multi-node-sorting.policy: least-used
  yarn.scheduler.capacity.multi-node-sorting.policy.least-used.class: org.apache.hadoop.yarn.server.resourcemanager.scheduler.placement.ResourceUsageMultiNodeLookupPolicy
  yarn.scheduler.capacity.multi-node-sorting.policy.least-used.sorting-interval.ms: 0
apps:
  - {name: nightly, queue: batch, user: etl, am: {memory: 2GB}, tasks: [{count: 3, memory: 6GB, exit-delay: 2s}]}
  - {name: report, queue: adhoc, user: ana, at: 5s, tasks: [{count: 2, memory: 3GB, duration: 8s}]}
notes:
  - id: am
    on: {event: allocated, app: nightly}
    text: A job's first container runs its ApplicationMaster (AM), which then asks for the rest.
  - id: allocation
    on: {event: allocated, app: nightly, am: false}
    text: Containers are placed at nodes' heartbeats. This cluster has multi-node placement on, so the node that holds least is tried first.
  - id: borrowing
    on: {event: allocated, app: nightly, am: false}
    nth: 3
    text: The batch queue is guaranteed 12 GB and now holds 20. It may borrow what nobody else wants.
  - id: reservation
    on: {event: reserved, app: report}
    text: A task of report needs 3 GB. The cluster has that much free, but no one node does. So report reserves a node and waits.
  - id: preemption
    on: {event: marked}
    text: The adhoc queue is owed room, so a borrowed container is marked. Its job has 6 seconds to give it up.
  - id: release
    on: {event: ended, cause: preempted}
    text: The container is killed on paper, but its process still runs. The node stays booked until it confirms the exit.
  - id: second-task
    on: {event: proposal-refused, app: report}
    text: The second task of report would reserve n1 too. It has to wait until the first is placed.
  - id: fulfilled
    on: {event: allocated, app: report, from_reservation: true}
    text: The node has confirmed, and the reservation becomes a container.
  - id: returned
    on: {event: allocated, app: nightly, am: false}
    nth: 4
    text: The report is done, so nightly borrows the room again and restarts the task that it lost.
expect:
  - {at: 5s, app: nightly, containers: 4, used: {memory-mb: 20GB}}
  - {event: reserved, app: report, node: n1, times: 1}
  - {event: ended, cause: preempted, app: nightly, node: n1, node_freed: false, times: 1}
  - {event: allocated, app: report, node: n1, from_reservation: true}
  - {app: report, state: FINISHED}
  - {app: nightly, containers: 4, preempted: 1}
  - {violation: node-overcommitted, never: true}
