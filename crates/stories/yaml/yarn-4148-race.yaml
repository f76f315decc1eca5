version: 1
title: Launched between two heartbeats
summary: Hadoop 3.4 still frees a node at once if it has not yet seen the killed container running.
ticket: YARN-4148
until: 18s
nodes:
  - {name: n1, memory: 8GB, vcores: 8, resources: {yarn.io/gpu: 6}}
conf:
  yarn.scheduler.capacity.resource-calculator: org.apache.hadoop.yarn.util.resource.DominantResourceCalculator
  yarn.scheduler.capacity.maximum-am-resource-percent: 1
apps:
  - {name: A, am: unmanaged, at: 9s, tasks: [{resources: {yarn.io/gpu: 6}, launch-delay: 300ms, exit-delay: 3s}]}
  - {name: B, am: unmanaged, at: 10.2s, tasks: [{resources: {yarn.io/gpu: 3}}]}
events:
  - {at: 10.5s, kill-app: A}
variants:
  today: {label: Free at once}
  revoke-token: {label: Revoke the token, behaviour: {unseen-container-release: revoke-token}}
  never-launched:
    label: Revoke the token before the launch
    behaviour: {unseen-container-release: revoke-token}
    apps: [{name: A, tasks: [{resources: {yarn.io/gpu: 6}, launch-delay: 1500ms}]}]
notes:
  - id: launch
    on: {event: launched, app: A}
    variant: [base, today, revoke-token]
    text: A's task starts between two heartbeats, so the ResourceManager does not know that it runs.
  - id: overcommit
    on: {event: violation, invariant: node-overcommitted}
    variant: [base, today]
    text: The node was freed when A was killed, so nine of six GPUs are promised again. The fix missed this case.
  - id: revoked
    on: {event: token-revoked}
    variant: [revoke-token, never-launched]
    text: As Jason Lowe suggested, the node learns that A's token is void. It stays charged until it can say whether the container started.
  - id: refused
    on: {event: launch-failed, app: A}
    variant: never-launched
    text: The late launch is refused, so the next heartbeat can safely give the GPUs to B.
expect:
  - {at: 11s, violation: node-overcommitted, cause: acquired-never-seen-running, variant: [base, today]}
  - {at: 11s, event: launch-failed, app: B, variant: [base, today]}
  - {violation: node-overcommitted, never: true, variant: [revoke-token, never-launched]}
  - {at: 14s, event: allocated, app: B, variant: revoke-token}
  - {event: launch-failed, app: A, cause: token-revoked, variant: never-launched}
  - {at: 12s, event: allocated, app: B, variant: never-launched}
