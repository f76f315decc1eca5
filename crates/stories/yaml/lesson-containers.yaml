version: 1
title: Containers and nodes
summary: A cluster is a set of machines, its nodes. YARN hands out their memory in pieces, called containers.
until: 5s
nodes: [{name: n, count: 2, memory: 8GB}]
apps:
  - {name: report, am: unmanaged, tasks: [{count: 5, memory: 3GB}]}
notes:
  - {id: first, on: {event: allocated}, text: Each node reports once a second. At that heartbeat it gets a container.}
  - {id: scraps, on: {event: reserved}, text: "4 GB are free, but in two scraps. The last task has to wait."}
guess:
  at: 0s
  question: The job wants five containers of 3 GB, 15 GB in all. The cluster has 16 GB. How many start?
  options: [All five, Four, Two]
  answer: Four
  because: A container must fit on one node. Each node takes two, and keeps 2 GB that no task can use.
controls:
  node: {label: Each node has, slider: nodes.memory, values: [6GB, 7GB, 8GB, 8.5GB, 9GB, 10GB]}
  task: {label: Each task needs, slider: apps.report.tasks.memory, values: [2GB, 2.5GB, 3GB, 4GB]}
challenge:
  goal: Get all five tasks running.
  checks:
    - {text: report holds five containers, app: report, containers: 5}
next: {"Next: the ApplicationMaster": lesson-am}
expect:
  - {app: report, containers: 4, waiting: no-node-fits}
  - {solved: false}
  - {with: {node: 9GB}, solved: true}
  - {with: {task: 2GB}, solved: true}
  - {with: {task: 2.5GB}, solved: false}
