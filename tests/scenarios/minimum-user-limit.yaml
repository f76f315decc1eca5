version: 1
title: Earlier users end above an equal share
until: 900s
nodes: [{memory: 102400, vcores: 100}]
queues: {default: {capacity: 100, minimum-user-limit-percent: 25}}
apps:
  - {name: first, user: u1, at: 20s, tasks: [{count: 200}]}
  - {name: second, user: u2, at: 20s, tasks: [{count: 200}]}
variants:
  three-users:
    apps: [{name: third, user: u3, at: 20s, tasks: [{count: 200}]}]
expect:
  - {app: first, containers: 51, variant: base}
  - {app: second, containers: 49, variant: base}
  - {app: first, containers: 35, variant: three-users}
  - {app: second, containers: 34, variant: three-users}
  - {app: third, containers: 31, variant: three-users}
