version: 1
title: Limits that make jobs wait
summary: Free room is not enough. Every container must also pass the limits of its queue.
until: 5s
nodes: [{name: n, count: 2, memory: 16GB}]
conf:
  yarn.scheduler.capacity.maximum-am-resource-percent: 0.1
apps:
  - {name: job, count: 3, am: {memory: 2GB}}
notes:
  - {id: second, on: {event: allocated, app: job-2}, text: "Two AMs reach the limit. The third job stays ACCEPTED, beside idle room."}
guess:
  at: 0s
  question: Three jobs arrive, each with an AM of 2 GB. The cluster has 32 GB, all free. How many start?
  options: [All three, Two, One]
  answer: Two
  because: By default AMs may have a tenth of a queue, so that tasks have room. Here that rounds up to 4 GB.
controls:
  share: {label: The AMs' share, slider: conf.yarn.scheduler.capacity.maximum-am-resource-percent, values: [0.05, 0.1, 0.15, 0.2, 0.5]}
  nodes: {label: Nodes, slider: nodes.count, values: [1, 2, 3, 4]}
challenge:
  goal: Get the third job running.
  checks:
    - {text: job-3 is running, app: job-3, state: RUNNING}
next: {"Next: reservation": lesson-reservation, "YARN-2022: wedged by a limit": yarn-2022-wedge}
expect:
  - {app: job-2, state: RUNNING}
  - {app: job-3, state: ACCEPTED, waiting: queue-am-limit}
  - {solved: false}
  - {with: {share: 0.2}, solved: true}
  - {with: {nodes: 3}, solved: false}
