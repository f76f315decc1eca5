version: 1
title: Idle capacity that one user cannot have
summary: A queue may grow to the whole cluster, yet a lone user stops just past its guarantee.
until: 20s
nodes:
  - {name: n, count: 4, memory: 8GB}
queues:
  research: {capacity: 25, maximum-capacity: 100}
  production: {capacity: 75}
apps:
  - {name: training, queue: research, user: ana, am: {memory: 2GB}, tasks: [{count: 12, memory: 2GB}]}
variants:
  default: {label: One user}
  second-user:
    label: A second user joins
    apps: [{name: tuning, queue: research, user: raj, at: 6s, tasks: [{count: 4, memory: 2GB}]}]
  raised: {label: user-limit-factor 4, queues: {research: {user-limit-factor: 4}}}
notes:
  - id: limit
    on: {event: allocated, app: training}
    nth: 5
    variant: [base, default, second-user]
    text: One user may have the guarantee times user-limit-factor, here 8 GB, plus the container that crosses that line.
  - id: second-user
    on: {event: allocated, app: tuning}
    variant: second-user
    text: The queue does grow for another user, so maximum-capacity was never the limit.
  - id: raised
    on: {event: allocated, app: training}
    nth: 6
    variant: raised
    text: With a factor of 4, one user may take four times the guarantee, which is the whole cluster.
expect:
  - {app: training, used: {memory-mb: 10GB}, waiting: user-limit, variant: [base, default, second-user]}
  - {queue: research, used: {memory-mb: 19GB}, variant: second-user}
  - {app: training, containers: 13, waiting: null, variant: raised}
