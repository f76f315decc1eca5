version: 1
generate: {nodes: 4, queues: 12, apps: 12, tasks: 300, over: 4m, load: [30, 90], seed: 42}
