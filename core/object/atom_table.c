// The weak table of atoms: open addressing with linear probing, at most half full. Each entry
// repeats its atom's hash, so probing and rehashing touch no cell.
#include "core/heap/footprint.h"
#include "core/heap/heap.h"
#include "core/object/string.h"

enum { MIN_CAPACITY = 4096 };
// Low addresses are scarce, so a longer atom is only a slice of characters that lie elsewhere.
enum { MOST_PINNED_CHARACTERS = 128 };

typedef struct AtomEntry {
    uint32_t hash; // Zero in an empty entry.
    NARROW(String) atom;
} AtomEntry;

typedef struct AtomTable {
    AtomEntry *entries;
    uint32_t capacity; // A power of two.
    uint32_t count;
    uint32_t swept_count; // Entries that the sweep in progress has passed.
} AtomTable;

static uint32_t home_of(const AtomTable *table, uint32_t hash) {
    return hash >> 1 & (table->capacity - 1);
}

static uint32_t next_index(const AtomTable *table, uint32_t index) {
    return (index + 1) & (table->capacity - 1);
}

static void place(AtomTable *table, AtomEntry entry) {
    uint32_t index = home_of(table, entry.hash);
    while (table->entries[index].hash)
        index = next_index(table, index);
    table->entries[index] = entry;
}

static void resize(Vm *vm, AtomTable *table, uint32_t capacity) {
    AtomTable old = *table;
    heap_grow_external_table(vm, capacity * sizeof(AtomEntry));
    table->entries = checked_calloc(capacity, sizeof(AtomEntry));
    table->capacity = capacity;
    table->swept_count = 0;
    for (uint32_t i = 0; i < old.capacity; i++) {
        if (old.entries[i].hash)
            place(table, old.entries[i]);
    }
    free(old.entries);
    heap_charge_external(vm, -(ptrdiff_t)(old.capacity * sizeof(AtomEntry)));
}

static void shrink(Vm *vm, AtomTable *table) {
    resize(vm, table, (uint32_t)next_power_of_two(MAX(table->count * 4, MIN_CAPACITY)));
}

static bool is_mostly_empty(const AtomTable *table) {
    return table->capacity > MIN_CAPACITY && table->count < table->capacity / 16;
}

static String *new_flat_atom(Vm *vm, Text text, bool is_wide) {
    FlatString *atom = heap_allocate_pinned(vm, CELL_FLAT_LATIN1 + is_wide, vm->string_shape,
                                            sizeof(FlatString) + ((size_t)text.length << is_wide));
    text_copy(atom->characters, is_wide, text);
    return &atom->string;
}

static String *new_sliced_atom(Vm *vm, Text text, bool is_wide) {
    FlatString *parent = string_allocate(vm, text.length, is_wide);
    text_copy(parent->characters, is_wide, text);
    SliceString *atom =
        heap_allocate_pinned(vm, CELL_SLICE_LATIN1 + is_wide, vm->string_shape, sizeof *atom);
    STORE(vm, atom, parent, parent);
    return &atom->string;
}

static String *add_atom(Vm *vm, Text text, uint32_t hash, bool is_from_source) {
    bool is_wide = !text_fits_latin1(text);
    String *atom = text.length <= MOST_PINNED_CHARACTERS || is_from_source
                       ? new_flat_atom(vm, text, is_wide)
                       : new_sliced_atom(vm, text, is_wide);
    atom->length = text.length;
    atom->hash_or_atom = hash;
    AtomTable *table = vm->atoms;
    if (++table->count > table->capacity / 2)
        resize(vm, table, table->capacity * 2);
    else if (is_mostly_empty(table))
        shrink(vm, table);
    place(table, (AtomEntry){hash, narrow(atom)});
    return atom;
}

static String *find_or_add_atom(Vm *vm, Text text, uint32_t hash, bool is_from_source) {
    const AtomTable *table = vm->atoms;
    for (uint32_t i = home_of(table, hash); table->entries[i].hash; i = next_index(table, i)) {
        String *atom = widen(table->entries[i].atom);
        if (table->entries[i].hash == hash && text_equals(string_text(vm, atom), text) &&
            heap_keep_alive(vm, atom))
            return atom;
    }
    return add_atom(vm, text, hash, is_from_source);
}

String *atom_from_text(Vm *vm, Text text) {
    return find_or_add_atom(vm, text, text_hash(text), false);
}

String *atom_from_source(Vm *vm, Text text) {
    return find_or_add_atom(vm, text, text_hash(text), true);
}

String *atom_from_ascii(Vm *vm, const char *text) {
    return atom_from_text(vm, text_from_ascii(text));
}

String *string_intern(Vm *vm, String *string) {
    if (string_is_atom(string))
        return string;
    Narrow known = string->hash_or_atom;
    if (known && !(known & 1))
        return widen(known);
    Text text = string_text(vm, string);
    String *atom = find_or_add_atom(vm, text, known ? known : text_hash(text), false);
    STORE_NARROW(vm, string, hash_or_atom, atom);
    return atom;
}

// Moves later entries of the same cluster back, so that no probe meets an empty entry too early.
static void remove_entry(AtomTable *table, uint32_t empty) {
    uint32_t mask = table->capacity - 1;
    for (uint32_t i = next_index(table, empty); table->entries[i].hash; i = next_index(table, i)) {
        if (probe_passes(home_of(table, table->entries[i].hash), empty, i, mask)) {
            table->entries[empty] = table->entries[i];
            empty = i;
        }
    }
    table->entries[empty] = (AtomEntry){0};
    table->count--;
}

bool atom_table_sweep(Vm *vm, ptrdiff_t *work_left) {
    AtomTable *table = vm->atoms;
    for (; table->swept_count < table->capacity; *work_left -= WORK_PER_WEAK_ENTRY) {
        if (*work_left <= 0)
            return false;
        AtomEntry entry = table->entries[table->swept_count];
        if (entry.hash && !heap_pinned_is_live(vm, widen(entry.atom)))
            remove_entry(table, table->swept_count);
        else
            table->swept_count++;
    }
    table->swept_count = 0;
    if (is_mostly_empty(table) && sweep_has_time_to_rehash(work_left, table->capacity))
        shrink(vm, table);
    heap_note_transient(vm, table->capacity * sizeof(AtomEntry));
    return true;
}

void strings_initialize(Vm *vm) {
    vm->atoms = checked_calloc(1, sizeof(AtomTable));
    resize(vm, vm->atoms, MIN_CAPACITY);
    vm->empty_string = atom_from_ascii(vm, "");
    for (uint32_t unit = 0; unit <= MAX_LATIN1; unit++)
        vm->character_strings[unit] = atom_from_text(vm, text_from_latin1(&(uint8_t){unit}, 1));
}

void strings_destroy(Vm *vm) {
    free(vm->atoms->entries);
    free(vm->atoms);
}
