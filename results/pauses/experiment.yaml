title: Pauses of every collector and three peers, at two live sizes
benchmarks:
  - {script: shop-server, name: shop-small, size: 15}
  - {script: shop-server, name: shop-large, size: 150}
  - {script: search-server, name: search-small, size: 4}
  - {script: search-server, name: search-large, size: 40}
vary:
  gc: [glide, orinoco, scavenger, semispace, mark-sweep, mark-compact, incremental, concurrent, immix,
       refcount, nogc]
peers: {V8: node, Bun: bun, SpiderMonkey: js102}
invocations: 5
iterations: 10
warmup: 2
