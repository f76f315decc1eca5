version: 1
title: Promised twice, and out of memory
summary: Memory is not handed over like a GPU, so the launch succeeds, and the kernel kills a bystander.
ticket: YARN-4148
until: 18s
nodes:
  - {name: n1, memory: 8GB, on-shortage: oom-kill}
conf:
  yarn.scheduler.capacity.maximum-am-resource-percent: 1
apps:
  - {name: bystander, am: unmanaged, tasks: [{memory: 5GB, held: 1}]}
  - {name: A, am: unmanaged, tasks: [{memory: 3GB, held: 1, exit-delay: 1500ms}]}
  - {name: B, am: unmanaged, at: 5s, tasks: [{memory: 3GB}]}
events:
  - {at: 10.5s, kill-app: A}
variants:
  before: {label: Free at once (before 2.8), behaviour: {release-accounting: immediate}}
  after: {label: Wait for the node, behaviour: {release-accounting: node-confirmed}}
notes:
  - id: waiting
    on: {event: ask-sent, app: B}
    text: The node is full, and every process uses all the memory that it was given. B has to wait.
  - id: out-of-memory
    on: {event: out-of-memory}
    variant: before
    text: 11 GB now run on a node of 8, as Jun Gong feared. The kernel kills the largest process, which is neither A nor B.
  - id: confirmed
    on: {event: node-freed}
    variant: [base, after]
    text: A has exited, and only now is its memory offered to B. The bystander never notices.
expect:
  - {at: 11s, violation: node-overcommitted, cause: freed-before-exit, variant: before}
  - {event: out-of-memory, app: bystander, times: 1, variant: before}
  - {event: out-of-memory, never: true, variant: [base, after]}
  - {at: 12.5s, event: allocated, app: B, variant: [base, after]}
