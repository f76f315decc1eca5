version: 1
title: Preempted for nobody
summary: A queue with no guarantee once had an ideal share of nothing, even on an idle cluster.
ticket: YARN-1957
until: 25s
nodes:
  - {name: n1, memory: 10GB, vcores: 10}
queues:
  spare: {capacity: 0, user-limit-factor: 4, maximum-applications: 10}
  main: {capacity: 100}
conf:
  yarn.resourcemanager.scheduler.monitor.enable: true
  yarn.resourcemanager.monitor.capacity.preemption.total_preemption_per_round: 1
  yarn.resourcemanager.monitor.capacity.preemption.natural_termination_factor: 1
apps:
  - {name: job, queue: spare, am: unmanaged, retry: false, tasks: [{held: 4}]}
variants:
  before: {label: A share of nothing (2.4.0), behaviour: {ideal-shares: legacy}}
  after: {label: Share the leftovers, behaviour: {ideal-shares: bounded}}
notes:
  - id: ideal
    on: {event: marked}
    variant: before
    text: Shares follow guarantees, and this queue has none. All four containers are marked, though nobody wants the room.
  - id: ideal
    at: 3s
    variant: [base, after]
    text: What no guaranteed queue wants is split among those without a guarantee, so nothing is marked.
expect:
  - {at: 0s, app: job, containers: 4}
  - {app: job, containers: 0, preempted: 4, variant: before}
  - {app: job, containers: 4, preempted: 0, variant: [base, after]}
