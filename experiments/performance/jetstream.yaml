# This leaves out what Octane has too, WSL for its length, and the largest bundles.
title: JetStream 3 and Are We Fast Yet
benchmarks:
  - suite: jetstream
    path: ../../../suites/jetstream
    only: [3d-cube-SP, 3d-raytrace-SP, acorn-wtb, ai-astar, Air, async-fs, babel-minify-wtb,
      babylon-wtb, Babylon, base64-SP, Basic, bigint-bigdenary, bigint-noble-bls12-381,
      bigint-noble-ed25519, bigint-noble-secp256k1, bigint-paillier, cdjs, chai-wtb, crypto-aes-SP,
      crypto-md5-SP, crypto-sha1-SP, date-format-tofte-SP, date-format-xparb-SP, doxbee-async,
      doxbee-promise, espree-wtb, esprima-next-wtb, first-inspector-code-load, FlightPlanner,
      gaussian-blur, hash-map, js-tokens, jsdom-d3-startup, json-parse-inspector,
      json-stringify-inspector, lazy-collections, lebab-wtb, ML, mobx-startup,
      multi-inspector-code-load, n-body-SP, OfflineAssembler, postcss-wtb, prettier-wtb,
      prismjs-startup-es5, prismjs-startup-es6, proxy-mobx, proxy-vue,
      raytrace-private-class-fields, raytrace-public-class-fields, regex-dna-SP,
      stanford-crypto-aes, stanford-crypto-pbkdf2, stanford-crypto-sha256, string-unpack-code-SP,
      sync-fs, tagcloud-SP, threejs, UniPoker, validatorjs, web-ssr]
  - {suite: awfy, path: ../../../suites/awfy}
peers: [node, bun]
invocations: 3
iterations: 8
