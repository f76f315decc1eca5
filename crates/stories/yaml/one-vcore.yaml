version: 1
title: Every container gets one vcore
summary: The default calculator counts only memory, so a request for four vcores is booked as one.
until: 15s
nodes:
  - {name: n1, memory: 16GB, vcores: 9}
apps:
  - {name: solver, tasks: [{count: 6, memory: 2GB, vcores: 4}]}
variants:
  memory-only: {label: DefaultResourceCalculator}
  dominant:
    label: DominantResourceCalculator
    conf:
      yarn.scheduler.capacity.resource-calculator: org.apache.hadoop.yarn.util.resource.DominantResourceCalculator
notes:
  - id: ask
    on: {event: ask-changed, app: solver, count: 6}
    variant: [base, memory-only]
    text: Each worker asks for 4 vcores, and the scheduler rewrites that to 1.
  - id: outcome
    at: 10s
    variant: [base, memory-only]
    text: Six workers that each mean to use 4 cores now share a node with 9.
  - id: outcome
    at: 8s
    variant: dominant
    text: Now vcores count. The AM and two workers take all 9, and 11 GB of memory stays idle.
expect:
  - {app: solver, containers: 7, used: {vcores: 7}, variant: [base, memory-only]}
  - {app: solver, containers: 3, used: {vcores: 9}, waiting: no-node-fits, variant: dominant}
