version: 1
title: Killed before it was collected, under the FairScheduler
summary: The FairScheduler lost requests in the same way, and the same commit repaired it.
ticket: YARN-1408
until: 30s
nodes:
  - {name: n1, memory: 10GB, vcores: 10}
files:
  fair-scheduler.xml: |
    <allocations>
      <queue name="a"><weight>4</weight></queue>
      <queue name="b">
        <minResources>2048 mb, 2 vcores</minResources>
        <minSharePreemptionTimeout>1</minSharePreemptionTimeout>
      </queue>
    </allocations>
conf:
  yarn.scheduler.fair.preemption: true
  yarn.scheduler.fair.waitTimeBeforeKill: 1000
  yarn.scheduler.fair.assignmultiple: true
  yarn.scheduler.fair.dynamic.max.assign: false
apps:
  - {name: jobA, queue: a, running: true, tasks: [{count: 9, timeout: 1800s}]}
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
    text: jobA's nine tasks fill the node. Its AM is stalled, so their containers wait to be collected.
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
