version: 1
title: A reservation keeps its application from an empty node, without multi-node placement
until: 20s
starved-after: 4s
nodes: [{name: n, count: 2, memory: 8GB}]
conf:
  yarn.scheduler.capacity.maximum-am-resource-percent: 1
  yarn.scheduler.capacity.reservations-continue-look-all-nodes: false
apps:
  - {name: filler, am: unmanaged, tasks: [{memory: 4GB, held: {n1: 1}}, {memory: 4GB, held: {n2: 1}, duration: 2s}]}
  - {name: X, am: unmanaged, at: 0.5s, tasks: [{memory: 8GB}]}
variants:
  traded: {conf: {yarn.scheduler.capacity.reservations-continue-look-all-nodes: true}}
expect:
  - {event: reserved, app: X, node: n1}
  - {violation: starved-despite-room, app: X, cause: reservation-bars-other-nodes, variant: base}
  - {violation: starved-despite-room, never: true, variant: traded}
  - {event: allocated, app: X, node: n2, variant: traded}
