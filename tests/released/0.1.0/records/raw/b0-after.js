if (typeof Benchmark === "function") dynoLabDrive(Benchmark, {}, 2, 1);
