// One loop, compiled for young and full traces, each with and without counting.
//
// A count is the number of slots that referred to the cell at the last collection: roots, and weak
// slots too. So a young trace that counts is reference counting's pass of increments. It starts
// from the roots and the logged slots, and scans a new cell when that gets its first reference.
#include "collectors/parts/region_tracer.h"

#include "collectors/parts/relocation.h"

#define PREFETCH_DISTANCE 8
#define SCANNED_CHUNK_BYTES KIB

typedef enum Mode { YOUNG = 0, FULL = 1, COUNTING = 2 } Mode;

typedef struct RegionTracer {
    Trace trace;       // Its visitor is for roots and ephemerons.
    Visitor irregular; // For the slots that only a layout's function knows.
    RegionHeap *heap;
    uintptr_t base;
    size_t pool_bytes;
    uint64_t *marks; // A young trace marks in the pool's `live`.
    CellStack cells;
    WorkStack stretches;    // Of large cells.
    WorkStack overflow;     // What `cells` had no room for.
    CellStack weak_holders; // Their weak slots are counted once they have been cleared.
    size_t copy_bytes, moved_bytes, scanned_bytes;
} RegionTracer;

static ALWAYS_INLINE bool is_in_pool(const RegionTracer *tracer, Value value) {
    return value.bits - tracer->base < tracer->pool_bytes;
}

static ALWAYS_INLINE size_t index_of(const RegionTracer *tracer, const Cell *cell) {
    return ((uintptr_t)cell - tracer->base) / 8;
}

static NOINLINE void make_room(RegionTracer *tracer, CellStack *cells) {
    Vm *vm = tracer->heap->spaces.vm;
    if (!heap_list_is_large(vm, 2 * VECTOR_BYTES(cells)))
        return HEAP_LIST_GROW(vm, cells);
    while (cells->count)
        WORK_PUSH(vm, &tracer->overflow, (WorkItem){VECTOR_POP(cells)});
}

static ALWAYS_INLINE void push_cell(RegionTracer *tracer, Cell *cell) {
    HEAP_LIST_PUSH_WITH(make_room, tracer, &tracer->cells, cell);
}

// Returns false if nothing has overflowed.
static ALWAYS_INLINE bool refill_cells(RegionTracer *tracer) {
    if (LIKELY(!tracer->overflow.count))
        return false;
    push_cell(tracer, take_from_bunch(tracer->heap->spaces.vm, &tracer->overflow,
                                      VECTOR_POP(&tracer->overflow)));
    return true;
}

static ALWAYS_INLINE void queue(RegionTracer *tracer, Cell *cell, Cell *former_address, Mode mode) {
    push_cell(tracer, cell);
    if (mode & FULL && UNLIKELY(tracer->trace.reports_reached_cells))
        heap_cell_reached(tracer->heap->spaces.vm, former_address);
}

// Returns the cell itself once the room for copies is used up.
static Cell *copy_if_room(RegionTracer *tracer, Cell *cell) {
    size_t bytes = (size_t)cell->words * 8;
    if (tracer->moved_bytes + bytes > tracer->copy_bytes)
        return cell;
    tracer->moved_bytes += bytes;
    Cell *copy = region_allocate(&tracer->heap->regions, bytes);
    move_cell(cell, copy, bytes);
    return copy;
}

// For a cell that is not marked. One that has moved never is: its copy has the mark.
static ALWAYS_INLINE Cell *reach(RegionTracer *tracer, Cell *cell, Mode mode) {
    Cell *survivor = cell;
    const Region *region = region_at(&tracer->heap->regions, cell);
    if (tracer->copy_bytes && (mode & FULL ? region->is_source : region->is_used)) {
        if (cell->kind == CELL_FORWARDED)
            return forwarded_copy(cell);
        survivor = copy_if_room(tracer, cell);
    }
    bitmap_put(tracer->marks, index_of(tracer, survivor), true);
    queue(tracer, survivor, cell, mode);
    return survivor;
}

static ALWAYS_INLINE void reach_pinned(RegionTracer *tracer, Cell *cell) {
    if (try_mark(&tracer->heap->spaces.pinned.pool, cell))
        queue(tracer, cell, cell, FULL);
}

