// The report's plots. Those for which there are no data are left out.
#pragma once

#include "experiments/lab/chart.h"
#include "experiments/lab/results.h"

// Over all the benchmarks.
Charts figures_of_means(Lab *lab, const Results *results);

// The first, time and pauses if there are any, matter most.
Charts figures_of_benchmark(Lab *lab, const Results *results, size_t benchmark);
