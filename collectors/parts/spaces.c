#include "collectors/parts/spaces.h"

#include "collectors/parts/bypass.h"
#include "collectors/parts/compactor.h"
#include "collectors/parts/cycle.h"
#include "collectors/parts/tracer.h"

// Large cells break up the addresses, so the pool has more of them than the heap has bytes.
#define ADDRESSES_PER_HEAP_BYTE 4
#define LEAST_POOL_BYTES (64 * MIB)
#define SPARE_PINNED_BYTES MIB

void spaces_initialize(Spaces *spaces, Vm *vm, const CollectorSetup *setup) {
    spaces->vm = vm;
    spaces->poisons = setup->poisons;
    block_pool_initialize(&spaces->old.pool, vm,
                          LEAST_POOL_BYTES + ADDRESSES_PER_HEAP_BYTE * setup->limit_bytes);
    block_pool_initialize_pinned(&spaces->pinned.pool, vm);
    mark_sweep_initialize(&spaces->old, setup->poisons);
    mark_sweep_initialize(&spaces->pinned, setup->poisons);
    spaces->remembered = (RememberedSet){&spaces->old.pool, &spaces->pinned.pool};
}

Spaces *spaces_new(Vm *vm, const CollectorSetup *setup) {
    Spaces *spaces = checked_calloc(1, sizeof(Spaces));
    spaces_initialize(spaces, vm, setup);
    return spaces;
}

ONLY_FREES void spaces_stop(void *state) {
    Spaces *spaces = state;
    if (spaces->cycle)
        cycle_free(spaces->cycle);
    if (spaces->scavengers)
        scavengers_free(spaces->scavengers);
    if (spaces->compactor)
        compactor_free(spaces->compactor);
    copy_space_destroy(&spaces->copying);
    mark_sweep_destroy(&spaces->old);
    mark_sweep_destroy(&spaces->pinned);
    remembered_set_destroy(&spaces->remembered);
    VECTOR_FREE(&spaces->births);
    free(spaces);
}

static void note_allocation(Spaces *spaces, size_t bytes) {
    if (spaces->cycle)
        cycle_note_allocation(spaces->cycle, bytes);
}

static Cell *allocate_in_place(Spaces *spaces, MarkSweepSpace *space, uint32_t set, size_t bytes) {
    Cell *cell = mark_sweep_allocate(space, set, bytes);
    cell->collector_bits = spaces->vm->birth_bits;
    // Being logged from birth, it needs no barrier for its first stores.
    if (spaces_has_nursery(spaces))
        remember_cell(&spaces->remembered, cell);
    note_allocation(spaces, bytes);
    return cell;
}

Cell *spaces_allocate_by_bumping(void *state, CellKind kind, size_t bytes, AllocationSite site) {
    Spaces *spaces = state;
    if (bytes > MAX_COPIED_CELL_BYTES)
        return allocate_in_place(spaces, &spaces->old, 0, bytes);
    if (spaces->copying.is_bypassed)
        return bypass_allocate(spaces, bytes) ?: spaces_allocate_old(spaces, kind, bytes);
    if (bytes > (size_t)(spaces->vm->allocation_limit - spaces->vm->allocation_cursor))
        note_allocation(spaces, spaces->copying.stride_bytes);
    return copy_space_allocate(&spaces->copying, bytes);
}

// The next scavenge scans the cell, so it counts against the nursery.
Cell *spaces_allocate_old(void *state, CellKind kind, size_t bytes) {
    Spaces *spaces = state;
    copy_space_forgo(&spaces->copying, bytes);
    return allocate_in_place(spaces, &spaces->old, spaces_old_set(spaces, kind), bytes);
}

Cell *spaces_allocate_from_free_lists(void *state, CellKind kind, size_t bytes,
                                      AllocationSite site) {
    Spaces *spaces = state;
    Cell *cell = allocate_in_place(spaces, &spaces->old, 0, bytes);
    if (bytes > MAX_FAST_CELL_BYTES || spaces->vm->free_lists[bytes / 8])
        return cell;
    spaces->vm->free_lists[bytes / 8] = size_class_make_free_list(&spaces->old.small, bytes);
    note_allocation(spaces, FREE_LIST_BYTES);
    return cell;
}

