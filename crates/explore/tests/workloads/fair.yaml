version: 1
title: An ordinary busy cluster, under the FairScheduler
until: 3m
nodes:
  - {name: a, count: 3, memory: 8GB, rack: r1}
  - {name: b, count: 2, memory: 12GB, vcores: 12, rack: r2}
files:
  fair-scheduler.xml: |
    <allocations>
      <defaultFairSharePreemptionTimeout>10</defaultFairSharePreemptionTimeout>
      <queue name="etl"><weight>5</weight></queue>
      <queue name="adhoc"><weight>3</weight></queue>
      <queue name="services"><weight>2</weight></queue>
    </allocations>
conf:
  yarn.scheduler.fair.preemption: true
apps:
  - {name: load, count: 3, every: 20s, queue: etl, user: etl, am: {memory: 2GB}, tasks: [{count: 8, memory: 2GB, duration: 25s}]}
  - {name: train, at: 15s, queue: etl, user: ml, tasks: [{count: 2, memory: 6GB, duration: 40s}]}
  - {name: query, count: 4, at: 5s, queue: adhoc, user: ana, am: {memory: 2GB}, tasks: [{count: 6, duration: 25s}]}
  - {name: store, queue: services, user: ops, tasks: [{count: 3, memory: 2GB, service: true}]}
variants:
  today: {}
  yarn-4148: {behaviour: {release-accounting: immediate}}
  yarn-5197: {behaviour: {lost-completion: leak}}
  yarn-1408: {behaviour: {killed-before-acquired: deliver-dead}}
  slider-828: {apps: [{name: store, ask-table: never-remove}]}
