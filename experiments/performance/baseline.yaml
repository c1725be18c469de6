title: Baseline compilers
benchmarks:
  - {suite: octane, path: ../../../suites/octane}
flags: ["--tiers=interpreter,baseline"]
peers: ["BUN_JSC_useDFGJIT=0 bun"]
invocations: 3
iterations: 4
