version: 1
title: Flexing inflates the ask too
summary: Growing a service by one container asks again for every container that it was ever given.
ticket: SLIDER-828
until: 170s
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
  - {at: 10s, flex: hbase, count: 2}
  - {at: 70s, flex: hbase, count: 1}
  - {at: 110s, flex: hbase, count: 2}
notes:
  - id: grow
    on: {event: ask-sent, app: hbase}
    variant: before
    text: Nothing has failed. The service wants one more container, and its table sends 2.
  - id: grow
    on: {event: ask-sent, app: hbase}
    variant: [base, after]
    text: The service wants one more container and asks for one. One batch task is preempted, as it should be.
  - id: grow-again
    on: {event: ask-sent, app: hbase, count: 3}
    variant: before
    text: Shrinking took nothing off the table, so the same step up now asks for 3.
expect:
  - {at: 10s, event: ask-sent, app: hbase, count: 2, needed: 1, variant: before}
  - {at: 110s, event: ask-sent, app: hbase, count: 3, needed: 1, variant: before}
  - {event: releasing, reason: surplus, times: 3, variant: before}
  - {app: batch, preempted: 5, variant: before}
  - {violation: demand-inflated, never: true, variant: [base, after]}
  - {app: batch, preempted: 2, variant: [base, after]}
  - {app: hbase, containers: 2}
