version: 1
title: The ApplicationMaster
summary: A job's first container runs its ApplicationMaster, the AM. It is the AM that asks for the rest.
until: 6s
nodes: [{name: n, count: 2, memory: 4GB}]
apps:
  - {name: report, am: {memory: 2GB}, tasks: [{count: 4, memory: 2GB}]}
notes:
  - {id: am, on: {event: allocated, am: true}, text: "The AM comes first. It does none of the work, and stays to the end."}
guess:
  at: 0s
  question: The job has four tasks of 2 GB, and the cluster has 8 GB. How many tasks run at once?
  options: [Four, Three, One]
  answer: Three
  because: The AM needs a container too, and here it takes 2 GB.
controls:
  am: {label: The AM needs, slider: apps.report.am.memory, values: [512MB, 1GB, 2GB, 3GB]}
  nodes: {label: Nodes, slider: nodes.count, values: [1, 2, 3]}
challenge:
  goal: Get all four tasks running at once.
  checks:
    - {text: report holds its AM and four tasks, app: report, containers: 5}
next: {"Next: queues": lesson-queues, "YARN-2022: when an AM is killed": yarn-2022}
expect:
  - {app: report, containers: 4}
  - {solved: false}
  - {with: {nodes: 3}, solved: true}
  - {with: {am: 512MB}, solved: false}
