// Two halves of one range of addresses. The program bumps vm->allocation_cursor through one half,
// and a collection copies the survivors to the other:
//
//     start        aged_end            allocation_cursor     end
//       | survivors  | born since then   | free                | reserved, for overshoot ...
//
// What lies between `start` and `end` is charged twice, for the copy reserve. What is resident
// beyond that, in either half, is idle.
#pragma once

#include "collectors/parts/pages.h"

// A larger cell costs more to copy than to give blocks of its own.
#define MAX_COPIED_CELL_BYTES (128 * KIB)

typedef struct CopyHalf {
    char *base;
    char *start;        // Above `base` only when poisoning, so as not to reuse addresses soon.
    char *resident_end; // No page above it has memory.
    char *committed_end;
} CopyHalf;

// How much a bump space takes at a time. It must be less than the least room that the engine leaves
// a full heap, a 64th, or each collection would be followed by the next at once.
static inline size_t extension_for_limit(size_t limit_bytes) {
    return MIN(32 * KIB, align_up(limit_bytes / 512 + 1, 8));
}

// All zero for a collector that copies nothing.
typedef struct CopySpace {
    Vm *vm;
    char *reservation;
    size_t half_bytes;
    CopyHalf current, other;
    char *aged_end;
    char *end; // Of what is charged. The limit stays about `stride_bytes` from the cursor.
    size_t stride_bytes, extension_bytes;
    size_t forgone_bytes;  // Since the last flip.
    Generation generation; // To which it is charged.
    size_t charges_per_byte;
    size_t reserve_bytes; // What is charged of the other half.
    size_t charged_bytes, idle_bytes;
    bool is_bypassed; // It is empty, and the VM's cursor is elsewhere.
} CopySpace;

void copy_space_initialize(CopySpace *space, Vm *vm, const CollectorSetup *setup,
                           Generation generation, bool has_copy_reserve);
void copy_space_destroy(CopySpace *space);

// Allocates at the cursor, and moves the limit if it is in the way.
Cell *copy_space_allocate(CopySpace *space, size_t bytes);
// Counts bytes that were allocated elsewhere toward filling a nursery.
void copy_space_forgo(CopySpace *space, size_t bytes);
// For an empty space. Either way, the next allocation takes the slow path.
void copy_space_set_bypassed(CopySpace *space, bool is_bypassed);
// Puts the end this far from the start, or at the cursor if that is further.
void copy_space_resize(CopySpace *space, size_t bytes);
// The other half can take all that is in the current one. This has it take `bytes` instead, until
// the flip, so that the rest of the reserve is free for what is promoted.
void copy_space_set_reserve(CopySpace *space, size_t bytes);
// Makes the other half, now filled up to `survivors_end`, the current one.
void copy_space_flip(CopySpace *space, char *survivors_end, bool poisons);
// Releases the memory of each half beyond `bytes`.
void copy_space_trim(CopySpace *space, size_t bytes);

static inline size_t copy_space_used_bytes(const CopySpace *space) {
    if (!space->vm || space->is_bypassed)
        return 0;
    return (size_t)(space->vm->allocation_cursor - space->current.start);
}

// Whether `bits`, which may be any value, point into either half.
static inline bool copy_space_covers(const CopySpace *space, uint64_t bits) {
    return bits - (uintptr_t)space->reservation < 2 * space->half_bytes;
}
