// Adds up all the memory that the heap holds, and keeps it within the limit.
#include "core/heap/heap_state.h"

#include <malloc.h>
#include <stdatomic.h>

// Releasing less would not be worth the system calls.
#define LEAST_RELEASED_BYTES (64 * KIB)
#define LEAST_ADDED_ITEMS 16

void heap_add_idle_holder(Vm *vm, IdleReleaser release, void *holder) {
    VECTOR_PUSH(&vm->heap->footprint.idle_holders, (IdleHolder){release, holder});
}

void heap_count_idle(Vm *vm, ptrdiff_t bytes) {
    vm->heap->footprint.idle_bytes += (size_t)bytes;
}

void heap_count_list(Vm *vm, ptrdiff_t bytes) {
    Footprint *footprint = &vm->heap->footprint;
    size_t total = footprint->list_bytes += (size_t)bytes, peak = footprint->recent_list_bytes;
    while (total > peak &&
           !atomic_compare_exchange_weak(&footprint->recent_list_bytes, &peak, total))
        continue;
}

bool heap_list_is_large(const Vm *vm, size_t bytes) {
    return bytes >= vm->heap->footprint.list_share_bytes / 2;
}

bool heap_lists_are_large(const Vm *vm) {
    return vm->heap->footprint.list_bytes > vm->heap->footprint.list_share_bytes;
}

void *heap_list_resize(Vm *vm, void *items, uint32_t *capacity, uint32_t new_capacity,
                       size_t item_bytes) {
    if (new_capacity == *capacity)
        return items;
    heap_count_list(vm, ((ptrdiff_t)new_capacity - *capacity) * (ptrdiff_t)item_bytes);
    *capacity = new_capacity;
    if (new_capacity)
        return checked_realloc(items, new_capacity * item_bytes);
    free(items);
    return NULL;
}

void *heap_list_grow(Vm *vm, void *items, uint32_t *capacity, size_t item_bytes) {
    CHECK(*capacity <= UINT32_MAX / 2);
    uint32_t added = heap_list_is_large(vm, *capacity * item_bytes) ? *capacity / 4 : *capacity;
    return heap_list_resize(vm, items, capacity, *capacity + MAX(added, LEAST_ADDED_ITEMS),
                            item_bytes);
}

void *heap_log_grow(Vm *vm, void *items, uint32_t *capacity, size_t item_bytes) {
    if (heap_list_is_large(vm, *capacity * item_bytes) && !vm->heap->is_collecting)
        heap_nursery_is_full(vm);
    return heap_list_grow(vm, items, capacity, item_bytes);
}

static size_t bytes_besides_lists(const Vm *vm) {
    const Heap *heap = vm->heap;
    size_t bytes = heap_charged_bytes(vm) + heap->footprint.idle_bytes;
    return bytes + footprint_of_barriers(heap, bytes - heap->budget.external_bytes);
}

size_t heap_free_bytes(const Vm *vm) {
    const Heap *heap = vm->heap;
    size_t taken =
        bytes_besides_lists(vm) - heap->footprint.idle_bytes + heap->footprint.list_bytes;
    return excess(heap->budget.granted_limit_bytes, taken);
}

// Idle memory stays out of the slack and of the room that is kept for lists, since a thread whose
// list grows can release none of it.
static size_t bytes_in_the_way(const Vm *vm) {
    const Heap *heap = vm->heap;
    return excess(bytes_besides_lists(vm) + heap->footprint.freed_bytes, heap->budget.usable_bytes);
}

static NOINLINE void release_idle_memory(Vm *vm) {
    Footprint *footprint = &vm->heap->footprint;
    if (footprint->freed_bytes >= LEAST_RELEASED_BYTES) {
        malloc_trim(0);
        footprint->freed_bytes = 0;
    }
    VECTOR_FOR_EACH (idle, &footprint->idle_holders)
        if (footprint->idle_bytes && bytes_in_the_way(vm))
            idle->release(idle->holder, MAX(bytes_in_the_way(vm), LEAST_RELEASED_BYTES));
}

void footprint_update(Vm *vm) {
    Footprint *footprint = &vm->heap->footprint;
    size_t list_bytes = footprint->recent_list_bytes;
    if (UNLIKELY(list_bytes != footprint->noted_list_bytes ||
                 list_bytes != footprint->list_bytes)) {
        list_bytes = atomic_exchange(&footprint->recent_list_bytes, 0);
        heap_count_list(vm, 0);
        footprint->noted_list_bytes = footprint->list_bytes;
        budget_divide_limit(vm->heap);
    }
    if (UNLIKELY(bytes_in_the_way(vm)))
        release_idle_memory(vm);
    footprint->peak_bytes = MAX(footprint->peak_bytes, bytes_besides_lists(vm) + list_bytes);
    size_t bound = MIN(excess(footprint->peak_bytes, list_bytes),
                       excess(vm->heap->budget.usable_bytes, footprint->freed_bytes));
    footprint->quiet_bytes = bound - footprint_of_barriers(vm->heap, bound);
}

void footprint_enforce(Vm *vm) {
    const Heap *heap = vm->heap;
    footprint_update(vm);
    if (UNLIKELY(heap->footprint.peak_bytes > heap->budget.granted_limit_bytes))
        heap_out_of_memory(vm, "the heap needed %zu KiB, past its limit of %zu KiB (%s)",
                           align_up(heap->footprint.peak_bytes, KIB) / KIB,
                           heap->budget.granted_limit_bytes / KIB,
                           budget_limit_hint(&heap->budget));
}

size_t heap_peak_bytes(const Vm *vm) {
    return vm->heap->footprint.peak_bytes;
}
