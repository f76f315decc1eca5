version: 1
title: Why only the node waits
summary: If the queue also waited for a dying container, a second node would sit idle.
ticket: YARN-4148
until: 18s
nodes:
  - {name: n, count: 2, memory: 8GB, vcores: 8, resources: {yarn.io/gpu: 6}}
queues:
  gpu: {capacity: 50, maximum-capacity: 50}
  other: {capacity: 50}
conf:
  yarn.scheduler.capacity.resource-calculator: org.apache.hadoop.yarn.util.resource.DominantResourceCalculator
  yarn.scheduler.capacity.maximum-am-resource-percent: 1
apps:
  - {name: A, queue: gpu, am: unmanaged, tasks: [{resources: {yarn.io/gpu: 6}, exit-delay: 3s}]}
  - {name: B, queue: gpu, am: unmanaged, at: 5s, tasks: [{resources: {yarn.io/gpu: 3}}]}
events:
  - {at: 10.5s, kill-app: A}
variants:
  before: {label: Free at once (before 2.8), behaviour: {release-accounting: immediate}}
  after: {label: Wait for the node, behaviour: {release-accounting: node-confirmed}}
  wait-everywhere: {label: Wait everywhere, behaviour: {release-accounting: wait-everywhere}}
  user-limit:
    label: Wait for the node, at the user limit
    queues: {gpu: {maximum-capacity: 100, user-limit-factor: 0.5}}
notes:
  - id: waiting
    on: {event: ask-sent, app: B}
    variant: [base, before, after, wait-everywhere]
    text: n2 is empty, but A already has the six GPUs that the queue may use.
  - id: waiting
    on: {event: ask-sent, app: B}
    variant: user-limit
    text: n2 is empty and the queue may grow, but A has taken their common user past the limit of three GPUs.
  - id: placed
    on: {event: allocated, app: B}
    variant: user-limit
    text: The user was credited at once too, so B starts on n2 while A is still stopping on n1.
  - id: placed
    on: {event: allocated, app: B}
    variant: before
    text: n1 heartbeats first and looks empty, so B is sent to the one node where it cannot run.
  - id: placed
    on: {event: allocated, app: B}
    variant: [base, after]
    text: The queue was credited at once, so B starts on n2 while A is still stopping on n1.
  - id: placed
    on: {event: allocated, app: B}
    variant: wait-everywhere
    text: B waited three seconds for its queue to be credited, with n2 idle. That is why this design was turned down.
expect:
  - {at: 11s, violation: node-overcommitted, cause: freed-before-exit, variant: before}
  - {violation: node-overcommitted, never: true, variant: [base, after, wait-everywhere]}
  - {at: 11s, event: reserved, app: B, node: n1, variant: [base, after]}
  - {at: 10s, app: B, waiting: user-limit, variant: user-limit}
  - {at: 11s, event: allocated, app: B, node: n2, variant: [base, after, user-limit]}
  - {at: 13s, node: n1, booked: {yarn.io/gpu: 6}, variant: [base, after, user-limit]}
  - {at: 10.5s, queue: gpu, used: {yarn.io/gpu: 0}, variant: [base, after]}
  - {at: 13s, queue: gpu, used: {yarn.io/gpu: 6}, variant: wait-everywhere}
  - {at: 13s, node: n2, booked: {yarn.io/gpu: 0}, variant: wait-everywhere}
  - {at: 14s, event: allocated, app: B, node: n1, variant: wait-everywhere}
