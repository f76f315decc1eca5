version: 1
title: Locality, blacklists and a node that joins late
until: 30s
nodes:
  - {name: n1, memory: 8GB, rack: r1}
  - {name: n2, memory: 8GB, rack: r2}
  - {name: n3, memory: 8GB, rack: r3}
conf: {yarn.scheduler.capacity.maximum-am-resource-percent: 1}
apps:
  - {name: pinned, am: unmanaged, tasks: [{count: 2, nodes: n3, strict: true}]}
  - {name: choosy, am: unmanaged, blacklist: [n1, r3], tasks: [{count: 2}]}
events:
  - {at: 10s, add-node: n3}
expect:
  - {at: 9s, app: pinned, containers: 0}
  - {event: allocated, app: pinned, node: n3, times: 2}
  - {event: allocated, app: choosy, node: n2, times: 2}
