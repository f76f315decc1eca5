version: 1
title: An idle node behind a label
summary: A labelled node serves only queues that have a share of the label, unless it is allowed to lend its room.
until: 20s
nodes:
  - {name: n1, memory: 4GB}
  - {name: big, memory: 8GB, label: highmem}
queues:
  etl: {capacity: 50, user-limit-factor: 2, accessible-node-labels: " "}
  ml: {capacity: 50, accessible-node-labels: highmem, accessible-node-labels.highmem.capacity: 100}
conf:
  yarn.scheduler.capacity.root.accessible-node-labels.highmem.capacity: 100
apps:
  - {name: model, queue: ml, label: highmem, tasks: [{memory: 2GB}]}
  - {name: load, queue: etl, at: 3s, tasks: [{count: 6}]}
  - {name: trespass, queue: etl, at: 12s, label: highmem}
variants:
  exclusive: {label: An exclusive label}
  shared: {label: A label that lends, labels: {highmem: {exclusive: false}}}
notes:
  - id: labelled
    on: {event: allocated, app: model}
    text: The ml queue has access to highmem and a share of it, so its job runs on the labelled node.
  - id: unlabelled
    at: 10s
    variant: [base, exclusive]
    text: n1 is full and load still wants three containers. The 5 GB free on big is not for it.
  - id: unlabelled
    on: {event: allocated, app: load, node: big}
    variant: shared
    text: A label that is not exclusive lends its idle room to requests that name no label.
  - id: rejected
    on: {event: app-rejected}
    text: Asking for the label does not help. A queue without access to it has its job rejected outright.
expect:
  - {app: model, containers: 2}
  - {app: load, containers: 4, waiting: no-node-fits, variant: [base, exclusive]}
  - {node: big, booked: {memory-mb: 3GB}, variant: [base, exclusive]}
  - {app: load, containers: 7, variant: shared}
  - {app: trespass, state: FAILED}
