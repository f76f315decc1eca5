version: 1
title: Stored by the first release
until: 2m
seed: 0
labels: {shared: {exclusive: false}}
nodes:
  - {name: n, count: 2, memory: 8GB, vcores: 8}
  - {name: big, memory: 16 GiB, rack: r2, label: shared, resources: {yarn.io/gpu: 2}}
files:
  yarn-site.xml: |
    <configuration>
      <property><name>yarn.scheduler.minimum-allocation-mb</name><value>512</value></property>
    </configuration>
queues:
  etl: {capacity: 50, user-limit-factor: 2}
  adhoc: {capacity: 50, queues: {bi: {capacity: 100}}}
conf:
  yarn.scheduler.capacity.resource-calculator: org.apache.hadoop.yarn.util.resource.DominantResourceCalculator
  yarn.scheduler.capacity.maximum-am-resource-percent: 0.5
behaviour: {am-protection: none}
apps:
  - name: batch
    queue: etl
    user: ann
    am: {memory: 1536}
    tasks:
      - {name: map, count: 2, memory: 1g, duration: 10.5s}
      - {name: reduce, after: map, memory: 512MB, priority: 10, duration: 5}
  - {name: query, count: 2, every: 5s, at: 1s, queue: bi, user: bob, tasks: [{count: 2, memory: 512}]}
events:
  - {at: 30s, set: {yarn.scheduler.capacity.root.etl.user-limit-factor: 1}}
  - {at: 40s, add-node: {name: late, memory: 4GB}}
  - {at: 45s, pause-am: query-2, for: 10s}
  - {at: 50s, lose-node: late, at-once: true}
  - {at: 1m, kill-app: query-1}
variants:
  calm: {label: No events, events: []}
notes:
  - {id: kill, at: 1m, text: The first query is killed.}
expect:
  - {at: 70s, app: query-2, state: RUNNING, used: {memory-mb: 2GB}}
