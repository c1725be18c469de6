// As `proportional`, but the nursery is no larger than can be collected in a given time. The time
// is predicted from the measured cost of copying a byte and the share of the nursery that survives.
// Such a nursery promotes much, so the old generation gets more room while it is costly to collect.
#include "policies/heap-sizing/growth.h"

typedef struct PauseTargetConfig {
    GrowthConfig growth;
    double pause_ms, worst_ms, overhead;
    size_t most_room;
} PauseTargetConfig;

typedef struct PauseTargetState {
    GrowthState growth;
    double ns_per_byte;
    double survival; // A peak that decays.
} PauseTargetState;

#define MOST_ROOM_PER_LIVE_BYTE 3
#define FIRST_NS_PER_BYTE 1.0
#define SURVIVAL_DECAY 0.95
#define SAMPLE_WEIGHT 0.1
// With fewer survivors, the roots take most of the time.
#define LEAST_SAMPLE_BYTES (64 * KIB)

static const Option options[] = {
    GROWTH_OPTIONS("32M"),
    {"pause", OPTION_DOUBLE, offsetof(PauseTargetConfig, pause_ms), "0.5",
     "Milliseconds for a young collection, if as much survives as lately", 0.01, 10000},
    {"worst", OPTION_DOUBLE, offsetof(PauseTargetConfig, worst_ms), "2",
     "Milliseconds for a young collection, if everything survives", 0.01, 10000},
    {"overhead", OPTION_DOUBLE, offsetof(PauseTargetConfig, overhead), "0.1",
     "Time for collecting the old generation, over the program's, above which it grows", 0.001,
     1000},
    {"most-room", OPTION_SIZE, offsetof(PauseTargetConfig, most_room), "256M",
     "Most room that it is given for that reason"},
    {0},
};

static size_t size_old_generation(const void *settings, void *state,
                                  const OldGenerationFacts *facts) {
    const PauseTargetConfig *config = settings;
    if (facts->is_fixed_heap)
        return facts->limit_bytes;
    double growth_rate = (double)facts->grown_bytes / (double)MAX(facts->mutator_ns, 1);
    double room =
        MIN(growth_rate * (double)facts->collection_ns / config->overhead,
            (double)MIN(lasting_bytes(facts) * MOST_ROOM_PER_LIVE_BYTE, config->most_room));
    return MAX(grow_old_generation(settings, state, facts),
               size_with_room(&config->growth, facts, (size_t)room));
}

static void learn(PauseTargetState *state, const NurseryFacts *facts) {
    double survived = (double)facts->survived_bytes;
    state->survival =
        MAX(state->survival * SURVIVAL_DECAY, survived / (double)facts->capacity_bytes);
    if (facts->survived_bytes < LEAST_SAMPLE_BYTES)
        return;
    // A pause in which the thread was descheduled must not count in full.
    double sample = MIN((double)facts->collection_ns / survived, 2 * state->ns_per_byte);
    state->ns_per_byte += SAMPLE_WEIGHT * (sample - state->ns_per_byte);
}

static size_t size_nursery(const void *settings, void *memory, const NurseryFacts *facts) {
    const PauseTargetConfig *config = settings;
    PauseTargetState *state = memory;
    if (facts->capacity_bytes)
        learn(state, facts);
    else
        state->ns_per_byte = FIRST_NS_PER_BYTE;
    double allowed_ms = config->worst_ms;
    if (state->survival * allowed_ms > config->pause_ms)
        allowed_ms = config->pause_ms / state->survival;
    size_t wanted = grow_nursery(settings, memory, facts);
    return MIN(wanted, (size_t)(allowed_ms * 1e6 / state->ns_per_byte));
}

static const HeapPolicy pause_target = {
    .plugin = {PLUGIN_HEAP_POLICY, "pause-target",
               "Sizes the nursery by the predicted time to copy its survivors", options,
               sizeof(PauseTargetConfig)},
    .state_size = sizeof(PauseTargetState),
    .size_old_generation = size_old_generation,
    .size_nursery = size_nursery,
};
DYNO_PLUGIN(pause_target)
