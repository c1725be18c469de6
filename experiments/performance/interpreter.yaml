title: Interpreters
benchmarks:
  - {suite: octane, path: ../../../suites/octane}
flags: [--tiers=interpreter]
peers: ["node --max-opt=0 --no-validate-asm", "BUN_JSC_useBaselineJIT=0 BUN_JSC_useDFGJIT=0 bun"]
invocations: 3
iterations: 2