Cell *spaces_allocate_pinned_in(Spaces *spaces, uint32_t set, size_t bytes) {
    return allocate_in_place(spaces, &spaces->pinned, set, bytes);
}

Cell *spaces_allocate_pinned(void *state, CellKind kind, size_t bytes) {
    return spaces_allocate_pinned_in(state, 0, bytes);
}

size_t spaces_used_bytes(const Spaces *spaces) {
    size_t bytes = mark_sweep_used_bytes(&spaces->old) + mark_sweep_used_bytes(&spaces->pinned);
    return bytes / BLOCK_BYTES * CHARGE_PER_BLOCK;
}

void spaces_take_census(Spaces *spaces) {
    mark_sweep_begin_census(&spaces->old);
    mark_sweep_begin_census(&spaces->pinned);
    while (mark_sweep_continue_census(&spaces->old) || mark_sweep_continue_census(&spaces->pinned))
        continue;
    size_class_space_sweep(&spaces->old.small);
    size_class_space_sweep(&spaces->pinned.small);
}

void spaces_collect_fully(Spaces *spaces, CollectionResult *result) {
    ASSERT(!spaces->remembered.cells.count && !spaces->remembered.chunks.count);
    trace_whole_heap(spaces, result);
    spaces_take_census(spaces);
    result->live_bytes = spaces_used_bytes(spaces) + spaces->copying.charged_bytes;
    heap_end_phase(spaces->vm, "sweep");
}

bool spaces_trim(Spaces *spaces, size_t spare_bytes, size_t most_bytes) {
    // Released memory would read as zero instead of poison.
    if (spaces->poisons)
        spare_bytes = MAX(spare_bytes, LEAST_POOL_BYTES);
    return block_pool_trim(&spaces->old.pool, spare_bytes, most_bytes) &&
           block_pool_trim(&spaces->pinned.pool, MIN(spare_bytes, SPARE_PINNED_BYTES), most_bytes);
}

void spaces_release_memory(void *state, size_t spare_bytes) {
    Spaces *spaces = state;
    if (spaces->copying.reservation && !spaces_has_nursery(spaces))
        copy_space_trim(&spaces->copying, (spaces->copying.charged_bytes + spare_bytes) / 2);
    if (spaces->cycle)
        cycle_release_memory(spaces->cycle, spare_bytes);
    else
        spaces_trim(spaces, spare_bytes, SIZE_MAX);
}

uint32_t spaces_measure(void *state, SpaceUsage *usage) {
    const Spaces *spaces = state;
    uint32_t count = 0;
    if (spaces->copying.reservation)
        usage[count++] = (SpaceUsage){spaces_has_nursery(spaces) ? "nursery" : "bump",
                                      copy_space_used_bytes(&spaces->copying)};
    if (!spaces->copying.reservation || spaces_has_nursery(spaces))
        usage[count++] =
            (SpaceUsage){"old", spaces->old.small.used_bytes + spaces->old.mixed.used_bytes};
    usage[count++] = (SpaceUsage){"large", spaces->old.large.used_bytes};
    usage[count++] = (SpaceUsage){"pinned", mark_sweep_used_bytes(&spaces->pinned)};
    return count;
}

CellPlace spaces_place_of(void *state, const Cell *cell) {
    const Spaces *spaces = state;
    if (copy_space_covers(&spaces->copying, (uintptr_t)cell))
        return spaces_has_nursery(spaces) ? (CellPlace){"nursery", true} : (CellPlace){"bump"};
    return (CellPlace){is_pinned(cell)                          ? "pinned"
                       : cell_size(cell) > MAX_SMALL_CELL_BYTES ? "large"
                                                                : "old"};
}

bool spaces_may_hold_cell(void *state, const void *address) {
    const Spaces *spaces = state;
    if (copy_space_covers(&spaces->copying, (uintptr_t)address))
        return (uintptr_t)address - (uintptr_t)spaces->copying.current.start <
               copy_space_used_bytes(&spaces->copying);
    return mark_sweep_may_hold_cell(is_pinned(address) ? &spaces->pinned : &spaces->old, address);
}
