version: 1
title: Delayed release
summary: The ResourceManager decides to kill a container, but only its node can stop the process.
until: 10s
nodes: [{name: n1, memory: 8GB}]
conf:
  yarn.scheduler.capacity.maximum-am-resource-percent: 1
behaviour: {release-accounting: node-confirmed}
apps:
  - {name: old, am: unmanaged, tasks: [{held: 1, memory: 8GB, exit-delay: 4s}]}
  - {name: new, am: unmanaged, tasks: [{memory: 4GB}]}
events:
  - {at: 2.5s, kill-app: old}
notes:
  - {id: confirmed, on: {event: node-freed}, text: The node reports the exit. Only now is its room given away.}
guess:
  at: 2s
  question: old is killed at 0:02.5, and its process takes 4 s to exit. When does new get the room?
  options: [At once, At the next heartbeat, When the exit is reported]
  answer: When the exit is reported
  because: Until then the memory is really in use, and a second container would overfill the node.
controls:
  exit: {label: An exit takes, slider: apps.old.tasks.exit-delay, values: [1s, 2s, 3s, 4s, 6s], plot: {app: new, measure: waited}}
  free: {label: Free the room, choice: behaviour.release-accounting, values: [immediate, node-confirmed], labels: [At once, On the report]}
challenge:
  goal: Get new started by 0:05, without overfilling the node.
  checks:
    - {text: new has its container by 0:05, at: 5s, app: new, containers: 1}
    - {text: The node is never overcommitted, violation: node-overcommitted, never: true}
next: {"YARN-4148: freed on paper": yarn-4148, "Play in the sandbox": sandbox}
expect:
  - {at: 7s, event: allocated, app: new}
  - {solved: false}
  - {with: {exit: 2s}, solved: true}
  - {with: {free: immediate}, solved: false}
