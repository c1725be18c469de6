// The collectors whose old generation is marked and swept, as points on the same axes. Each is a
// descriptor that gives the axes their defaults, so one option turns it into its neighbour.
#pragma once

#include "collectors/parts/compactor.h"
#include "collectors/parts/cycle.h"

typedef enum YoungKind { YOUNG_NONE, YOUNG_SEMISPACE } YoungKind;
typedef enum OldKind { OLD_MARK_SWEEP, OLD_EVACUATING } OldKind;
typedef enum Marking { MARKING_STOP, MARKING_INCREMENTAL, MARKING_CONCURRENT } Marking;
typedef enum Scavenging { SCAVENGING_SERIAL, SCAVENGING_PARALLEL } Scavenging;

extern const char *const young_kind_names[], *const old_kind_names[];
extern const char *const marking_names[], *const scavenging_names[];

typedef struct Composition {
    int young, old, marking, sweeping, scavenging, compact;
    const char *barrier;
    int64_t threads;
    size_t nursery, step, evacuate;
    bool prefault;
} Composition;

// clang-format off
#define AXIS(name, text, help, names) \
    {#name, OPTION_CHOICE, offsetof(Composition, name), text, help, .choices = names}

#define COMPOSITION_OPTIONS(young_is, old_is, marking_is, sweeping_is, scavenging_is, barrier_is, \
                            prefault_is) \
    AXIS(young, young_is, "The young generation", young_kind_names), \
    AXIS(old, old_is, "The old generation", old_kind_names), \
    AXIS(marking, marking_is, "In one pause, in steps, or beside the program", marking_names), \
    AXIS(sweeping, sweeping_is, "After marking, on demand, or beside the program", sweeping_names), \
    AXIS(scavenging, scavenging_is, "Whether the threads share a scavenge", scavenging_names), \
    {"barrier", OPTION_STRING, offsetof(Composition, barrier), barrier_is, \
     "object-logging, field-logging or card, and insertion or deletion, joined by +"}, \
    {"threads", OPTION_INT, offsetof(Composition, threads), "1", \
     "Threads in a pause or, if marking is concurrent, beside the program", 0, MAX_HELPERS}, \
    NURSERY_OPTION(Composition), \
    {"step", OPTION_SIZE, offsetof(Composition, step), "256K", \
     "Most work in one step, in bytes scanned", 16384, 1e12}, \
    AXIS(compact, "auto", "When old=evacuating empties sparse blocks", compact_when_names), \
    {"evacuate", OPTION_SIZE, offsetof(Composition, evacuate), "0", \
     "Most that one compaction moves; 0 is 4M, or a 16th of the heap if less", 0, 1e12}, \
    {"prefault", OPTION_BOOL, offsetof(Composition, prefault), prefault_is, \
     "Whether a thread takes page faults ahead of promotion"}
// clang-format on

// These fit the slots of a Collector with those options. Its state is a Spaces.
const char *composition_find_conflict(const void *settings);
void composition_adapt(Collector *collector, const void *settings);
void *composition_start(Vm *vm, const CollectorSetup *setup);

#define COMPOSED_PLUGIN(name, summary, options)                    \
    PLUGIN_COLLECTOR, name, summary, options, sizeof(Composition), \
        .find_conflict = composition_find_conflict

#define COMPOSED_COLLECTOR_DEFAULTS                       \
    .start = composition_start, .collect = cycle_collect, \
    .allocate = spaces_allocate_from_free_lists, SPACES_COLLECTOR_DEFAULTS
