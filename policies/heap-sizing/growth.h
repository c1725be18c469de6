// What the policies share that size the heap in proportion to what survives.
#pragma once

#include "dyno/heap_policy.h"

#define FIRST_NURSERY_BYTES MIB

typedef struct GrowthConfig {
    double factor;
    size_t minimum;
    double nursery_factor;
} GrowthConfig;

// For a configuration struct that begins with a GrowthConfig.
// clang-format off
#define LEAST_ROOM_OPTION(default_text) \
    {"minimum", OPTION_SIZE, offsetof(GrowthConfig, minimum), default_text, \
     "Least room that a full collection leaves the old generation to grow"}
#define NURSERY_FACTOR_OPTION \
    {"nursery-factor", OPTION_DOUBLE, offsetof(GrowthConfig, nursery_factor), "64", \
     "Size of the nursery, as a multiple of what survives a young collection", 1, 10000}
#define GROWTH_OPTIONS(minimum_text) \
    {"factor", OPTION_DOUBLE, offsetof(GrowthConfig, factor), "2", \
     "Size of the old generation, as a multiple of what is live", 1.1, 100}, \
    LEAST_ROOM_OPTION(minimum_text), NURSERY_FACTOR_OPTION
// clang-format on

typedef struct GrowthState {
    double typical_survivors; // In bytes: a peak that decays.
} GrowthState;

static inline size_t lasting_bytes(const OldGenerationFacts *facts) {
    return facts->live_bytes - facts->transient_bytes;
}

// What is live and `room` more, but no less than the options and flags ask for.
size_t size_with_room(const GrowthConfig *config, const OldGenerationFacts *facts, size_t room);

// These fit a HeapPolicy whose configuration and state begin with the structs above.
size_t grow_old_generation(const void *settings, void *state, const OldGenerationFacts *facts);
size_t grow_nursery(const void *settings, void *memory, const NurseryFacts *facts);
