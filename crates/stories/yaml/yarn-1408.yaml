version: 1
title: Killed before it was collected
summary: A container is preempted before its AM hears of it, and the task meant for it hangs for 30 minutes.
ticket: YARN-1408
until: 20s
nodes:
  - {name: n1, memory: 10GB, vcores: 10}
queues:
  a: {capacity: 80, user-limit-factor: 2}
  b: {capacity: 20}
conf:
  yarn.resourcemanager.scheduler.monitor.enable: true
  yarn.resourcemanager.monitor.capacity.preemption.total_preemption_per_round: 1
  yarn.resourcemanager.monitor.capacity.preemption.natural_termination_factor: 1
  yarn.resourcemanager.monitor.capacity.preemption.max_wait_before_kill: 1000
apps:
  - {name: jobA, queue: a, tasks: [{count: 9, held: 8, timeout: 1800s}]}
  - {name: jobB, queue: b, at: 1.5s}
events:
  - {at: 0.5s, pause-am: jobA, for: 10s}
  - {at: 8.5s, finish-app: jobB}
variants:
  before: {label: Deliver it dead (before 2.5), behaviour: {killed-before-acquired: deliver-dead}, until: 1820s}
  drop: {label: Drop it, behaviour: {killed-before-acquired: drop}}
  after: {label: Restore the request, behaviour: {killed-before-acquired: restore}}
notes:
  - id: uncollected
    on: {event: allocated, app: jobA}
    text: jobA's ninth task gets the last free gigabyte. Its AM is stalled, so the container waits to be collected.
  - id: killed
    on: {event: ended, cause: preempted}
    variant: [before, drop]
    text: The container is preempted before its AM has heard of it. The request that it answered is already crossed off.
  - id: killed
    on: {event: request-restored}
    variant: [base, after]
    text: The container is preempted before its AM has heard of it, so the ResourceManager puts its request back.
  - id: collected
    on: {event: dead-container-delivered}
    variant: before
    text: The AM collects a container that is already dead, the ticket's "ACQUIRED at KILLED", and gives it a task.
  - id: collected
    on: {event: am-resumed}
    variant: drop
    text: No dead container arrives, but no live one either. The AM waits for a request that no longer exists.
  - id: collected
    on: {event: am-resumed}
    variant: [base, after]
    text: A replacement has been allocated meanwhile. The AM gets all that it asked for.
  - id: timeout
    on: {event: task-timed-out}
    variant: before
    text: Nobody tells the AM that the task is gone. It asks again only when the task times out, 30 minutes later.
  - id: verdict
    at: 20s
    variant: [base, drop, after]
    text: &verdict "Verdict: of 200 runs, a request is lost in 169 before, 169 if the container is dropped, and 0 if it is restored."
  - {id: verdict, at: 1820s, variant: before, text: *verdict}
expect:
  - {violation: request-lost, cause: killed-before-acquired, times: 1, variant: [before, drop]}
  - {violation: dead-container-delivered, cause: killed-before-acquired, times: 1, variant: before}
  - {violation: dead-container-delivered, never: true, variant: [base, drop, after]}
  - {at: 20s, app: jobA, containers: 9, waiting: null, variant: [before, drop]}
  - {at: 1813s, event: task-timed-out, app: jobA, times: 1, variant: before}
  - {event: task-timed-out, never: true, variant: [base, after]}
  - {violation: request-lost, never: true, variant: [base, after]}
  - {event: request-restored, app: jobA, times: 1, variant: [base, after]}
  - {app: jobA, containers: 10, preempted: 1, variant: [base, before, after]}
  - {at: 6s, event: ended, cause: preempted, from: ALLOCATED}
  - {at: 8.5s, event: allocated, app: jobA, variant: [base, after]}
