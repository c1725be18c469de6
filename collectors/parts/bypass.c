#include "collectors/parts/bypass.h"

#include "collectors/parts/cycle.h"

// Only a bypass can fill the holes of the mixed space, so it gets at most a third of the heap.
static bool has_ample_room(const Spaces *spaces) {
    return 2 * mixed_space_held_bytes(&spaces->old.mixed) < heap_old_room_bytes(spaces->vm);
}

void bypass_begin(Spaces *spaces) {
    CopySpace *nursery = &spaces->copying;
    if (!nursery->is_bypassed && !copy_space_used_bytes(nursery) && has_ample_room(spaces))
        copy_space_set_bypassed(nursery, true);
}

static void leave_hole(Spaces *spaces) {
    if (spaces->births.count)
        VECTOR_LAST(&spaces->births).end = spaces->vm->allocation_cursor;
}

static size_t room_in_hole(const Spaces *spaces) {
    return spaces->births.count
               ? (size_t)(VECTOR_LAST(&spaces->births).end - spaces->vm->allocation_cursor)
               : 0;
}

static void enter_next_hole(Spaces *spaces) {
    leave_hole(spaces);
    Hole hole = mixed_space_take_hole(&spaces->old.mixed);
    HEAP_LIST_PUSH(spaces->vm, &spaces->births, hole);
    spaces->vm->allocation_cursor = hole.start;
    copy_space_forgo(&spaces->copying, room_in_hole(spaces));
}

// As in the nursery, the limit stays within a stride, by which a late cycle gets more steps.
Cell *bypass_allocate(Spaces *spaces, size_t bytes) {
    Vm *vm = spaces->vm;
    if (bytes > MAX_FAST_CELL_BYTES)
        return NULL;
    if (bytes > room_in_hole(spaces))
        enter_next_hole(spaces);
    size_t stride = MIN(room_in_hole(spaces), spaces->copying.stride_bytes);
    vm->allocation_limit = vm->allocation_cursor + stride;
    cycle_note_allocation(spaces->cycle, stride);
    if (bytes > stride)
        return NULL;
    vm->allocation_cursor += bytes;
    return (Cell *)(vm->allocation_cursor - bytes);
}

void bypass_end(Spaces *spaces) {
    leave_hole(spaces);
    VECTOR_FOR_EACH (run, &spaces->births) {
        for (char *next = run->start; next < run->end;) {
            Cell *cell = (Cell *)next;
            next += (size_t)cell->words * 8;
            cell->collector_bits = UNLOGGED;
        }
        if (spaces->marker)
            marker_scan_run(spaces->marker, run->start, run->end);
    }
    spaces->births.count = 0;
    copy_space_set_bypassed(&spaces->copying, false);
}
