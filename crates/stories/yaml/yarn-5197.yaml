version: 1
title: The exit that was never reported
summary: Waiting for the node to confirm an exit leaks its GPUs for good if that one report goes missing.
ticket: YARN-5197
until: 30s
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
  - {at: 14s, drop-completion: A}
variants:
  before: {label: Trust the report (in no release), kind: proposal, behaviour: {lost-completion: leak}}
  after: {label: Notice what is missing, behaviour: {lost-completion: reconcile}}
notes:
  - id: dropped
    on: {event: completion-dropped}
    variant: before
    text: A's container just disappears from the heartbeat. Six idle GPUs stay booked until the node is removed.
  - id: dropped
    on: {event: completion-dropped}
    variant: [base, after]
    text: A's container just disappears from the heartbeat. The ResourceManager notices the gap and frees the GPUs.
expect:
  - {at: 14s, violation: resource-leaked, cause: completion-lost, variant: before}
  - {node: n1, booked: {yarn.io/gpu: 6}, running: {yarn.io/gpu: 0}, variant: before}
  - {app: B, containers: 0, variant: before}
  - {violation: resource-leaked, never: true, variant: [base, after]}
  - {at: 14s, event: allocated, app: B, variant: [base, after]}
