// A heap policy that makes each full pause sleep and then work, and prints what the kernel's clocks
// say of that. It leaves all collecting to the program.
#include "dyno/heap_policy.h"

#include <stdio.h>
#include <time.h>

typedef struct WitnessConfig {
    int64_t sleep_ms;
} WitnessConfig;

static const Option options[] = {
    {"sleep", OPTION_INT, offsetof(WitnessConfig, sleep_ms), "1", "Milliseconds in each pause"},
    {0},
};

static double read_ms(clockid_t clock) {
    struct timespec time;
    clock_gettime(clock, &time);
    return (double)time.tv_sec * 1e3 + (double)time.tv_nsec / 1e6;
}

static size_t size_old_generation(const void *config, void *state,
                                  const OldGenerationFacts *facts) {
    if (!facts->live_bytes)
        return facts->limit_bytes;
    // The CPU clock is read outside the other, so that all work within `wall` is in `cpu`.
    double cpu_start = read_ms(CLOCK_THREAD_CPUTIME_ID), start = read_ms(CLOCK_MONOTONIC);
    nanosleep(&(struct timespec){0, ((const WitnessConfig *)config)->sleep_ms * 1000000}, NULL);
    while (read_ms(CLOCK_THREAD_CPUTIME_ID) < cpu_start + 1) {
    }
    double wall = read_ms(CLOCK_MONOTONIC) - start;
    double cpu = read_ms(CLOCK_THREAD_CPUTIME_ID) - cpu_start;
    printf("policy: [%.6f, %.6f]\n", wall, cpu);
    return facts->limit_bytes;
}

static size_t size_nursery(const void *config, void *state, const NurseryFacts *facts) {
    return facts->maximum_bytes;
}

static const HeapPolicy witness = {
    .plugin = {PLUGIN_HEAP_POLICY, "witness", "Lengthens each pause", options,
               sizeof(WitnessConfig)},
    .size_old_generation = size_old_generation,
    .size_nursery = size_nursery,
};
DYNO_PLUGIN(witness)
