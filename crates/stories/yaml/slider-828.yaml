version: 1
title: The ask that keeps growing
summary: A service that needs one container asks for two, then three, then four, and others are preempted to pay for it.
ticket: SLIDER-828
until: 230s
nodes:
  - {name: n1, memory: 8GB, vcores: 8}
files:
  fair-scheduler.xml: |
    <allocations>
      <queue name="slider">
        <weight>3</weight>
        <minResources>4096 mb, 4 vcores</minResources>
        <minSharePreemptionTimeout>5</minSharePreemptionTimeout>
      </queue>
      <queue name="batch"/>
    </allocations>
conf:
  yarn.scheduler.fair.preemption: true
apps:
  - {name: hbase, queue: slider, am: unmanaged, tasks: [{service: true, held: 1}]}
  - {name: batch, queue: batch, am: unmanaged, tasks: [{service: true, held: 7}]}
variants:
  before: {label: Never remove a request (Slider 0.70), kind: old-release, apps: [{name: hbase, ask-table: never-remove}]}
  after: {label: Remove it when granted, apps: [{name: hbase, ask-table: remove-on-allocate}]}
events:
  - {at: 60s, fail-container: hbase}
  - {at: 120s, fail-container: hbase}
  - {at: 180s, fail-container: hbase}
notes:
  - id: first-failure
    on: {event: ask-sent, app: hbase}
    variant: before
    text: The service adds one request, but its client's table still counts the one granted long ago. It sends the total, 2.
  - id: first-failure
    on: {event: ask-sent, app: hbase}
    variant: [base, after]
    text: The service removed its first request when that was granted, so the total that it sends is 1.
  - id: preemption
    on: {event: marked}
    variant: before
    text: To the scheduler the extra ask is real demand from a queue below its minimum share. It preempts a batch task.
  - id: surplus
    on: {event: releasing, reason: surplus}
    variant: before
    text: The service never needed this container, and hands it straight back. The batch task died for nothing.
  - id: third-failure
    on: {event: ask-sent, app: hbase, count: 4}
    variant: before
    text: Each failure adds one to the table. Now one lost container costs three batch tasks.
  - id: verdict
    at: 230s
    text: "Verdict: of 200 runs, the ask is inflated in 200 if requests stay, and 0 if they are removed when granted."
expect:
  - {at: 60s, event: ask-sent, app: hbase, count: 2, needed: 1, variant: before}
  - {at: 60s, event: ask-changed, app: hbase, count: 2, variant: before}
  - {at: 120s, event: ask-sent, app: hbase, count: 3, needed: 1, variant: before}
  - {at: 180s, event: ask-sent, app: hbase, count: 4, needed: 1, variant: before}
  - {violation: demand-inflated, cause: requests-never-removed, times: 3, variant: before}
  - {event: releasing, reason: surplus, times: 6, variant: before}
  - {app: batch, preempted: 6, variant: before}
  - {event: ask-sent, app: hbase, count: 1, times: 3, variant: [base, after]}
  - {violation: demand-inflated, never: true, variant: [base, after]}
  - {app: batch, preempted: 0, variant: [base, after]}
  - {app: hbase, containers: 1}
  - {app: batch, containers: 7}
