title: Tail latency under open-loop load
benchmarks:
  - {script: shop-server, name: shop-large, size: 150, rates: [50000, 100000, 200000], seconds: 1}
vary:
  gc: [glide, concurrent, orinoco]
peers: {V8: node, Bun: bun}
invocations: 3
iterations: 4
warmup: 1
