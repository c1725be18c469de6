// Deferred, coalescing reference counting over Immix's lines and blocks.
//
// Stores change no count. The first store into an old cell logs it, and queues a decrement for all
// that it referred to; the next young collection increments what it refers to then. New cells have
// no barrier, and die at no cost unless an increment reaches them. A full collection is the backup
// trace: it frees cycles, pinned and weakly held cells, and counts anew.
#include "collectors/parts/region_heap.h"
#include "collectors/parts/relocation.h"

typedef struct RefcountConfig {
    RegionConfig regions;
    bool cycles;
} RefcountConfig;

typedef struct Snapshot {
    Visitor visitor;
    RegionHeap *heap;
} Snapshot;

static const Option options[] = {
    {"cycles", OPTION_BOOL, offsetof(RefcountConfig, cycles), "on",
     "Back the counts up with a trace; without it, what they cannot free leaks"},
    REGION_OPTIONS,
    {0},
};

static const char *find_conflict(const void *settings) {
    const RefcountConfig *config = settings;
    return !config->cycles && config->regions.defragment == DEFRAGMENT_ALWAYS
               ? "defragment=always needs cycles=on: only the backup trace can move old cells"
               : NULL;
}

static void *start(Vm *vm, const CollectorSetup *setup) {
    return region_heap_new(vm, setup, true);
}

static void collect(void *state, CollectionKind kind, CollectionResult *result) {
    const RefcountConfig *config = (const RefcountConfig *)((RegionHeap *)state)->config;
    region_heap_collect(state, config->cycles ? kind : COLLECTION_YOUNG, result);
}

// One store over a huge array can queue more than the heap has room for. A decrement that is
// dropped leaves its cell to the backup trace.
static NOINLINE bool grow_decrements(RegionHeap *heap) {
    Vm *vm = heap->spaces.vm;
    size_t bytes = VECTOR_BYTES(&heap->decrements);
    if (heap_list_is_large(vm, bytes) && bytes > heap_free_bytes(vm) &&
        ((const RefcountConfig *)heap->config)->cycles) {
        heap_nursery_is_full(vm);
        return false;
    }
    HEAP_LOG_GROW(vm, &heap->decrements);
    heap_charge(vm, GENERATION_OLD, 0);
    return true;
}

static ALWAYS_INLINE void queue_decrements(void *state, Value *first, Value *end) {
    RegionHeap *heap = state;
    CellStack *queue = &heap->decrements;
    for (Value *slot = first; slot < end; slot++) {
        if (!is_cell(*slot) || is_pinned(as_cell(*slot)))
            continue;
        if (UNLIKELY(queue->count == queue->capacity) && !grow_decrements(heap))
            return;
        queue->items[queue->count++] = as_cell(*slot);
    }
}

static void queue_decrement(Visitor *snapshot, Value *slot) {
    queue_decrements(((Snapshot *)snapshot)->heap, slot, slot + 1);
}

static Value *chunk_end(const Value *slot) {
    return (Value *)align_up((uintptr_t)slot + 1, CHUNK_BYTES);
}

// Of a large cell, some chunks may be logged already.
static void queue_unlogged_decrements(void *state, Value *first, Value *end) {
    const RememberedSet *log = &((RegionHeap *)state)->spaces.remembered;
    for (Value *stop; first < end; first = stop) {
        stop = MIN(chunk_end(first), end);
        if (!chunk_is_remembered(log, first))
            queue_decrements(state, first, stop);
    }
}

static void log_cell(RegionHeap *heap, Cell *cell) {
    const CellLayout *layout = &cell_layouts[cell->kind];
    Snapshot snapshot = {{queue_decrement, visitor_skip_narrow}, heap};
    size_t bytes = cell_size(cell);
    bool has_chunks = bytes > MAX_SMALL_CELL_BYTES && layout->tail;
    cell_visit_all_slots(cell, has_chunks ? layout->tail : bytes, queue_decrements, heap,
                         &snapshot.visitor);
    if (has_chunks)
        queue_unlogged_decrements(heap, cell_slot_at(cell, layout->tail),
                                  cell_slot_at(cell, bytes));
    remember_cell(&heap->spaces.remembered, cell);
}

static void barrier(void *state, Cell *cell, Value *slots, const Value *values, size_t count) {
    RememberedSet *log = &((RegionHeap *)state)->spaces.remembered;
    if (!(cell->collector_bits & UNLOGGED))
        return;
    if (remembered_set_wants_whole(log, cell, slots, count)) {
        log_cell(state, cell);
        return;
    }
    for (Value *slot = slots; slot < slots + count; slot = chunk_end(slot)) {
        if (chunk_is_remembered(log, slot))
            continue;
        remember_chunk(log, cell, slot);
        queue_decrements(state, stretch_start(VECTOR_LAST(&log->chunks)),
                         stretch_end(VECTOR_LAST(&log->chunks)));
    }
}

// No count depends on a narrow slot. Logging only saves coming here again.
static void barrier_narrow(void *state, Cell *cell, Narrow old_reference, Narrow new_reference) {
    if (cell->collector_bits & UNLOGGED && cell_size(cell) <= MAX_FAST_CELL_BYTES)
        log_cell(state, cell);
}

static void log_fields(void *state, Cell *cell, Value *slots, const Value *values, size_t count) {
    queue_decrements(state, slots, slots + count);
    region_heap_log_fields(state, cell, slots, values, count);
}

// Whatever is stored, the value that it replaces may be a reference. So no store goes without.
static void adapt(Collector *collector, const void *config) {
    region_heap_add_nursery(collector, config);
}

static const Collector refcount = {
    .plugin = {PLUGIN_COLLECTOR, "refcount", "Deferred, coalescing reference counting", options,
               sizeof(RefcountConfig), .find_conflict = find_conflict},
    .fast_paths = {ALLOCATOR_BUMP, .barrier_count = 1,
                   .barriers = {{BARRIER_OBJECT_LOGGING, UNLOGGED}}},
    .start = start,
    .collect = collect,
    .barrier = barrier,
    .barrier_narrow = barrier_narrow,
    .log_fields = log_fields,
    .adapt = adapt,
    REGION_COLLECTOR_DEFAULTS,
};
DYNO_PLUGIN(refcount)
