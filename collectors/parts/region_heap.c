#include "collectors/parts/region_heap.h"

#include "collectors/parts/region_tracer.h"

// With defragment=auto, a trace moves cells once one byte in this many goes to waste.
#define BYTES_PER_WASTED_BYTE 8

const char *const defragment_names[] = {"auto", "always", "off", NULL};
const char *const logging_names[] = {"object-logging", "field-logging", NULL};

static size_t headroom_per_region(const RegionConfig *config) {
    return config->defragment == DEFRAGMENT_OFF ? 0 : (size_t)(config->headroom * BLOCK_BYTES);
}

RegionHeap *region_heap_new(Vm *vm, const CollectorSetup *setup, bool counts_references) {
    RegionHeap *heap = checked_malloc(sizeof(RegionHeap));
    *heap = (RegionHeap){.config = setup->config,
                         .is_stressed = setup->is_stressed,
                         .nursery_bytes = setup->nursery_bytes};
    spaces_initialize(&heap->spaces, vm, setup);
    BlockPool *pool = &heap->spaces.old.pool;
    pool->holds_young_cells = heap->nursery_bytes;
    size_t reserve_bytes = headroom_per_region(heap->config);
    if (counts_references) {
        heap->counts =
            (ReferenceCounts){block_pool_add_table(pool, 8 * COUNT_BYTES_PER_BLOCK), pool->base};
        reserve_bytes += COUNT_BYTES_PER_BLOCK;
    }
    region_space_initialize(&heap->regions, pool, reserve_bytes, setup->poisons);
    if (heap->config->barrier == LOGGING_FIELDS)
        setup->fast_paths->barriers[0].kind = BARRIER_FIELD_LOGGING;
    return heap;
}

ONLY_FREES void region_heap_stop(void *state) {
    RegionHeap *heap = state;
    region_space_destroy(&heap->regions);
    VECTOR_FREE(&heap->logged_fields);
    VECTOR_FREE(&heap->decrements);
    spaces_stop(state);
}

Cell *region_heap_allocate(void *state, CellKind kind, size_t bytes, AllocationSite site) {
    RegionHeap *heap = state;
    bool is_large = bytes > MAX_SMALL_CELL_BYTES;
    Cell *cell = is_large ? large_space_allocate(&heap->spaces.old.large, bytes)
                          : region_allocate(&heap->regions, bytes);
    cell->collector_bits = 0;
    heap->young_large_bytes += is_large ? align_up(bytes, BLOCK_BYTES) : 0;
    if (heap->nursery_bytes &&
        heap->regions.allocated_bytes + heap->young_large_bytes > heap->nursery_bytes)
        heap_nursery_is_full(heap->spaces.vm);
    return cell;
}

Cell *region_heap_allocate_pinned(void *state, CellKind kind, size_t bytes) {
    RegionHeap *heap = state;
    Cell *cell = spaces_allocate_pinned(state, kind, bytes);
    if (heap->nursery_bytes)
        remember_cell(&heap->spaces.remembered, cell);
    return cell;
}

static bool is_fragmented(const RegionSpace *regions) {
    return region_space_wasted_bytes(regions) >
           regions->region_count * BLOCK_BYTES / BYTES_PER_WASTED_BYTE;
}

static void collect_fully(RegionHeap *heap, CollectionResult *result) {
    RegionSpace *regions = &heap->regions;
    Vm *vm = heap->spaces.vm;
    size_t headroom = regions->region_count * headroom_per_region(heap->config), copy_bytes = 0;
    block_pool_charge(regions->pool, -(ptrdiff_t)headroom);
    if (headroom && heap->is_stressed) {
        copy_bytes = heap_free_bytes(vm) / 2;
    } else if (headroom &&
               (heap->config->defragment == DEFRAGMENT_ALWAYS || is_fragmented(regions))) {
        copy_bytes = headroom;
        region_space_choose_sources(regions, copy_bytes);
    }
    region_space_forget_cells(regions, heap->is_stressed);
    region_trace_whole_heap(heap, copy_bytes, result);
    spaces_take_census(&heap->spaces);
    region_space_sweep(regions, COLLECTION_FULL);
    block_pool_charge(regions->pool, (ptrdiff_t)headroom);
}

static void collect_young(RegionHeap *heap, CollectionResult *result) {
    LargeSpace *large = &heap->spaces.old.large;
    size_t copy_bytes = (size_t)(heap->config->copy_share * (double)heap->nursery_bytes);
    // Many survivors are dense where they are, and copying only some would leave gaps too short to
    // use.
    region_trace_nursery(heap, heap->last_survivor_bytes <= copy_bytes ? copy_bytes : 0, result);
    heap->last_survivor_bytes = result->promoted_bytes;
    region_space_sweep(&heap->regions, COLLECTION_YOUNG);
    large_space_begin_census(large);
    while (large_space_count_cell(large))
        continue;
}

void region_heap_collect(void *state, CollectionKind kind, CollectionResult *result) {
    RegionHeap *heap = state;
    RegionSpace *regions = &heap->regions;
    region_space_stop_allocating(regions);
    if (kind == COLLECTION_YOUNG)
        collect_young(heap, result);
    else
        collect_fully(heap, result);
    heap->young_large_bytes = 0;
    block_pool_charge_survivors_as_old(regions->pool);
    result->live_bytes =
        spaces_used_bytes(&heap->spaces) +
        regions->live_bytes / BLOCK_BYTES * (CHARGE_PER_BLOCK + regions->surcharge);
    heap_end_phase(heap->spaces.vm, "sweep");
}

uint32_t region_heap_measure(void *state, SpaceUsage *usage) {
    const RegionSpace *regions = &((RegionHeap *)state)->regions;
    uint32_t count = spaces_measure(state, usage);
    usage[0] = (SpaceUsage){"regions", regions->live_bytes + regions->allocated_bytes};
    return count;
}

CellPlace region_heap_place_of(void *state, const Cell *cell) {
    const RegionHeap *heap = state;
    if (is_pinned(cell))
        return spaces_place_of(state, cell);
    return (CellPlace){cell_size(cell) > MAX_SMALL_CELL_BYTES ? "large" : "regions",
                       heap->nursery_bytes && !was_live(heap->regions.pool, cell)};
}

bool region_heap_may_hold_cell(void *state, const void *address) {
    const RegionSpace *regions = &((RegionHeap *)state)->regions;
    return (block_pool_covers(regions->pool, address) && region_at(regions, address)->is_used) ||
           spaces_may_hold_cell(state, address);
}

static void resize_nursery(void *state, size_t bytes) {
    ((RegionHeap *)state)->nursery_bytes = bytes;
}

void region_heap_log_fields(void *state, Cell *cell, Value *slots, const Value *values,
                            size_t count) {
    RegionHeap *heap = state;
    log_stretch(heap->spaces.vm, &heap->logged_fields, cell, slots, count);
}

static bool edge_is_recorded(void *state, Cell *cell, Value *slot) {
    const RegionHeap *heap = state;
    const Cell *target = as_cell(*slot);
    return is_pinned(target) || was_live(heap->regions.pool, target) ||
           slot_is_remembered(&heap->spaces.remembered, cell, slot) ||
           (heap->config->barrier == LOGGING_FIELDS &&
            field_is_logged(heap_fast_paths(heap->spaces.vm), slot));
}

void region_heap_add_nursery(Collector *collector, const RegionConfig *config) {
    collector->nursery_bytes = config->nursery;
    collector->resize_nursery = resize_nursery;
    collector->edge_is_recorded = edge_is_recorded;
}
