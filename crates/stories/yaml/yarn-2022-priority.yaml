version: 1
title: Everything at priority 0
summary: If priority 0 marked an AM as precious, a job could shelter all its tasks there, at an honest job's expense.
ticket: YARN-2022
until: 45s
nodes:
  - {name: n, count: 2, memory: 8GB}
queues:
  a: {capacity: 50, user-limit-factor: 2, maximum-am-resource-percent: 0.5}
  b: {capacity: 50}
conf:
  yarn.resourcemanager.scheduler.monitor.enable: true
  yarn.resourcemanager.monitor.capacity.preemption.total_preemption_per_round: 1
  yarn.resourcemanager.monitor.capacity.preemption.natural_termination_factor: 1
apps:
  - {name: J1, queue: a, am: {memory: 2GB, node: n1}, tasks: [{held: {n1: 4}}]}
  - {name: J2, queue: a, am: {memory: 2GB, node: n2}, tasks: [{held: {n2: 4}, priority: 0}]}
  - {name: J3, queue: a, am: {memory: 2GB, node: n1}, tasks: [{held: {n2: 2}, priority: 0}]}
  - {name: J4, queue: b, at: 0.5s, am: {memory: 2GB}, tasks: [{count: 2}]}
variants:
  priority-zero: {label: Spare priority 0 (Sunil G's first patch), behaviour: {am-protection: priority-zero}}
  am-flag: {label: Spare the real AM, behaviour: {am-protection: am-flag}}
  quota: {label: Spare 3 GB of each job (Carlo Curino's quota), behaviour: {am-protection: quota, protected-quota: 3GB}}
notes:
  - id: abuse
    on: {event: app-submitted, app: J4}
    text: J2 and J3 have asked for their maps at priority 0, like an AM. Nothing stops them, as Carlo Curino warned. J1 used the usual 20.
  - id: victim
    on: {event: marked}
    variant: priority-zero
    text: Everything of J2 and J3 is protected, so the oldest job, J1, will lose all four of its maps.
  - id: victim
    on: {event: marked}
    variant: [base, am-flag]
    text: The ResourceManager knows which container is really the AM, so the trick gains nothing.
  - id: victim
    on: {event: marked}
    variant: quota
    text: Each job's most urgent 3 GB is protected, whatever it runs there. J3 keeps its AM and one map.
expect:
  - {app: J4, containers: 3}
  - {app: J1, preempted: 4, am_preempted: 0, variant: priority-zero}
  - {app: J3, preempted: 0, variant: priority-zero}
  - {app: J1, preempted: 0, variant: [base, am-flag, quota]}
  - {app: J2, preempted: 2, variant: [base, am-flag]}
  - {app: J3, preempted: 2, am_preempted: 0, variant: [base, am-flag]}
  - {app: J2, preempted: 3, variant: quota}
  - {app: J3, preempted: 1, variant: quota}
