#include "collectors/parts/nursery.h"

#include "collectors/parts/bypass.h"

#define CELLS_LOGGED_FREELY 4096

void nursery_resize(void *state, size_t bytes) {
    Spaces *spaces = state;
    copy_space_resize(&spaces->copying, bytes);
    // A policy may change the size a little at each collection, which should cost no page faults.
    copy_space_trim(&spaces->copying, 2 * bytes);
    if (spaces->can_bypass && heap_wants_nursery_bypassed(spaces->vm))
        bypass_begin(spaces);
}

void nursery_attach(Spaces *spaces, const CollectorSetup *setup) {
    copy_space_initialize(&spaces->copying, spaces->vm, setup, GENERATION_YOUNG, true);
    nursery_resize(spaces, setup->nursery_bytes);
}

// A logged cell is out of the barrier's way, but the next scavenge must scan it. So once many are,
// only a store of a young value logs its cell.
static bool must_log(const Spaces *spaces, const Value *values, size_t count) {
    return spaces->remembered.cells.count < CELLS_LOGGED_FREELY || count != 1 || !values ||
           copy_space_covers(&spaces->copying, values->bits) || spaces->compactor ||
           heap_fast_paths(spaces->vm)->barrier_count > 1;
}

void nursery_barrier(void *state, Cell *cell, Value *slots, const Value *values, size_t count) {
    Spaces *spaces = state;
    if (LIKELY(cell->collector_bits & UNLOGGED && cell_size(cell) <= MAX_SMALL_CELL_BYTES)) {
        if (must_log(spaces, values, count))
            remember_cell(&spaces->remembered, cell);
        else if (spaces->marker)
            marker_shade(spaces->marker, *values);
        else
            heap_filter_barrier(spaces->vm, spaces->copying.current.base,
                                spaces->copying.half_bytes);
        return;
    }
    remember_stores(&spaces->remembered, cell, slots, values, count, spaces->copying.current.base,
                    spaces->copying.half_bytes);
    // The next scavenge has the marker rescan a logged cell, but not a chunk.
    if (cell->collector_bits & UNLOGGED)
        cycle_shade_values(spaces, values, count);
}

void nursery_log_fields(void *state, Cell *cell, Value *slots, const Value *values, size_t count) {
    Spaces *spaces = state;
    log_stretch(spaces->vm, &spaces->remembered.fields, cell, slots, count);
}

void nursery_end_initialization(void *state, Cell *cell, Value *slots, size_t count) {
    Spaces *spaces = state;
    remembered_set_forget(&spaces->remembered, cell);
    for (size_t index = 0; index < count; index++)
        if (copy_space_covers(&spaces->copying, slots[index].bits))
            remember_chunk(&spaces->remembered, cell, &slots[index]);
    if (spaces->marker)
        marker_rescan(spaces->marker, cell);
}

bool nursery_edge_is_recorded(void *state, Cell *cell, Value *slot) {
    const Spaces *spaces = state;
    const FastPaths *paths = heap_fast_paths(spaces->vm);
    BarrierKind barrier = spaces->barriers.remembering;
    return !copy_space_covers(&spaces->copying, slot->bits) ||
           slot_is_remembered(&spaces->remembered, cell, slot) ||
           (barrier == BARRIER_CARD && *card_of(paths, slot) == CARD_DIRTY) ||
           (barrier == BARRIER_FIELD_LOGGING && field_is_logged(paths, slot));
}
