version: 1
title: Preemption
summary: Preemption takes borrowed room back by killing containers. It is off by default. Here it is on, at its default pace.
until: 25s
nodes: [{name: n, count: 2, memory: 12GB}]
queues:
  batch: {capacity: 50, user-limit-factor: 2}
  adhoc: {capacity: 50}
conf:
  yarn.resourcemanager.scheduler.monitor.enable: true
  yarn.resourcemanager.monitor.capacity.preemption.max_wait_before_kill: 15000
  yarn.resourcemanager.monitor.capacity.preemption.total_preemption_per_round: 0.1
apps:
  - {name: nightly, queue: batch, am: {memory: 2GB}, tasks: [{held: 11, memory: 2GB}]}
  - {name: report, queue: adhoc, at: 0.5s, am: unmanaged, tasks: [{memory: 2GB}]}
notes:
  - {id: marked, on: {event: marked}, text: The newest task is marked. Its job has 15 s to give it up.}
guess:
  at: 0.5s
  question: report is owed room in its own queue. When does it get its container?
  options: [At once, After about 20 s, When nightly ends]
  answer: After about 20 s
  because: The monitor looks every 3 s and warns 15 s ahead. Then the node must confirm the exit.
controls:
  wait: {label: "Warning, ms", slider: conf.yarn.resourcemanager.monitor.capacity.preemption.max_wait_before_kill, values: [1000, 3000, 6000, 15000]}
  round: {label: Taken in a round, slider: conf.yarn.resourcemanager.monitor.capacity.preemption.total_preemption_per_round, values: [0.1, 0.5, 1]}
challenge:
  goal: Get report running in 10 s, and kill no AM.
  checks:
    - {text: report has its container by 0:10, at: 10s, app: report, containers: 1}
    - {text: No AM is killed, app: nightly, am_preempted: 0}
next: {"Next: delayed release": lesson-release, "YARN-2022: preemption takes an AM": yarn-2022, "YARN-1408: killed too early": yarn-1408}
expect:
  - {at: 20s, event: allocated, app: report}
  - {solved: false}
  - {with: {wait: 3000}, solved: true}
  - {with: {round: 1}, solved: false}
