title: Octane, with every tier
benchmarks:
  - {suite: octane, path: ../../../suites/octane}
peers: ["node --no-validate-asm", bun]
invocations: 3
iterations: 12
