// A region space with large and pinned cells, and the parts of the contract that follow from it.
//
// With a nursery, new cells are born in the holes between old ones. A cell is old once it has its
// bit in the pool's `live`, which the first collection that it survives gives it.
#pragma once

#include "collectors/parts/reference_counts.h"
#include "collectors/parts/region_space.h"
#include "collectors/parts/spaces.h"

typedef enum Defragment { DEFRAGMENT_AUTO, DEFRAGMENT_ALWAYS, DEFRAGMENT_OFF } Defragment;
typedef enum Logging { LOGGING_OBJECTS, LOGGING_FIELDS } Logging;

extern const char *const defragment_names[], *const logging_names[];

typedef struct RegionConfig {
    int defragment;
    double headroom;
    int barrier;
    double copy_share;
    size_t nursery;
} RegionConfig;

// For a configuration struct that begins with a RegionConfig.
// clang-format off
#define REGION_OPTIONS \
    {"defragment", OPTION_CHOICE, offsetof(RegionConfig, defragment), "auto", \
     "When a full trace moves cells out of sparse blocks", .choices = defragment_names}, \
    {"headroom", OPTION_DOUBLE, offsetof(RegionConfig, headroom), "0.025", \
     "Share of the blocks that is held back for those cells", 0.001, 1}, \
    {"barrier", OPTION_CHOICE, offsetof(RegionConfig, barrier), "object-logging", \
     "What the first store since a young collection logs", .choices = logging_names}, \
    {"copy-share", OPTION_DOUBLE, offsetof(RegionConfig, copy_share), "0.25", \
     "Share of the nursery whose survivors are copied; the rest stay in place", 0, 1}, \
    NURSERY_OPTION(RegionConfig)
// clang-format on

typedef struct RegionHeap {
    Spaces spaces;
    RegionSpace regions;
    const RegionConfig *config;
    bool is_stressed;
    size_t nursery_bytes; // Zero without a nursery.
    size_t young_large_bytes, last_survivor_bytes;
    WorkStack logged_fields;

    ReferenceCounts counts;
    CellStack decrements; // For the next collection.
} RegionHeap;

RegionHeap *region_heap_new(Vm *vm, const CollectorSetup *setup, bool counts_references);

// These fit the slots of a Collector whose state is a RegionHeap.
void region_heap_stop(void *state);
Cell *region_heap_allocate(void *state, CellKind kind, size_t bytes, AllocationSite site);
Cell *region_heap_allocate_pinned(void *state, CellKind kind, size_t bytes);
void region_heap_collect(void *state, CollectionKind kind, CollectionResult *result);
uint32_t region_heap_measure(void *state, SpaceUsage *usage);
CellPlace region_heap_place_of(void *state, const Cell *cell);
bool region_heap_may_hold_cell(void *state, const void *address);
// And this, if it has a nursery.
void region_heap_log_fields(void *state, Cell *cell, Value *slots, const Value *values,
                            size_t count);
// For `adapt`: fills in the rest of what a nursery needs.
void region_heap_add_nursery(Collector *collector, const RegionConfig *config);

#define REGION_COLLECTOR_DEFAULTS                                                            \
    .stop = region_heap_stop, .allocate = region_heap_allocate,                              \
    .allocate_pinned = region_heap_allocate_pinned, .release_memory = spaces_release_memory, \
    .measure = region_heap_measure, .place_of = region_heap_place_of,                        \
    .may_hold_cell = region_heap_may_hold_cell
