version: 1
title: A run in which nothing more can happen ends by itself
nodes: [{name: n1, memory: 4GB}]
apps:
  - {name: service, tasks: [{count: 5}]}
variants:
  a-year: {until: 8760h}
  restless:
    apps: [{name: service, am: {heartbeat: 5m}, tasks: [{service: true, duration: 10h}]}]
    conf: {yarn.resourcemanager.nodemanagers.heartbeat-interval-ms: 60000}
  small-budget: {budget: 10}
expect:
  - {stopped: idle, variant: base}
  - {stopped: until, time_ms: 8760h, variant: a-year}
  - {app: service, containers: 4, waiting: no-node-fits, variant: [base, a-year]}
  - {stopped: limit, time_ms: 24h, variant: restless}
  - {stopped: limit, variant: small-budget}
  - {violation: wedged, never: true}
