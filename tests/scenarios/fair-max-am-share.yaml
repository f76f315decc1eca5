version: 1
title: maxAMShare admits an AM once another has finished
until: 900s
nodes: [{memory: 20480, vcores: 20}]
files:
  fair-scheduler.xml: |
    <allocations>
      <queue name="queue1"><maxAMShare>0.2</maxAMShare></queue>
      <queue name="other"/>
    </allocations>
apps:
  - {name: elsewhere, queue: other, at: 20s}
  - {name: first, queue: queue1, at: 30s, tasks: [{count: 1}]}
  - {name: second, queue: queue1, at: 40s}
  - {name: third, queue: queue1, at: 50s}
events:
  - {at: 200s, finish-app: first}
expect:
  - {at: 190s, queue: queue1, fair_share: {memory-mb: 10240}}
  - {at: 190s, app: first, used: {memory-mb: 2048}}
  - {at: 190s, app: second, used: {memory-mb: 1024}}
  - {at: 190s, app: third, state: ACCEPTED, containers: 0, waiting: queue-am-limit}
  - {app: third, used: {memory-mb: 1024}}
  - {app: elsewhere, used: {memory-mb: 1024}}
