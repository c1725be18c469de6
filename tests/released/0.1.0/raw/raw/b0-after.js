if (typeof Benchmark === "function") dynoLabDrive(Benchmark, {}, 4, 2);
