// Growable arrays of any type. A zeroed vector is empty. One vector grows either with malloc
// (VECTOR_PUSH, then VECTOR_FREE) or in an arena (ARENA_PUSH), never both.
#pragma once

#include "core/base/arena.h"

#define VECTOR(Type)       \
    struct {               \
        Type *items;       \
        uint32_t count;    \
        uint32_t capacity; \
    }

// Returns `items` with twice the capacity, from `arena` or, if that is NULL, from malloc.
static inline void *vector_grow(Arena *arena, void *items, uint32_t *capacity, size_t item_size) {
    size_t old_bytes = *capacity * item_size;
    CHECK(*capacity <= UINT32_MAX / 2);
    *capacity = *capacity ? *capacity * 2 : 4;
    if (!arena)
        return checked_realloc(items, *capacity * item_size);
    void *grown = arena_allocate(arena, *capacity * item_size);
    return items ? memcpy(grown, items, old_bytes) : grown;
}

// The item is evaluated first, so computing it may itself push to the vector.
#define ARENA_PUSH(arena, vector, ...)                                                             \
    do {                                                                                           \
        __typeof__(*(vector)->items) pushed_item = __VA_ARGS__;                                    \
        __auto_type grown_vector = (vector);                                                       \
        if (UNLIKELY(grown_vector->count == grown_vector->capacity))                               \
            grown_vector->items = vector_grow(arena, grown_vector->items, &grown_vector->capacity, \
                                              sizeof pushed_item);                                 \
        grown_vector->items[grown_vector->count++] = pushed_item;                                  \
    } while (0)

#define VECTOR_PUSH(vector, ...) ARENA_PUSH(NULL, vector, __VA_ARGS__)
#define VECTOR_POP(vector) ((vector)->items[--(vector)->count])
#define VECTOR_LAST(vector) ((vector)->items[(vector)->count - 1])
#define VECTOR_BYTES(vector) ((vector)->capacity * sizeof *(vector)->items)
#define VECTOR_FREE(vector) (free((vector)->items), memset((vector), 0, sizeof *(vector)))

// Declares `item` as a pointer to each item in turn. The vector must not grow meanwhile.
#define VECTOR_FOR_EACH(item, vector)                                                          \
    for (__auto_type item = (vector)->items; item && item < (vector)->items + (vector)->count; \
         item++)
