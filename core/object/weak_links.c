// Open addressing with linear probing, at most half full.
#include "core/object/weak_links.h"

#include "core/heap/footprint.h"
#include "core/heap/heap.h"

#define MIN_CAPACITY 512

typedef struct LinkTable {
    Link *entries;
    uint32_t capacity;
    uint32_t count;
    uint32_t swept_count; // Entries that the sweep in progress has passed.
} LinkTable;

static uint32_t home_of(Link link) {
    uint64_t mixed = ((uint64_t)link.from << 32 | link.name) + link.label * UINT64_C(0x10001);
    return mixed * UINT64_C(0x9e3779b97f4a7c15) >> 36;
}

// The matching entry, or the empty one where it belongs.
static Link *find_entry(const LinkTable *table, Link wanted) {
    uint32_t mask = table->capacity - 1;
    for (uint32_t i = home_of(wanted);; i++) {
        Link *entry = &table->entries[i & mask];
        if (!entry->to || (entry->from == wanted.from && entry->name == wanted.name &&
                           entry->label == wanted.label))
            return entry;
    }
}

static void rehash(Vm *vm, LinkTable *table) {
    LinkTable old = *table;
    table->capacity = (uint32_t)next_power_of_two(MAX(old.count * 3, MIN_CAPACITY));
    heap_grow_external_table(vm, table->capacity * sizeof(Link));
    table->entries = checked_calloc(table->capacity, sizeof(Link));
    table->swept_count = 0;
    for (uint32_t i = 0; i < old.capacity; i++) {
        if (old.entries[i].to)
            *find_entry(table, old.entries[i]) = old.entries[i];
    }
    free(old.entries);
    heap_charge_external(vm, -(ptrdiff_t)(old.capacity * sizeof(Link)));
}

static bool is_mostly_empty(const LinkTable *table) {
    return table->capacity > MIN_CAPACITY && table->count < table->capacity / 16;
}

void *link_follow(Vm *vm, Link link) {
    void *target = widen(find_entry(vm->links, link)->to);
    return target && heap_keep_alive(vm, target) ? target : NULL;
}

void *link_remember(Vm *vm, Link link, void *target) {
    LinkTable *table = vm->links;
    link.to = narrow(target);
    Link *entry = find_entry(table, link);
    table->count += !entry->to;
    *entry = link;
    if (table->count * 2 > table->capacity || is_mostly_empty(table))
        rehash(vm, table);
    return target;
}

// Moves later entries of the same cluster back, so that no probe meets an empty entry too early.
static void remove_entry(LinkTable *table, uint32_t empty) {
    uint32_t mask = table->capacity - 1;
    for (uint32_t i = (empty + 1) & mask; table->entries[i].to; i = (i + 1) & mask) {
        if (probe_passes(home_of(table->entries[i]), empty, i, mask)) {
            table->entries[empty] = table->entries[i];
            empty = i;
        }
    }
    table->entries[empty].to = 0;
    table->count--;
}

static bool is_dead(Vm *vm, Link link) {
    return link.to && (!heap_pinned_is_live(vm, widen(link.to)) ||
                       (link.from && !heap_pinned_is_live(vm, widen(link.from))));
}

bool links_sweep(Vm *vm, ptrdiff_t *work_left) {
    LinkTable *table = vm->links;
    for (; table->swept_count < table->capacity; *work_left -= WORK_PER_WEAK_ENTRY) {
        if (*work_left <= 0)
            return false;
        if (is_dead(vm, table->entries[table->swept_count]))
            remove_entry(table, table->swept_count);
        else
            table->swept_count++;
    }
    table->swept_count = 0;
    if (is_mostly_empty(table) && sweep_has_time_to_rehash(work_left, table->capacity))
        rehash(vm, table);
    heap_note_transient(vm, table->capacity * sizeof(Link));
    return true;
}

void links_initialize(Vm *vm) {
    vm->links = checked_calloc(1, sizeof(LinkTable));
    rehash(vm, vm->links);
}

void links_destroy(Vm *vm) {
    free(vm->links->entries);
    free(vm->links);
}
