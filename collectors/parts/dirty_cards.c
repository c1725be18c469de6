// The cards of every block in use are read, so the search grows with the old generation.
#include "collectors/parts/dirty_cards.h"

// The start of the first dirty card from `from` on, which it cleans, or `end`.
static char *take_dirty_card(const Spaces *spaces, char *from, char *end) {
    uint8_t *first = card_of(heap_fast_paths(spaces->vm), from);
    uint8_t *card = memchr(first, CARD_DIRTY, (size_t)(end - from) / CARD_BYTES);
    if (!card)
        return end;
    *card = CARD_CLEAN;
    return from + (card - first) * CARD_BYTES;
}

#define FOR_EACH_DIRTY_CARD(card, spaces, start, end)                    \
    for (char *card = take_dirty_card(spaces, start, end); card < (end); \
         card = take_dirty_card(spaces, card + CARD_BYTES, end))

// A card also covers its cells' dead neighbours, whose references are stale.
static size_t search_block(Spaces *spaces, const SizeClassSpace *space, const Block *block,
                           bool is_counted, WorkStack *stack) {
    char *start = block_start(space->pool, block), *end = start + BLOCK_BYTES, *cell = start;
    size_t bytes = block->cell_bytes, count = 0;
    FOR_EACH_DIRTY_CARD(card, spaces, start, end) {
        for (cell = MAX(cell, card - (size_t)(card - start) % bytes);
             cell < card + CARD_BYTES && cell + bytes <= end; cell += bytes) {
            bool is_in_use = was_live(space->pool, cell) ||
                             (is_counted && size_class_space_has_filled(space, block, cell));
            if (is_in_use && ((Cell *)cell)->collector_bits & UNLOGGED) {
                WORK_PUSH(spaces->vm, stack, (WorkItem){(Cell *)cell});
                count++;
            }
        }
    }
    return count;
}

static void search_large_cell(Spaces *spaces, const BlockPool *pool, const Block *run) {
    char *start = block_start(pool, run), *end = start + run->run_length * BLOCK_BYTES;
    Cell *cell = (Cell *)start;
    FOR_EACH_DIRTY_CARD(card, spaces, start, end) {
        char *card_end = MIN(card + CARD_BYTES, start + cell_size(cell));
        for (Value *slot = (Value *)card; slot < (Value *)card_end; slot++)
            if (copy_space_covers(&spaces->copying, slot->bits))
                remember_slot(&spaces->remembered, cell, slot);
    }
}

static size_t search_space(Spaces *spaces, const MarkSweepSpace *space, WorkStack *stack) {
    size_t count = 0;
    VECTOR_FOR_EACH (block, &space->small.blocks)
        count += search_block(spaces, &space->small, *block, true, stack);
    VECTOR_FOR_EACH (block, &space->small.uncounted)
        count += search_block(spaces, &space->small, *block, false, stack);
    VECTOR_FOR_EACH (run, &space->large.runs)
        search_large_cell(spaces, &space->pool, *run);
    VECTOR_FOR_EACH (run, &space->large.uncounted)
        if (was_live(&space->pool, block_start(&space->pool, *run)))
            search_large_cell(spaces, &space->pool, *run);
    return count;
}

size_t take_dirty_cards(Spaces *spaces, WorkStack *stack) {
    size_t count = search_space(spaces, &spaces->old, stack);
    return count + search_space(spaces, &spaces->pinned, stack);
}
