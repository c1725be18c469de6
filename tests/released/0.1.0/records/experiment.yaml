{
  "benchmarks": [
    "server.js"
  ],
  "flags": [],
  "vary": {},
  "peers": [],
  "iterations": "2"
}
