title: Made by Dyno 0.1.0
benchmarks: [server.js, {script: whole.js, name: whole}]
vary:
  gc: [scavenger, semispace]
flags: --heap=8M
peers: {V8: node}
counters: ["perf::PAGE-FAULTS"]
invocations: 2
iterations: 4
