// Marks, and then slides the live cells together, so they stay in the order of their birth and the
// program allocates from one free stretch. Large and pinned cells stay in place.
#include "collectors/parts/marker.h"
#include "collectors/parts/sliding_space.h"

typedef struct MarkCompact {
    Spaces spaces;
    SlidingSpace sliding;
    Marker *marker;
} MarkCompact;

typedef struct MarkCompactConfig {
    int64_t threads;
} MarkCompactConfig;

static const Option options[] = {
    {"threads", OPTION_INT, offsetof(MarkCompactConfig, threads), "1",
     "Threads that share the marking", 1, MAX_HELPERS + 1},
    {0},
};

static void *start(Vm *vm, const CollectorSetup *setup) {
    const MarkCompactConfig *config = setup->config;
    MarkCompact *heap = checked_calloc(1, sizeof(MarkCompact));
    spaces_initialize(&heap->spaces, vm, setup);
    sliding_space_initialize(&heap->sliding, &heap->spaces, setup->limit_bytes);
    heap->marker =
        marker_new(&heap->spaces, setup->is_predictable ? 0 : (uint32_t)config->threads - 1);
    marker_mark_last_words(heap->marker, heap->sliding.reserved_bytes);
    return heap;
}

ONLY_FREES static void stop(void *state) {
    marker_free(((MarkCompact *)state)->marker);
    spaces_stop(state);
}

static Cell *allocate(void *state, CellKind kind, size_t bytes, AllocationSite site) {
    MarkCompact *heap = state;
    return bytes <= MAX_COPIED_CELL_BYTES ? sliding_space_allocate(&heap->sliding, bytes)
                                          : spaces_allocate_by_bumping(state, kind, bytes, site);
}

static void collect(void *state, CollectionKind kind, CollectionResult *result) {
    MarkCompact *heap = state;
    Vm *vm = heap->spaces.vm;
    marker_reset(heap->marker);
    heap_visit_roots(vm, marker_trace(heap->marker));
    heap_end_phase(vm, "roots");
    marker_complete(heap->marker);
    heap_end_phase(vm, "mark");
    heap_finish_trace(vm, marker_trace(heap->marker));
    heap_end_phase(vm, "weak");
    spaces_take_census(&heap->spaces);
    result->moved_bytes = sliding_space_compact(&heap->sliding);
    result->live_bytes = spaces_used_bytes(&heap->spaces) + heap->sliding.charged_bytes;
    result->background_cpu_ns = marker_background_cpu_ns(heap->marker);
}

static void release_memory(void *state, size_t spare_bytes) {
    sliding_space_trim(&((MarkCompact *)state)->sliding, spare_bytes);
    spaces_release_memory(state, spare_bytes);
}

static uint32_t measure(void *state, SpaceUsage *usage) {
    uint32_t count = spaces_measure(state, usage);
    usage[0] = (SpaceUsage){"sliding", sliding_space_used_bytes(&((MarkCompact *)state)->sliding)};
    return count;
}

static CellPlace place_of(void *state, const Cell *cell) {
    return spaces_may_hold_cell(state, cell) ? spaces_place_of(state, cell)
                                             : (CellPlace){"sliding"};
}

static bool may_hold_cell(void *state, const void *address) {
    const SlidingSpace *sliding = &((MarkCompact *)state)->sliding;
    return (uintptr_t)address - (uintptr_t)sliding->start < sliding_space_used_bytes(sliding) ||
           spaces_may_hold_cell(state, address);
}

static const Collector mark_compact = {
    .plugin = {PLUGIN_COLLECTOR, "mark-compact",
               "Marking, then sliding compaction that keeps order", options,
               sizeof(MarkCompactConfig)},
    .fast_paths = {ALLOCATOR_BUMP},
    .start = start,
    .stop = stop,
    .allocate = allocate,
    .allocate_pinned = spaces_allocate_pinned,
    .collect = collect,
    .release_memory = release_memory,
    .measure = measure,
    .place_of = place_of,
    .may_hold_cell = may_hold_cell,
};
DYNO_PLUGIN(mark_compact)
