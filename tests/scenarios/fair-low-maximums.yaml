version: 1
title: Fair shares stop at low maximums, where an AM may never start
until: 900s
nodes: [{memory: 8192, vcores: 8}]
files:
  fair-scheduler.xml: |
    <allocations>
      <queue name="queueA"><weight>0.75</weight><maxResources>1024 mb, 1 vcores</maxResources></queue>
      <queue name="queueB"><weight>0.25</weight><maxResources>3072 mb, 3 vcores</maxResources></queue>
    </allocations>
apps:
  - {name: first, queue: queueA, at: 20s, tasks: [{count: 1}]}
  - {name: second, queue: queueB, at: 20s, tasks: [{count: 3}]}
variants:
  no-am-limit:
    files:
      fair-scheduler.xml: |
        <allocations>
          <queueMaxAMShareDefault>-1</queueMaxAMShareDefault>
          <queue name="queueA"><weight>0.75</weight><maxResources>1024 mb, 1 vcores</maxResources></queue>
          <queue name="queueB"><weight>0.25</weight><maxResources>3072 mb, 3 vcores</maxResources></queue>
        </allocations>
expect:
  - {queue: queueA, fair_share: {memory-mb: 1024}}
  - {queue: queueB, fair_share: {memory-mb: 3072}}
  - {app: first, state: ACCEPTED, containers: 0, waiting: queue-am-limit, variant: base}
  - {app: first, used: {memory-mb: 1024}, variant: no-am-limit}
  - {app: second, used: {memory-mb: 3072}}
