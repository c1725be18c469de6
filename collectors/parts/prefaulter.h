// A thread that has the system back the next free blocks and their mark bits with memory, before
// promotion comes to them. In a growing heap, page faults would otherwise be half of each scavenge
// or more.
#pragma once

#include "collectors/parts/block_pool.h"
#include "collectors/parts/crew.h"

typedef struct Prefaulter {
    Crew crew;
    uintptr_t base;
    const uint64_t *resident;        // The pool's.
    BlockPool *pool;                 // The thread uses only its atomic fields.
    char *bitmaps[2];                // The pool's, which swap places.
    WorkStack requests, in_progress; // A block's address; `first` is the pool's `releases`.
} Prefaulter;

Prefaulter *prefaulter_new(BlockPool *pool);
void prefaulter_free(Prefaulter *prefaulter);

// Asks for the lowest `bytes` of the pool's free blocks, or as many as the heap's limit leaves
// room for, and returns at once.
void prefault_free_blocks(Prefaulter *prefaulter, BlockPool *pool, size_t bytes);
