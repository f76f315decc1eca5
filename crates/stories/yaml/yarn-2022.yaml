version: 1
title: Preemption takes an ApplicationMaster
summary: To free 4 GB, preemption kills a whole job when a few more tasks would have done.
ticket: YARN-2022
until: 45s
nodes:
  - {name: n, count: 2, memory: 8GB}
queues:
  a: {capacity: 50, user-limit-factor: 2, maximum-am-resource-percent: 0.5}
  b: {capacity: 50}
conf:
  yarn.resourcemanager.scheduler.monitor.enable: true
  yarn.resourcemanager.monitor.capacity.preemption.total_preemption_per_round: 1
  yarn.resourcemanager.monitor.capacity.preemption.natural_termination_factor: 1
apps:
  - {name: J1, queue: a, am: {memory: 2GB, node: n1}, tasks: [{held: {n1: 4}}]}
  - {name: J2, queue: a, am: {memory: 2GB, node: n2}, tasks: [{held: {n2: 4}}]}
  - {name: J3, queue: a, am: {memory: 2GB, node: n1}, tasks: [{held: {n2: 2}}]}
  - {name: J4, queue: b, at: 0.5s, am: {memory: 2GB}, tasks: [{count: 2}]}
variants:
  before: {label: Newest job first (before 2.5), behaviour: {am-protection: none}}
  after: {label: AMs last, behaviour: {am-protection: am-flag}}
  enforce-am-share: {label: Enforce the AM share too, behaviour: {am-share-after-preemption: enforce}}
  damped:
    label: With default damping
    until: 90s
    conf:
      yarn.resourcemanager.monitor.capacity.preemption.total_preemption_per_round: 0.1
      yarn.resourcemanager.monitor.capacity.preemption.natural_termination_factor: 0.2
notes:
  - id: full
    on: {event: app-submitted, app: J4}
    text: Three jobs in queue a fill all 16 GB. J4 arrives in queue b, which is guaranteed half.
  - id: first-wave
    on: {event: marked}
    variant: [base, before, after]
    text: J4 can ask only for its AM so far, so 2 GB is reclaimed. The newest job, J3, gives up both its maps.
  - id: first-wave
    on: {event: marked}
    variant: damped
    text: By default a round takes at most a tenth of the cluster. So the maps go one at a time, and J4 waits longer.
  - id: second-wave
    on: {event: marked, am: true}
    variant: before
    text: J4's maps need 2 GB more. J3 is still the newest job, and all that it has left is its AM.
  - id: second-wave
    on: {event: marked, app: J2}
    variant: [base, after]
    text: J4's maps need 2 GB more. J3's AM is passed over, and J2 gives up two maps instead.
  - id: outcome
    on: {event: attempt-failed, app: J3}
    variant: before
    text: J3's whole attempt fails, as Sunil G reported. It must queue for a new AM and begin again.
  - id: outcome
    at: 42s
    variant: [base, after]
    text: All four jobs are alive. Queue a keeps 6 GB of AMs, although half of its guarantee is only 4 GB.
  - id: outcome
    on: {event: marked, am: true}
    variant: enforce-am-share
    text: Carlo Curino wanted the AM share kept after preemption. Here it is 4 GB, of 6 held, so J3's AM is evicted after all.
  - id: verdict
    at: 45s
    variant: [base, before, after, enforce-am-share]
    text: &verdict "Verdict: of 200 runs, an AM is preempted in 200 before, 200 if the AM share is enforced, and 0 with AMs last."
  - {id: verdict, at: 90s, variant: damped, text: *verdict}
expect:
  - {at: 0s, queue: a, used: {memory-mb: 16GB}}
  - {at: 18s, event: ended, cause: preempted, app: J3, am: false, times: 2, variant: [base, before, after]}
  - {at: 20s, event: allocated, app: J4, am: true, variant: [base, before, after]}
  - {app: J4, state: RUNNING, containers: 3}
  - {app: J1, preempted: 0}
  - {app: J3, preempted: 3, am_preempted: 1, variant: before}
  - {app: J2, preempted: 0, variant: before}
  - {app: J3, state: RUNNING, preempted: 2, am_preempted: 0, variant: [base, after, damped]}
  - {app: J2, preempted: 2, variant: [base, after, damped]}
  - {violation: am-share-exceeded, cause: kept-after-preemption, variant: [base, after]}
  - {app: J3, am_preempted: 2, variant: enforce-am-share}
  - {event: marked, am: true, never: true, variant: [base, after, damped]}
  - {at: 38s, event: allocated, app: J4, am: true, variant: damped}
