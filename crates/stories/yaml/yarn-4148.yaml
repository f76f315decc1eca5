version: 1
title: Freed on paper, busy on the node
summary: A killed job's GPUs are promised to the next job while its process still holds them.
ticket: YARN-4148
until: 18s
nodes:
  - {name: n1, memory: 8GB, vcores: 8, resources: {yarn.io/gpu: 6}}
conf:
  yarn.scheduler.capacity.resource-calculator: org.apache.hadoop.yarn.util.resource.DominantResourceCalculator
  yarn.scheduler.capacity.maximum-am-resource-percent: 1
apps:
  - {name: A, am: unmanaged, tasks: [{resources: {yarn.io/gpu: 6}, exit-delay: 3s}]}
  - {name: B, am: unmanaged, at: 5s, tasks: [{resources: {yarn.io/gpu: 3}}]}
events:
  - {at: 10.5s, kill-app: A}
variants:
  before: {label: Free at once (before 2.8), behaviour: {release-accounting: immediate}}
  after: {label: Wait for the node, behaviour: {release-accounting: node-confirmed}}
  queue-on-node:
    label: Queue on the NodeManager
    kind: proposal
    behaviour: {release-accounting: immediate}
    nodes: [{name: n1, on-shortage: queue}]
  wait-everywhere: {label: Wait everywhere, behaviour: {release-accounting: wait-everywhere}}
notes:
  - id: waiting
    on: {event: ask-sent, app: B}
    text: A holds all six of the node's GPUs. B wants three, and has to wait.
  - id: kill
    on: {event: ended, app: A}
    variant: [before, queue-on-node]
    text: A is killed, and the ResourceManager counts its GPUs as free at once. The node has not even been told.
  - id: kill
    on: {event: ended, app: A}
    variant: [base, after]
    text: A is killed. As Jason Lowe proposed, its queue and user are credited at once, but the node stays charged for the six GPUs.
  - id: kill
    on: {event: ended, app: A}
    variant: wait-everywhere
    text: A is killed, and nobody is credited yet, not even its queue. This is the design that Jason Lowe argued against.
  - id: overcommit
    on: {event: violation, invariant: node-overcommitted}
    variant: [before, queue-on-node]
    text: B is given three GPUs while A's process still holds six. That is nine of six, as Jun Gong reported.
  - id: launch
    on: {event: launch-failed}
    variant: before
    text: The NodeManager has no GPU to hand over, so B's task fails. So does its retry, until A has gone.
  - id: launch
    on: {event: launch-queued}
    variant: queue-on-node
    text: The NodeManager holds the launch back. Nothing fails, but B's AM believes that a task runs which does not.
  - id: confirmed
    on: {event: node-freed}
    variant: [base, after, wait-everywhere]
    text: The node reports that A has exited. Only now are its GPUs offered to B.
  - id: verdict
    at: 18s
    text: "Verdict: of 200 runs, the node is overcommitted in 200 before, 200 with queueing, and 0 if it stays charged."
expect:
  - {at: 10s, app: B, containers: 0}
  - {at: 11s, violation: node-overcommitted, cause: freed-before-exit, variant: [before, queue-on-node]}
  - {at: 11s, node: n1, booked: {yarn.io/gpu: 3}, running: {yarn.io/gpu: 6}, variant: [before, queue-on-node]}
  - {at: 11s, event: launch-failed, app: B, cause: no-devices, variant: before}
  - {event: launch-failed, never: true, variant: [base, after, queue-on-node, wait-everywhere]}
  - {at: 11s, event: launch-queued, app: B, variant: queue-on-node}
  - {violation: node-overcommitted, never: true, variant: [base, after, wait-everywhere]}
  - {at: 10.5s, queue: default, used: {yarn.io/gpu: 0}, variant: [base, after]}
  - {at: 13s, node: n1, booked: {yarn.io/gpu: 6}, variant: [base, after, wait-everywhere]}
  - {at: 11s, event: reserved, app: B, variant: [base, after]}
  - {event: reserved, never: true, variant: wait-everywhere}
  - {at: 14s, event: launched, app: B, variant: [base, after, queue-on-node, wait-everywhere]}
  - {app: B, containers: 1}
