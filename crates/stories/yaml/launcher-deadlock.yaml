version: 1
title: Launchers that wait for ever
summary: Two Oozie launchers fill the cluster, and then wait for child jobs that have nowhere to run.
until: 90s
nodes:
  - {name: n1, memory: 8GB}
queues:
  default: {capacity: 100, maximum-am-resource-percent: 1}
apps:
  - {name: launcher, count: 2, am: {memory: 2GB}, tasks: [{memory: 1GB}]}
  - {name: child, count: 2, launched-by: launcher, am: {memory: 2GB}, tasks: [{count: 2, memory: 1GB, duration: 10s}]}
variants:
  one-queue: {label: One queue}
  am-limit: {label: One queue with the default AM limit, queues: {default: {maximum-am-resource-percent: 0.1}}}
  own-queue:
    label: A capped queue for launchers
    queues:
      default: {capacity: 60}
      launchers: {capacity: 40, maximum-capacity: 40}
    apps: [{name: launcher, queue: launchers}]
notes:
  - id: child
    on: {event: child-submitted}
    text: A launcher holds 3 GB only to submit the real job and wait for it.
  - id: deadlock
    on: {event: violation, invariant: wedged}
    variant: [base, one-queue]
    text: Two launchers and one child's AM fill the node. No task can start, so none of them will ever finish.
  - id: deadlock
    on: {event: violation, invariant: wedged}
    variant: am-limit
    text: The first launcher's AM uses up the queue's AM share, so its own child is never started.
  - id: cure
    on: {event: app-activated, app: launcher-2}
    variant: own-queue
    text: The launchers' queue admits one at a time, which always leaves room for its child.
expect:
  - {violation: wedged, cause: launcher-deadlock, variant: [base, one-queue, am-limit]}
  - {app: child-1, state: RUNNING, containers: 1, waiting: no-node-fits, variant: [base, one-queue]}
  - {app: child-1, state: ACCEPTED, waiting: queue-am-limit, variant: am-limit}
  - {violation: wedged, never: true, variant: own-queue}
  - {app: launcher-2, state: FINISHED, variant: own-queue}
