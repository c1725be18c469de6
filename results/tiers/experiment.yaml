title: Each tier beside its peers
benchmarks: [binary-trees, cold-modules, column-table, expression-trees, graph-rewiring, log-formats,
             lru-cache, message-queue, promise-pipeline, search-server, shifting-types, shop-server,
             sparse-survivors, wave-grid, weak-annotations]
vary:
  max-opt: {Dyno optimizing: 2, Dyno baseline: 1, Dyno interpreter: 0}
peers:
  V8 TurboFan: node
  V8 Sparkplug: node --max-opt=1
  V8 Ignition: node --max-opt=0
  Bun FTL: bun
  Bun baseline: BUN_JSC_useDFGJIT=0 bun
  Bun LLInt: BUN_JSC_useBaselineJIT=0 BUN_JSC_useDFGJIT=0 bun
invocations: 3
iterations: 8
