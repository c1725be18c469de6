#include "collectors/parts/block_pool.h"

#define GROWTH_BLOCKS 256
#define BLOCKS_PER_HUGE_PAGE (HUGE_PAGE_BYTES / BLOCK_BYTES)
#define LEAST_BLOCKS_AHEAD 1024

static void *keep_mapping(BlockPool *pool, void *start, size_t bytes) {
    VECTOR_PUSH(&pool->mappings, (Mapping){start, bytes});
    return start;
}

static void *reserve(BlockPool *pool, size_t bytes) {
    return keep_mapping(pool, pages_reserve_uncommitted(pool->vm, bytes), bytes);
}

void *block_pool_add_table(BlockPool *pool, size_t bits_per_block) {
    CHECK(!pool->committed_end);
    char *start = reserve(pool, pool->capacity * bits_per_block / 8);
    VECTOR_PUSH(&pool->tables, (BlockTable){start, bits_per_block});
    return start;
}

static void make_tables(BlockPool *pool, Vm *vm, size_t capacity_bytes) {
    *pool = (BlockPool){.vm = vm,
                        .capacity = align_up(capacity_bytes / BLOCK_BYTES, BLOCKS_PER_HUGE_PAGE)};
    pool->first_free = pool->capacity;
    pool->blocks = block_pool_add_table(pool, 8 * sizeof(Block));
    pool->marks = block_pool_add_table(pool, MARKS_PER_BLOCK);
    pool->live = block_pool_add_table(pool, MARKS_PER_BLOCK);
    pool->free = block_pool_add_table(pool, 1);
    pool->resident = block_pool_add_table(pool, 1);
}

void block_pool_initialize(BlockPool *pool, Vm *vm, size_t capacity_bytes) {
    make_tables(pool, vm, capacity_bytes);
    pool->base = align_up((uintptr_t)reserve(pool, pool->capacity * BLOCK_BYTES + HUGE_PAGE_BYTES),
                          HUGE_PAGE_BYTES);
}

void block_pool_initialize_pinned(BlockPool *pool, Vm *vm) {
    make_tables(pool, vm, PINNED_LIMIT);
}

void block_pool_destroy(BlockPool *pool) {
    VECTOR_FOR_EACH (mapping, &pool->mappings)
        pages_unreserve(mapping->start, mapping->bytes);
    VECTOR_FREE(&pool->mappings);
    VECTOR_FREE(&pool->tables);
}

char *block_pool_set_aside(BlockPool *pool, size_t bytes) {
    CHECK(!pool->end && bytes % BLOCK_BYTES == 0 && bytes / BLOCK_BYTES < pool->capacity);
    pool->committed_end = pool->end = align_up(bytes / BLOCK_BYTES, BLOCKS_PER_HUGE_PAGE);
    return (char *)pool->base;
}

void block_pool_commit(BlockPool *pool, size_t first, size_t end) {
    pages_commit(pool->vm, block_start(pool, &pool->blocks[first]), (end - first) * BLOCK_BYTES);
    VECTOR_FOR_EACH (table, &pool->tables) {
        size_t offset = first * table->bits_per_block / 8;
        heap_commit(pool->vm, table->start + offset,
                    align_up(end * table->bits_per_block, 8) / 8 - offset);
    }
}

void block_pool_charge(BlockPool *pool, ptrdiff_t bytes) {
    pool->young_charge += pool->holds_young_cells ? bytes : 0;
    heap_charge(pool->vm, pool->holds_young_cells ? GENERATION_YOUNG : GENERATION_OLD, bytes);
}

void block_pool_charge_survivors_as_old(BlockPool *pool) {
    // The negative charge goes first, or the peak would count the bytes twice.
    Generation giver = pool->young_charge > 0 ? GENERATION_YOUNG : GENERATION_OLD;
    heap_charge(pool->vm, giver, -labs(pool->young_charge));
    heap_charge(pool->vm, giver == GENERATION_OLD ? GENERATION_YOUNG : GENERATION_OLD,
                labs(pool->young_charge));
    pool->young_charge = 0;
}

static void add_free_blocks(BlockPool *pool, size_t first, size_t count) {
    for (size_t index = first; index < first + count; index++)
        bitmap_put(pool->free, index, true);
    pool->free_count += count;
    pool->first_free = MIN(pool->first_free, first);
    pool->end = MAX(pool->end, first + count);
}

// A commit waits for any helper that is faulting pages in, so a pool commits seldom, and well
// ahead.
static size_t blocks_ahead(const BlockPool *pool) {
    return align_up(MAX(pool->taken_count / 4, LEAST_BLOCKS_AHEAD), BLOCKS_PER_HUGE_PAGE);
}

