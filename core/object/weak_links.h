// One weak table that leads from a shape, a name or both to a pinned cell: transitions, the
// watchpoints of properties, and registered symbols. A link keeps nothing alive, and lasts while
// its shape and its target do. The target must keep the name alive.
#pragma once

#include "core/object/key.h"

typedef enum LinkKind {
    LINK_ADD_PROPERTY,
    LINK_CHANGE_ELEMENTS_KIND,
    LINK_ADD_FLAGS,
    LINK_NEW_ROOT,
    LINK_WATCHPOINT,
    LINK_REGISTERED_SYMBOL,
} LinkKind;

typedef struct Link {
    NARROW(Shape) from;
    NARROW(Name) name;
    uint32_t label;
    Narrow to; // Zero in an empty entry.
} Link;

// `from` or `name` may be NULL. `detail` has 16 bits.
static inline Link link_from(const Shape *from, const Name *name, LinkKind kind, uint32_t detail) {
    return (Link){narrow(from), narrow(name), kind << 16 | detail, 0};
}

// The target, or NULL.
void *link_follow(Vm *vm, Link link);
// Returns `target`, which replaces any earlier one.
void *link_remember(Vm *vm, Link link, void *target);

void links_initialize(Vm *vm);
void links_destroy(Vm *vm);
// Drops the links that a full collection found dead.
bool links_sweep(Vm *vm, ptrdiff_t *work_left);
