version: 1
title: Queues and borrowing
summary: Every job goes to a queue. Each queue is guaranteed a part of the cluster, here half.
until: 8s
nodes: [{name: n, count: 2, memory: 8GB}]
queues:
  batch: {capacity: 50, maximum-capacity: 100, user-limit-factor: 2}
  adhoc: {capacity: 50}
apps:
  - {name: nightly, queue: batch, am: unmanaged, tasks: [{count: 4, memory: 4GB}]}
  - {name: report, queue: adhoc, at: 4s, am: unmanaged, tasks: [{memory: 4GB}]}
notes:
  - {id: borrowed, on: {event: allocated}, nth: 3, text: "Nobody else wants the room, so batch borrows it."}
  - {id: late, on: {event: ask-sent, app: report}, text: "By default nothing is taken back, so report has to wait."}
guess:
  at: 0s
  question: batch is guaranteed 8 GB, and its job wants 16. The other queue is idle. How much does the job get?
  options: [8 GB, 12 GB, 16 GB]
  answer: 16 GB
  because: A guarantee is no ceiling. A queue borrows idle room up to its maximum, if its users' limit allows.
controls:
  maximum: {label: "batch's maximum, %", slider: queues.batch.maximum-capacity, values: [50, 60, 75, 90, 100]}
  guarantee: {label: "adhoc's guarantee, %", slider: queues.adhoc.capacity, values: [50, 60, 75]}
challenge:
  goal: Let report start at once, and let nightly borrow the rest.
  checks:
    - {text: report has its container by 0:06, at: 6s, app: report, containers: 1}
    - {text: nightly holds three containers, app: nightly, containers: 3}
next: {"Next: limits": lesson-limits, "YARN-1957: a maximum that was ignored": yarn-1957}
expect:
  - {at: 3s, app: nightly, used: {memory-mb: 16GB}}
  - {app: report, containers: 0}
  - {solved: false}
  - {with: {maximum: 75}, solved: true}
  - {with: {maximum: 50}, solved: false}
  - {with: {guarantee: 60}, solved: false}