static void commit_ahead(BlockPool *pool, size_t end) {
    size_t ahead = blocks_ahead(pool);
    if (pool->taken_count &&
        heap_system_has_room(pool->vm, (end + ahead - pool->committed_end) * BLOCK_BYTES))
        end = MIN(end + ahead, pool->capacity);
    block_pool_commit(pool, pool->committed_end, end);
    pool->committed_end = end;
}

void block_pool_commit_early(BlockPool *pool) {
    if (pool->committed_end - pool->end < blocks_ahead(pool) &&
        pool->committed_end < pool->capacity)
        commit_ahead(pool, pool->committed_end);
}

static size_t take_low_blocks(BlockPool *pool, size_t count) {
    size_t bytes = count * BLOCK_BYTES;
    void *start = pages_reserve_low(pool->vm, pool->end * BLOCK_BYTES, bytes);
    size_t first = (uintptr_t)keep_mapping(pool, start, bytes) / BLOCK_BYTES;
    block_pool_commit(pool, first, first + count);
    return first;
}

static void grow(BlockPool *pool, size_t run_length) {
    size_t count = align_up(MAX(run_length, GROWTH_BLOCKS), BLOCKS_PER_HUGE_PAGE);
    if (!pool->base)
        return add_free_blocks(pool, take_low_blocks(pool, count), count);
    if (count > pool->capacity - pool->end)
        heap_out_of_memory(pool->vm, "the heap has no %zu KiB in one piece (see --heap)",
                           run_length * BLOCK_BYTES / KIB);
    if (pool->end + count > pool->committed_end)
        commit_ahead(pool, pool->end + count);
    add_free_blocks(pool, pool->end, count);
}

// The index of the first run that is long enough, or pool->end.
static size_t find_run(BlockPool *pool, size_t run_length) {
    size_t first = pool->first_free = bitmap_find(pool->free, pool->first_free, pool->end, true);
    while (first < pool->end) {
        size_t end = bitmap_find(pool->free, first, MIN(first + run_length, pool->end), false);
        if (end - first == run_length)
            break;
        first = bitmap_find(pool->free, end, pool->end, true);
    }
    return first;
}

Block *block_pool_take(BlockPool *pool, size_t run_length) {
    block_pool_charge(pool, (ptrdiff_t)(run_length * CHARGE_PER_BLOCK));
    size_t first = find_run(pool, run_length);
    if (first == pool->end) {
        grow(pool, run_length);
        first = find_run(pool, run_length);
    }
    for (size_t index = first; index < first + run_length; index++) {
        bitmap_put(pool->free, index, false);
        bitmap_put(pool->resident, index, true);
    }
    pool->blocks[first].run_length = (uint32_t)run_length;
    pool->free_count -= run_length;
    pool->taken_count += run_length;
    if (!pool->base)
        heap_draw_on(pool->vm, RESOURCE_LOW_ADDRESSES, run_length * BLOCK_BYTES,
                     pages_low_bytes_left() + pool->free_count * BLOCK_BYTES, LOW_PAGES_BYTES);
    return &pool->blocks[first];
}

void block_pool_give_back(BlockPool *pool, Block *first) {
    size_t run_length = first->run_length;
    *first = (Block){0};
    pool->taken_count -= run_length;
    add_free_blocks(pool, (size_t)(first - pool->blocks), run_length);
    block_pool_charge(pool, -(ptrdiff_t)(run_length * CHARGE_PER_BLOCK));
}

// Returns false if it used up `*allowed_blocks` first.
static bool release_run(BlockPool *pool, size_t first, size_t end, size_t *allowed_blocks) {
    while ((first = bitmap_find(pool->resident, first, end, true)) < end) {
        size_t count = MIN(bitmap_find(pool->resident, first, end, false) - first, *allowed_blocks);
        if (!count)
            return false;
        pages_release(block_start(pool, &pool->blocks[first]), count * BLOCK_BYTES);
        // Each call also costs about as much as releasing a few blocks.
        *allowed_blocks -= MIN(count + 2, *allowed_blocks);
        for (; count; count--)
            bitmap_put(pool->resident, first++, false);
    }
    return true;
}

bool block_pool_trim(BlockPool *pool, size_t spare_bytes, size_t most_bytes) {
    size_t spare = spare_bytes / BLOCK_BYTES, allowed = most_bytes / BLOCK_BYTES;
    for (size_t first = pool->first_free;
         (first = bitmap_find(pool->free, first, pool->end, true)) < pool->end;) {
        size_t end = bitmap_find(pool->free, first, pool->end, false);
        size_t kept = MIN(spare, end - first);
        spare -= kept;
        if (!release_run(pool, first + kept, end, &allowed))
            return false;
        first = end;
    }
    return true;
}
