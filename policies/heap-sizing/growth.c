#include "policies/heap-sizing/growth.h"

#define SURVIVOR_DECAY 0.9

size_t size_with_room(const GrowthConfig *config, const OldGenerationFacts *facts, size_t room) {
    if (!facts->held_bytes && facts->initial_bytes)
        return facts->initial_bytes;
    room = MAX(room, MIN(config->minimum, facts->limit_bytes));
    return MAX(facts->live_bytes + room, facts->initial_bytes);
}

size_t grow_old_generation(const void *settings, void *state, const OldGenerationFacts *facts) {
    const GrowthConfig *config = settings;
    return size_with_room(config, facts,
                          (size_t)((double)lasting_bytes(facts) * (config->factor - 1)));
}

// Doubles at once and halves late, since each change costs page faults.
size_t grow_nursery(const void *settings, void *memory, const NurseryFacts *facts) {
    const GrowthConfig *config = settings;
    GrowthState *state = memory;
    state->typical_survivors =
        MAX(state->typical_survivors * SURVIVOR_DECAY, (double)facts->survived_bytes);
    double capacity = (double)facts->capacity_bytes;
    size_t bytes = facts->capacity_bytes;
    if ((double)facts->survived_bytes * config->nursery_factor > capacity)
        bytes *= 2;
    else if (state->typical_survivors * config->nursery_factor < capacity / 4)
        bytes /= 2;
    return MAX(bytes, FIRST_NURSERY_BYTES);
}