static ALWAYS_INLINE void trace_slots(RegionTracer *tracer, Value *first, Value *end, Mode mode) {
    for (Value *slot = first; slot < end; slot++) {
        Cell *cell = as_cell(*slot);
        if (!is_in_pool(tracer, *slot)) {
            if (mode & FULL && is_reference(*slot))
                reach_pinned(tracer, cell);
            continue;
        }
        if (!bitmap_get(tracer->marks, index_of(tracer, cell)))
            cell = reach(tracer, cell, mode);
        if (cell != as_cell(*slot))
            *slot = cell_value(cell);
        if (mode & COUNTING)
            reference_count_add(&tracer->heap->counts, cell, 1);
    }
}

static ALWAYS_INLINE void trace_narrow(void *tracer, Narrow reference) {
    if (narrow_is_reference(reference))
        reach_pinned(tracer, widen(reference));
}

static ALWAYS_INLINE void scan_fully(RegionTracer *tracer, Cell *cell, size_t bytes,
                                     SlotCallback each, Mode mode) {
    const CellLayout *layout = &cell_layouts[cell->kind];
    cell_visit_narrow_slots(cell, bytes, trace_narrow, tracer);
    cell_visit_fixed_slots(cell, layout, each, tracer, &tracer->irregular);
    if (UNLIKELY(cell_holds_weakly(cell))) {
        heap_defer_weak_cell(tracer->heap->spaces.vm, cell);
        if (mode & COUNTING)
            HEAP_LIST_PUSH(tracer->heap->spaces.vm, &tracer->weak_holders, cell);
    }
    if (!layout->tail || UNLIKELY(cell->kind == CELL_EPHEMERON_TABLE))
        return;
    if (LIKELY(bytes <= MAX_SMALL_CELL_BYTES))
        each(tracer, cell_slot_at(cell, layout->tail), cell_slot_at(cell, bytes));
    else
        HEAP_LIST_PUSH(tracer->heap->spaces.vm, &tracer->stretches,
                       stretch_of(cell, layout->tail, bytes));
}

static ALWAYS_INLINE void scan_survivor(RegionTracer *tracer, Cell *cell, SlotCallback each,
                                        Mode mode) {
    RegionHeap *heap = tracer->heap;
    ASSERT(cell->kind > CELL_FORWARDED && cell->kind < CELL_KIND_COUNT);
    size_t bytes = cell_size(cell);
    tracer->scanned_bytes += bytes;
    if (LIKELY(bytes <= MAX_SMALL_CELL_BYTES && !is_pinned(cell)))
        region_count_cell(&heap->regions, cell, bytes, 1);
    if (heap->nursery_bytes && !(cell->collector_bits & UNLOGGED))
        cell->collector_bits |= UNLOGGED;
    if (mode & FULL)
        scan_fully(tracer, cell, bytes, each, mode);
    else
        cell_visit_all_slots(cell, bytes, each, tracer, &tracer->irregular);
}

// A cell waits in a short queue after it is prefetched, so that several cache misses overlap.
static ALWAYS_INLINE void drain(RegionTracer *tracer, SlotCallback each, Mode mode) {
    Cell *waiting[PREFETCH_DISTANCE];
    for (uint32_t head = 0, tail = 0;;) {
        while (tracer->cells.count && tail - head < PREFETCH_DISTANCE)
            __builtin_prefetch(waiting[tail++ % PREFETCH_DISTANCE] = VECTOR_POP(&tracer->cells));
        if (head != tail) {
            scan_survivor(tracer, waiting[head++ % PREFETCH_DISTANCE], each, mode);
        } else if (tracer->stretches.count) {
            WorkItem chunk = take_first_chunk(tracer->heap->spaces.vm, &tracer->stretches,
                                              VECTOR_POP(&tracer->stretches), SCANNED_CHUNK_BYTES);
            each(tracer, stretch_start(chunk), stretch_end(chunk));
        } else if (!refill_cells(tracer)) {
            return;
        }
    }
}

#define DEFINE_MODE(name, mode)                                                              \
    static ALWAYS_INLINE void trace_##name(void *tracer, Value *first, Value *end) {         \
        trace_slots(tracer, first, end, mode);                                               \
    }                                                                                        \
    static void visit_##name(Visitor *irregular, Value *slot) {                              \
        trace_##name((char *)irregular - offsetof(RegionTracer, irregular), slot, slot + 1); \
    }                                                                                        \
    static void drain_##name(Trace *trace) {                                                 \
        drain((RegionTracer *)trace, trace_##name, mode);                                    \
    }

