version: 1
title: A pool doubles with its backlog, and gives back what stays idle
until: 100s
nodes: [{name: n, count: 4, memory: 8GB}]
apps:
  - name: spark
    tasks:
      - pool:
          min: 1
          max: 8
          idle-timeout: 10s
          batches: [{tasks: 16, duration: 10s}, {after: 60s, tasks: 2, duration: 5s}]
variants:
  followed:
    apps:
      - name: spark
        tasks:
          - {after: executors, duration: 60s}
          - {name: executors, pool: {idle-timeout: 0s, batches: [{tasks: 1, duration: 5.5s}]}}
  session:
    apps:
      - name: spark
        tasks: [{pool: {min: 1, idle-timeout: 10s, session: true, batches: [{tasks: 4, duration: 5s}]}}]
expect:
  - {at: 7.5s, event: ask-sent, count: 1, variant: followed}
  - {at: 2s, app: spark, containers: 3, variant: base}
  - {at: 10s, app: spark, containers: 9, variant: base}
  - {at: 50s, app: spark, containers: 2}
  - {event: releasing, reason: idle, times: 7, variant: base}
  - {event: releasing, reason: surplus, never: true}
  - {app: spark, state: FINISHED, variant: base}
  - {app: spark, state: RUNNING, containers: 2, variant: session}
