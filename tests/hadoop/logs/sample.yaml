# The night of the playground's sample log. Its settings are those of sample.xml and sample-site.xml.
version: 1
seed: 3
nodes: [{name: worker, count: 4, memory: 16GB, vcores: 16}]
queues:
  etl: {capacity: 60}
  adhoc: {capacity: 40, user-limit-factor: 3}
conf:
  yarn.scheduler.capacity.maximum-am-resource-percent: 0.1
  yarn.resourcemanager.scheduler.monitor.enable: true
apps:
  - {name: backfill, at: 2s, user: ana, queue: adhoc, am: {memory: 2GB}, tasks: [{count: 30, memory: 2GB, duration: 150s}]}
  - {name: orders, at: 30s, user: ben, queue: etl, am: {memory: 2GB}, tasks: [{count: 8, memory: 4GB, duration: 60s}]}
  - {name: payments, at: 45s, user: cho, queue: etl, am: {memory: 2GB}, tasks: [{count: 6, memory: 2GB, duration: 80s}]}
  - {name: invoices, at: 50s, user: dev, queue: etl, am: {memory: 2GB}, tasks: [{count: 4, memory: 2GB, duration: 30s}]}
  - {name: report, at: 55s, user: eli, queue: etl, am: {memory: 2GB}, tasks: [{count: 4, memory: 2GB, duration: 20s}]}
  - {name: query, at: 200s, user: ana, queue: adhoc, tasks: [{count: 6, memory: 1GB, duration: 15s}]}
events:
  - {at: 215s, lose-node: worker3, at-once: true}