DEFINE_MODE(young, YOUNG)
DEFINE_MODE(full, FULL)
DEFINE_MODE(young_counting, YOUNG | COUNTING)
DEFINE_MODE(full_counting, FULL | COUNTING)

static void visit_irregular_narrow(Visitor *irregular, Narrow reference) {
    trace_narrow((char *)irregular - offsetof(RegionTracer, irregular), reference);
}

static void visit_full_root(Visitor *visitor, Value *slot) {
    trace_full(visitor, slot, slot + 1);
}

static void visit_narrow_root(Visitor *visitor, Narrow reference) {
    trace_narrow(visitor, reference);
}

// Roots have no barrier. So each is counted for one interval, and then taken off again.
static void visit_young_root(Visitor *visitor, Value *slot) {
    RegionTracer *tracer = (RegionTracer *)visitor;
    if (!is_in_pool(tracer, *slot))
        return;
    trace_young(tracer, slot, slot + 1);
    if (!tracer->heap->counts.table)
        return;
    reference_count_add(&tracer->heap->counts, as_cell(*slot), 1);
    HEAP_LIST_PUSH(tracer->heap->spaces.vm, &tracer->heap->decrements, as_cell(*slot));
}

static Cell *locate(Trace *trace, Cell *cell) {
    const RegionTracer *tracer = (RegionTracer *)trace;
    if (is_pinned(cell))
        return trace->kind == COLLECTION_YOUNG || is_marked(&tracer->heap->spaces.pinned.pool, cell)
                   ? cell
                   : NULL;
    if (bitmap_get(tracer->marks, index_of(tracer, cell)))
        return cell;
    Cell *copy = tracer->moved_bytes ? forwarded_copy(cell) : NULL;
    if (!copy || bitmap_get(tracer->marks, index_of(tracer, copy)))
        return copy;
    // It was copied for an increment and then lost that reference. Its finalizer needs it whole.
    memcpy(cell, copy, sizeof(ForwardedCell));
    return NULL;
}

static RegionTracer make_tracer(RegionHeap *heap, size_t copy_bytes, Trace trace,
                                Visitor irregular) {
    const BlockPool *pool = heap->regions.pool;
    return (RegionTracer){trace,
                          irregular,
                          heap,
                          pool->base,
                          pool->capacity * BLOCK_BYTES,
                          trace.kind == COLLECTION_YOUNG ? pool->live : pool->marks,
                          .copy_bytes = copy_bytes};
}

static void free_tracer(RegionTracer *tracer, CollectionResult *result) {
    result->moved_bytes = tracer->moved_bytes;
    Vm *vm = tracer->heap->spaces.vm;
    HEAP_LIST_FREE(vm, &tracer->cells);
    HEAP_LIST_FREE(vm, &tracer->stretches);
    HEAP_LIST_FREE(vm, &tracer->overflow);
    HEAP_LIST_FREE(vm, &tracer->weak_holders);
}

static void unlog_fields(RegionHeap *heap) {
    while (heap->logged_fields.count)
        unlog_stretch(heap->spaces.vm, VECTOR_POP(&heap->logged_fields));
    HEAP_LIST_TRIM(heap->spaces.vm, &heap->logged_fields);
}

static ALWAYS_INLINE void trace_logged_slots(RegionTracer *tracer, SlotCallback each) {
    RegionHeap *heap = tracer->heap;
    remembered_set_take(&heap->spaces.remembered, &tracer->stretches);
    while (tracer->stretches.count) {
        WorkItem item = VECTOR_POP(&tracer->stretches);
        if (is_stretch(item)) {
            each(tracer, stretch_start(item), stretch_end(item));
            continue;
        }
        Cell *cell =
            item.end ? take_from_bunch(heap->spaces.vm, &tracer->stretches, item) : item.cell;
        cell_visit_all_slots(cell, cell_size(cell), each, tracer, &tracer->irregular);
    }
    VECTOR_FOR_EACH (fields, &heap->logged_fields)
        each(tracer, stretch_start(*fields), stretch_end(*fields));
    unlog_fields(heap);
}

static ALWAYS_INLINE void release_slots(void *context, Value *first, Value *end) {
    RegionTracer *tracer = context;
    for (Value *slot = first; slot < end; slot++)
        if (is_in_pool(tracer, *slot) &&
            !reference_count_add(&tracer->heap->counts, as_cell(*slot), -1))
            push_cell(tracer, as_cell(*slot));
}

