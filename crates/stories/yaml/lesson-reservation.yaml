version: 1
title: Reservation
summary: Room comes free in small pieces, and small containers take them. How does a large one ever get its turn?
until: 10s
nodes: [{name: n, count: 2, memory: 8GB}]
conf:
  yarn.scheduler.capacity.maximum-am-resource-percent: 1
apps:
  - {name: filler, am: unmanaged, tasks: [{memory: 5GB, held: {n1: 1, n2: 1}, duration: 7s}]}
  - {name: big, am: unmanaged, tasks: [{memory: 4GB}]}
  - {name: small, at: 2.5s, am: unmanaged, tasks: [{memory: 2GB}]}
notes:
  - {id: reserved, on: {event: reserved}, text: "big does not fit, so it reserves the node. Nobody else is placed there."}
guess:
  at: 0s
  question: Each node has 3 GB free, and big needs 4 GB. What does big do?
  options: [It starts across both nodes, It reserves a node, It has a task of filler killed]
  answer: It reserves a node
  because: The room that comes free there is then big's. Until then it stays idle, which is the price.
controls:
  size: {label: big needs, slider: apps.big.tasks.memory, values: [2GB, 3GB, 3.5GB, 4GB, 5GB], plot: {app: big, measure: waited}}
  kill: {label: Kill filler now, button: {kill-app: filler}}
challenge:
  goal: Get big started by 0:04, and kill nobody.
  checks:
    - {text: big has its container by 0:04, at: 4s, app: big, containers: 1}
    - {text: filler is not killed, event: app-state, app: filler, state: KILLED, never: true}
next: {"Next: many nodes at once": lesson-multi-node, "YARN-9598: a reservation that blocks": yarn-9598}
expect:
  - {event: reserved, app: big, node: n1}
  - {event: allocated, app: big, from_reservation: true}
  - {solved: false}
  - {with: {size: 3GB}, solved: true}
  - {with: {kill: 0.5s}, solved: false}
