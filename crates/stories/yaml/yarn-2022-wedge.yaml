version: 1
title: Wedged by the user limit
summary: A rack fails, the user limit halves, and two AMs wait for ever for tasks on a mostly idle node.
ticket: YARN-2022
until: 70s
nodes:
  - {name: n1, memory: 10GB, rack: r1}
  - {name: n2, memory: 10GB, rack: r2}
queues:
  a: {capacity: 10, maximum-capacity: 50, user-limit-factor: 2, maximum-am-resource-percent: 1}
  b: {capacity: 90}
conf:
  yarn.resourcemanager.scheduler.monitor.enable: true
  yarn.resourcemanager.monitor.capacity.preemption.total_preemption_per_round: 1
  yarn.resourcemanager.monitor.capacity.preemption.natural_termination_factor: 1
apps:
  - {name: J1, queue: a, user: ana, am: {memory: 2GB, node: n1}, tasks: [{count: 2, at: 6s, duration: 10s}]}
  - {name: J2, queue: a, user: ana, am: {memory: 2GB, node: n1}, tasks: [{count: 2, at: 6s, duration: 10s}]}
events:
  - {at: 5s, lose-node: r2, at-once: true}
variants:
  today: {label: Skip the user}
  repair: {label: Preempt back to the limit, behaviour: {user-limit-after-shrink: repair}}
  no-failure: {label: No rack fails, events: []}
notes:
  - id: at-limit
    at: 0s
    text: This is Carlo Curino's example. The user, ana, may hold 20% of the cluster, which is 4 GB. Her two AMs hold exactly that.
  - id: shrink
    on: {event: node-removed}
    variant: [base, today, repair]
    text: Half the cluster is gone, and the user limit falls to 2 GB. The two AMs alone are now over it.
  - id: wedge
    on: {event: violation, invariant: wedged}
    variant: [base, today]
    text: No task can start, so no AM will finish. Preemption sees no other queue in need. Hadoop 3.4 stays like this.
  - id: evict
    on: {event: marked}
    variant: repair
    text: Evicting the newer AM brings the user back to the limit, and the older job can run one task at a time.
expect:
  - {violation: wedged, cause: cluster-shrank, times: 1, variant: [base, today]}
  - {violation: user-over-limit, cause: cluster-shrank, variant: [base, today]}
  - {app: J1, containers: 1, waiting: user-limit, variant: [base, today]}
  - {event: marked, never: true, variant: [base, today, no-failure]}
  - {violation: wedged, never: true, variant: [repair, no-failure]}
  - {app: J2, am_preempted: 1, variant: repair}
  - {at: 10s, queue: a, used: {memory-mb: 5GB}, variant: no-failure}
  - {app: J1, state: FINISHED, variant: [repair, no-failure]}