// Only pinned cells are irregular, and no count frees one.
static void free_cell(RegionTracer *tracer, Cell *cell) {
    RegionSpace *regions = &tracer->heap->regions;
    size_t bytes = cell_size(cell);
    bitmap_put(tracer->marks, index_of(tracer, cell), false);
    if (LIKELY(bytes <= MAX_SMALL_CELL_BYTES)) {
        region_count_cell(regions, cell, bytes, -1);
        region_needs_sweep(regions, region_at(regions, cell));
    }
    tracer->trace.frees_finalizable_cells |= cell_layouts[cell->kind].finalize != NULL;
    cell_visit_all_slots(cell, bytes, release_slots, tracer, NULL);
}

// All increments come first, so a count of zero means that the cell is dead.
static void apply_decrements(RegionTracer *tracer, CellStack *decrements) {
    VECTOR_FOR_EACH (cell, decrements) {
        release_slots(tracer, (Value *)cell, (Value *)cell + 1);
        while (tracer->cells.count || refill_cells(tracer))
            free_cell(tracer, VECTOR_POP(&tracer->cells));
    }
    HEAP_LIST_FREE(tracer->heap->spaces.vm, decrements);
}

void region_trace_nursery(RegionHeap *heap, size_t copy_bytes, CollectionResult *result) {
    Vm *vm = heap->spaces.vm;
    bool counts = heap->counts.table;
    RegionTracer tracer =
        make_tracer(heap, copy_bytes,
                    (Trace){{visit_young_root, visitor_skip_narrow},
                            COLLECTION_YOUNG,
                            locate,
                            counts ? drain_young_counting : drain_young},
                    (Visitor){counts ? visit_young_counting : visit_young, visitor_skip_narrow});
    CellStack decrements = heap->decrements;
    heap->decrements = (CellStack){0};
    heap_visit_roots(vm, &tracer.trace);
    heap_end_phase(vm, "young roots");
    if (counts)
        trace_logged_slots(&tracer, trace_young_counting);
    else
        trace_logged_slots(&tracer, trace_young);
    tracer.trace.drain(&tracer.trace);
    heap_end_phase(vm, counts ? "increments" : "trace");
    if (counts) {
        apply_decrements(&tracer, &decrements);
        heap_end_phase(vm, "decrements");
    }
    heap_finish_trace(vm, &tracer.trace);
    result->promoted_bytes = tracer.scanned_bytes;
    free_tracer(&tracer, result);
}

// All that these slots refer to is marked by now, so a young trace's visitors do nothing but count.
static void count_weak_slots_and_roots(RegionTracer *tracer) {
    VECTOR_FOR_EACH (holder, &tracer->weak_holders) {
        Cell *cell = *holder;
        const CellLayout *layout = &cell_layouts[cell->kind];
        Value *first = cell_slot_at(cell, layout->weak_slot ? layout->weak_slot : layout->tail);
        trace_young_counting(tracer, first,
                             layout->weak_slot ? first + 1 : cell_slot_at(cell, cell_size(cell)));
    }
    tracer->trace = (Trace){{visit_young_root, visitor_skip_narrow}, COLLECTION_YOUNG};
    heap_visit_roots(tracer->heap->spaces.vm, &tracer->trace);
}

void region_trace_whole_heap(RegionHeap *heap, size_t copy_bytes, CollectionResult *result) {
    Vm *vm = heap->spaces.vm;
    bool counts = heap->counts.table;
    RegionTracer tracer =
        make_tracer(heap, copy_bytes,
                    (Trace){{visit_full_root, visit_narrow_root},
                            COLLECTION_FULL,
                            locate,
                            counts ? drain_full_counting : drain_full},
                    (Visitor){counts ? visit_full_counting : visit_full, visit_irregular_narrow});
    // A full trace needs nothing from the logs.
    remembered_set_take(&heap->spaces.remembered, &tracer.stretches);
    tracer.stretches.count = heap->decrements.count = 0;
    HEAP_LIST_TRIM(vm, &heap->decrements);
    unlog_fields(heap);
    if (counts)
        reference_counts_clear(&heap->counts, heap->regions.pool);

    heap_visit_roots(vm, &tracer.trace);
    heap_end_phase(vm, "roots");
    tracer.trace.drain(&tracer.trace);
    heap_end_phase(vm, "trace");
    heap_finish_trace(vm, &tracer.trace);
    if (counts)
        count_weak_slots_and_roots(&tracer);
    heap_end_phase(vm, "weak");
    free_tracer(&tracer, result);
}
