#include "collectors/parts/prefaulter.h"

#include "core/telemetry/counters.h"

// The pool may have released the block since it was asked for.
READS_SLOTS_RACILY static NOINLINE bool is_still_wanted(const Prefaulter *prefaulter,
                                                        const Cell *block) {
    size_t index = ((uintptr_t)block - prefaulter->base) / BLOCK_BYTES;
    return ((const volatile uint64_t *)prefaulter->resident)[index / 64] >> index % 64 & 1;
}

// Backing a page leaves its contents alone, so it does not matter if the block is in use by now.
static void back_blocks(void *worker) {
    Prefaulter *prefaulter = worker;
    COUNT_AS(prefaulter->crew.vm, ACTIVITY_COLLECTION, "prefault");
    VECTOR_FOR_EACH (block, &prefaulter->in_progress) {
        if (!is_still_wanted(prefaulter, block->cell))
            continue;
        pages_populate(block->cell, BLOCK_BYTES);
        size_t offset = ((uintptr_t)block->cell - prefaulter->base) / 64;
        for (size_t index = 0; offset % PAGE_BYTES == 0 && index < COUNT_OF(prefaulter->bitmaps);
             index++)
            pages_populate(prefaulter->bitmaps[index] + offset, PAGE_BYTES);
    }
    prefaulter->in_progress.count = 0;
}

Prefaulter *prefaulter_new(const BlockPool *pool) {
    Prefaulter *prefaulter = allocate_for_thread(sizeof(Prefaulter));
    *prefaulter = (Prefaulter){.base = pool->base,
                               .resident = pool->resident,
                               .bitmaps = {(char *)pool->marks, (char *)pool->live}};
    crew_initialize(&prefaulter->crew, pool->vm, "dyno-prefaulter", back_blocks);
    crew_add_helper(&prefaulter->crew, prefaulter, &prefaulter->in_progress);
    return prefaulter;
}

void prefaulter_free(Prefaulter *prefaulter) {
    crew_destroy(&prefaulter->crew);
    VECTOR_FREE(&prefaulter->requests);
    VECTOR_FREE(&prefaulter->in_progress);
    free(prefaulter);
}

// Those committed beyond the pool's end are as good as free.
static size_t next_free_block(const BlockPool *pool, size_t index) {
    return index < pool->end ? bitmap_find(pool->free, index, pool->end, true) : index;
}

void prefault_free_blocks(Prefaulter *prefaulter, BlockPool *pool, size_t bytes) {
    if (crew_is_idle(&prefaulter->crew))
        block_pool_commit_early(pool);
    size_t count = MIN(bytes, heap_old_room_bytes(pool->vm)) / BLOCK_BYTES;
    for (size_t index = next_free_block(pool, MIN(pool->first_free, pool->end));
         count > 0 && index < pool->committed_end;
         count--, index = next_free_block(pool, index + 1)) {
        if (bitmap_get(pool->resident, index))
            continue;
        block_pool_make_resident(pool, index);
        HEAP_LIST_PUSH(pool->vm, &prefaulter->requests,
                       (WorkItem){(Cell *)block_start(pool, &pool->blocks[index])});
    }
    if (!prefaulter->requests.count)
        return;
    heap_charge(pool->vm, GENERATION_OLD, 0);
    crew_try_give(&prefaulter->crew, &prefaulter->requests);
}
