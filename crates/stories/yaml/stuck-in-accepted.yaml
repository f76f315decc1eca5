version: 1
title: Stuck in ACCEPTED
summary: Only one job runs on a nearly empty cluster, because ApplicationMasters may have just a tenth of it.
until: 30s
nodes:
  - {name: n, count: 3, memory: 8GB}
apps:
  - {name: import, count: 3, every: 5s, am: {memory: 2GB}, tasks: [{count: 2, memory: 1GB}]}
variants:
  default: {label: AMs get 10%}
  doubled: {label: AMs get 20%, conf: {yarn.scheduler.capacity.maximum-am-resource-percent: 0.2}}
  quarter: {label: AMs get 25%, conf: {yarn.scheduler.capacity.maximum-am-resource-percent: 0.25}}
notes:
  - id: limit
    on: {event: app-submitted, app: import-2}
    variant: [base, default]
    text: A tenth of 24 GB, rounded up, is 3 GB. One 2 GB AM runs, and a second would make 4. More nodes barely help.
  - id: limit
    on: {event: app-submitted, app: import-3}
    variant: doubled
    text: A fifth of 24 GB, rounded up, is 5 GB. That starts two AMs, and still not the third.
  - id: limit
    on: {event: app-submitted, app: import-3}
    variant: quarter
    text: A quarter of 24 GB is 6 GB, which is just enough for all three.
expect:
  - {app: import-1, state: RUNNING, containers: 3}
  - {app: import-2, state: ACCEPTED, waiting: queue-am-limit, variant: [base, default]}
  - {app: import-2, state: RUNNING, variant: [doubled, quarter]}
  - {app: import-3, state: ACCEPTED, waiting: queue-am-limit, variant: [base, default, doubled]}
  - {app: import-3, state: RUNNING, containers: 3, variant: quarter}
