#include "collectors/parts/relocation.h"

// One slot can be a root twice over, and `update` may not recognize an address that it has already
// changed. So the new values are all worked out before any is stored.
typedef struct RootUpdate {
    Trace trace;
    Visitor *update;
    Vm *vm;
    VECTOR(Value) values;
    uint32_t stored_count;
} RootUpdate;

void visitor_skip_narrow(Visitor *visitor, Narrow reference) {}

static void compute_root(Visitor *visitor, Value *slot) {
    RootUpdate *roots = (RootUpdate *)visitor;
    HEAP_LIST_PUSH(roots->vm, &roots->values, *slot);
    roots->update->visit(roots->update, &VECTOR_LAST(&roots->values));
}

static void store_root(Visitor *visitor, Value *slot) {
    RootUpdate *roots = (RootUpdate *)visitor;
    *slot = roots->values.items[roots->stored_count++];
}

static void update_slots(void *context, Value *first, Value *end) {
    Visitor *update = context;
    for (Value *slot = first; slot < end; slot++)
        if (is_cell(*slot) && !is_pinned(as_cell(*slot)))
            update->visit(update, slot);
}

static void update_blocks(const BlockPool *pool, const BlockList *blocks, Visitor *update) {
    VECTOR_FOR_EACH (block, blocks) {
        FOR_EACH_LIVE_CELL (cell, pool, *block)
            cell_visit_all_slots(cell, cell_size(cell), update_slots, update, update);
    }
}

void relocate_outside_references(Spaces *spaces, Visitor *update) {
    RootUpdate roots = {
        {{compute_root, visitor_skip_narrow}, COLLECTION_YOUNG}, update, spaces->vm};
    heap_visit_roots(spaces->vm, &roots.trace);
    update_blocks(&spaces->pinned.pool, &spaces->pinned.small.blocks, update);
    update_blocks(&spaces->pinned.pool, &spaces->pinned.large.runs, update);
    update_blocks(&spaces->old.pool, &spaces->old.large.runs, update);
    roots.trace.visitor.visit = store_root;
    heap_visit_roots(spaces->vm, &roots.trace);
    ASSERT(roots.stored_count == roots.values.count);
    HEAP_LIST_FREE(spaces->vm, &roots.values);
    heap_visit_listed_cells(spaces->vm, update);
}
