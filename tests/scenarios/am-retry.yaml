version: 1
title: A new attempt keeps the finished tasks, until the attempts run out
until: 60s
nodes: [{name: n1, memory: 8GB}]
apps:
  - {name: job, tasks: [{count: 2, duration: 3s}, {duration: 30s}]}
events:
  - {at: 10s, fail-container: job, am: true}
variants:
  twice:
    events:
      - {at: 10s, fail-container: job, am: true}
      - {at: 20s, fail-container: job, am: true}
  refused:
    events: []
    apps: [{name: job, tasks: [{memory: 64GB}]}]
expect:
  - {event: task-finished, times: 3, variant: base}
  - {app: job, state: FINISHED, variant: base}
  - {app: job, state: FAILED, finished_ms: 20s, variant: twice}
  - {event: attempt-failed, times: 2, variant: [twice, refused]}
