version: 1
title: A release at the user limit
summary: A job at its user limit hands one container back and asks for another. Must it wait for two heartbeats?
ticket: YARN-4148
until: 15s
nodes:
  - {name: n1, memory: 4GB}
  - {name: n2, memory: 4GB}
queues:
  default: {capacity: 100, user-limit-factor: 0.375}
conf:
  yarn.scheduler.capacity.maximum-am-resource-percent: 1
apps:
  - name: A
    am: unmanaged
    tasks:
      - {name: old, memory: 4GB, service: true, held: {n1: 1}, exit-delay: 2s}
      - {name: new, memory: 4GB, priority: 10, at: 5s}
events:
  - {at: 9.5s, flex: A, group: old, count: 0}
variants:
  after: {label: Wait for the node, behaviour: {release-accounting: node-confirmed}}
  wait-everywhere: {label: Wait everywhere, behaviour: {release-accounting: wait-everywhere}}
notes:
  - id: at-limit
    at: 8s
    text: This is Jason Lowe's example. n2 is empty, but A's one container has taken its user past the limit.
  - id: released
    on: {event: ended, cause: released}
    text: A releases its container on n1. One heartbeat will tell n1 to stop it, and a second will confirm that it has gone.
  - id: placed
    on: {event: allocated, app: A}
    variant: [base, after]
    text: The user is credited at once, so the next heartbeat of n2 serves A. Only n1 waits for the confirmation.
  - id: placed
    on: {event: allocated, app: A}
    variant: wait-everywhere
    text: The user stayed charged for both heartbeats, though n2 was free all along.
expect:
  - {at: 8s, app: A, waiting: user-limit}
  - {at: 9.5s, event: ended, cause: released}
  - {at: 10s, event: allocated, app: A, node: n2, variant: [base, after]}
  - {at: 12s, event: allocated, app: A, variant: wait-everywhere}
  - {violation: node-overcommitted, never: true}
