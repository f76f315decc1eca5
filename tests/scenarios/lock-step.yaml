version: 1
title: Lock step, from submission to the end of a run
nodes: [{name: n1, memory: 8GB}]
apps:
  - name: job
    tasks:
      - {name: maps, count: 2, duration: 5s}
      - {name: reduce, after: maps, duration: 3s}
expect:
  - {at: 0s, app: job, state: ACCEPTED}
  - {at: 1s, app: job, state: RUNNING, containers: 1}
  - {at: 3s, app: job, containers: 3}
  - {at: 8s, event: ask-sent, count: 1}
  - {app: job, state: FINISHED, started_ms: 1s, finished_ms: 12s}
  - {event: releasing, never: true}
  - {stopped: idle, time_ms: 12s}
