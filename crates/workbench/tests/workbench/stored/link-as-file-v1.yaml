# yarnscope link: v=1&at=12s&right=eJw9jU0KwjAQhfc5xRygDU1B0SzdCF7AhbgY0ikNNEnJT20pubupoptZvO-9b0Qr7zoOEAeCXi_iLORMPmhnJQiWbNSjhLYJzLqOgoTHZsg4v0o4XS_5yXCaPqlFQxJuFShXRmVS2Ixeo42Fby_dFbz9Jd-6reBnE8ddlzNTzvaluaK3PKiBujSS5wonVDqu3OCiTTI1mtpTcMkrqicqd3_a8ENmbxjySCw&rival-variant=wide
version: 1
until: 20s
nodes: [{memory: 8GB}]
apps: [{name: J, count: 2}]
variants: {wide: {nodes: [{name: n, memory: 16GB}]}}
