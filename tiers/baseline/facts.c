// Keeps the table of facts, and hands out machine registers, least recently used first.
#include "tiers/baseline/compiler.h"

#include "core/base/byte_vector.h"
#include "core/object/string.h"

enum : RegisterSet {
    CACHE_REGISTERS = GENERAL_REGISTERS & ~UNCACHED_REGISTERS,
    CACHE_FLOATS = FLOAT_REGISTERS & ~UNCACHED_REGISTERS,
};

#define FOR_EACH_FACT(fact, known) \
    for (__auto_type fact = (known)->facts; fact < (known)->facts + MAX_FACTS; fact++)

static uint32_t now(const Compiler *c) {
    return c->instruction.offset + 1;
}

// A unique shape is its object's for life, and a primitive's never changes.
static bool is_permanent(Narrow reference) {
    const Shape *shape = widen(reference);
    return shape_is_unique(shape) || shape->object_kind < CELL_OBJECT;
}

ALWAYS_INLINE Fact constant_fact(Value value) {
    Fact fact = unknown_fact(types_of_value(value));
    fact.is_constant = true;
    fact.constant = value;
    fact.shape = is_reference(value) ? as_cell(value)->shape : 0;
    fact.is_shape_certain = fact.shape && is_permanent(fact.shape);
    return fact;
}

// Registers.

RegisterSet registers_of(const Fact *fact) {
    uint64_t one = 1;
    return (one << fact->boxed | one << fact->raw | one << fact->floating) & ~(one << NO_REGISTER);
}

static void drop_registers(Fact *fact) {
    fact->boxed = fact->raw = fact->floating = NO_REGISTER;
}

static void evict(Compiler *c, Register r) {
    FOR_EACH_FACT(fact, &c->known) {
        fact->boxed = fact->boxed == r ? NO_REGISTER : fact->boxed;
        fact->raw = fact->raw == r ? NO_REGISTER : fact->raw;
        fact->floating = fact->floating == r ? NO_REGISTER : fact->floating;
    }
}

static ALWAYS_INLINE Register take_from(Compiler *c, RegisterSet pool) {
    RegisterUse *use = &c->registers;
    RegisterSet candidates = pool & ~use->taken;
    CHECK(candidates);
    uint64_t caching = 0, one = 1;
    FOR_EACH_FACT(fact, &c->known) {
        caching |=
            pool == CACHE_FLOATS ? one << fact->floating : one << fact->boxed | one << fact->raw;
    }
    Register chosen = __builtin_ctzll(candidates & ~caching ?: candidates);
    if (caching & REGISTER_BIT(chosen)) {
        FOR_EACH_REGISTER(r, candidates) {
            chosen = use->last_use[r] < use->last_use[chosen] ? r : chosen;
        }
        evict(c, chosen);
    }
    use->taken |= REGISTER_BIT(chosen);
    use->last_use[chosen] = now(c);
    return chosen;
}

Register take_register(Compiler *c) {
    return take_from(c, CACHE_REGISTERS);
}

Register take_float_register(Compiler *c) {
    return take_from(c, CACHE_FLOATS);
}

// The table.

static Fact *touch(Compiler *c, Fact *fact) {
    uint32_t *last_use = c->registers.last_use;
    c->registers.taken |= registers_of(fact);
    fact->last_use = last_use[fact->boxed] = last_use[fact->raw] = last_use[fact->floating] =
        now(c);
    return fact;
}

_Static_assert(MAX_FACTS == BYTE_VECTOR_SIZE, "one vector holds all the hints");

static Fact *find_fact(Knowledge *known, int32_t slot) {
    uint32_t matches = byte_vector_top_bits(byte_vector_load(known->hints) == (uint8_t)slot);
    for (; matches; matches &= matches - 1) {
        Fact *fact = &known->facts[__builtin_ctz(matches)];
        if (fact->slot == slot)
            return fact;
    }
    return NULL;
}

static Fact *put_fact(Knowledge *known, Fact *entry, Fact fact) {
    known->hints[entry - known->facts] = (uint8_t)fact.slot;
    *entry = fact;
    return entry;
}

static Fact fact_in_memory(int32_t slot) {
    Fact fact = unknown_fact(ALL_TYPES);
    fact.slot = (int16_t)slot;
    return fact;
}

// An unused one, or else the least recently used.
static Fact *spare_fact(Knowledge *known) {
    Fact *oldest = known->facts;
    FOR_EACH_FACT(fact, known) {
        if (fact->slot == NO_SLOT)
            return fact;
        if (fact->last_use < oldest->last_use)
            oldest = fact;
    }
    return oldest;
}

Fact *slot_fact(Compiler *c, int32_t slot) {
    Fact *fact = find_fact(&c->known, slot);
    if (!fact)
        fact = put_fact(&c->known, spare_fact(&c->known), fact_in_memory(slot));
    return touch(c, fact);
}

Fact peek_slot(Compiler *c, int32_t slot) {
    const Fact *fact = find_fact(&c->known, slot);
    return fact ? *fact : fact_in_memory(slot);
}

Fact *operand_fact(Compiler *c, int index) {
    return slot_fact(c, operand(c, index));
}

Fact *accumulator(Compiler *c) {
    Fact *fact = &c->known.accumulator;
    ASSERT(c->known.condition == IF_ALWAYS);
    return fact->slot == NO_SLOT ? fact : slot_fact(c, fact->slot);
}

ALWAYS_INLINE void set_accumulator(Compiler *c, Fact fact) {
    c->known.accumulator = fact.slot == NO_SLOT ? fact : fact_in_memory(fact.slot);
    c->known.condition = IF_ALWAYS;
}

void clear_accumulator(Compiler *c) {
    set_accumulator(c, constant_fact(VALUE_UNDEFINED));
}

void set_accumulator_to_condition(Compiler *c, Condition condition) {
    c->known.accumulator = unknown_fact(BOOLEAN_TYPE);
    c->known.condition = condition;
}

static void box_condition(Compiler *c) {
    if (c->known.condition == IF_ALWAYS)
        return;
    Register boxed = take_register(c);
    emit_box_condition(&c->assembler, boxed, c->known.condition);
    set_accumulator(c, boxed_fact(boxed, BOOLEAN_TYPE));
}

void begin_instruction(Compiler *c, bool is_accumulator_live, bool keeps_condition) {
    c->registers.taken = 0;
    if (!is_accumulator_live) {
        clear_accumulator(c);
        c->accumulator_at_start = unknown_fact(0);
        return;
    }
    if (!keeps_condition)
        box_condition(c);
    c->accumulator_at_start = c->known.accumulator;
    touch(c, &c->known.accumulator);
}

// Gives the accumulator a fact of its own, in `boxed`.
static void move_accumulator(Compiler *c, Register boxed) {
    Fact fact = *accumulator(c);
    peek_into(c, &fact, boxed);
    evict(c, boxed);
    drop_registers(&fact);
    fact.slot = NO_SLOT;
    fact.boxed = boxed;
    c->registers.taken |= REGISTER_BIT(boxed);
    set_accumulator(c, fact);
}

void settle_accumulator(Compiler *c) {
    box_condition(c);
    move_accumulator(c, RESULT_REGISTER);
}

// Before the slot is written. Returns its fact, if it has one.
static Fact *vacate_slot(Compiler *c, int32_t slot) {
    if (c->known.accumulator.slot == slot)
        move_accumulator(c, take_register(c));
    return find_fact(&c->known, slot);
}

void forget_slot(Compiler *c, int32_t slot) {
    Fact *fact = vacate_slot(c, slot);
    if (fact)
        *fact = unknown_fact(ALL_TYPES);
}

void store_slot(Compiler *c, int32_t slot, Fact *value) {
    if (value->slot == slot)
        return;
    Operand stored = peek_storable(c, value, TEMPORARY_0);
    Fact fact = *value;
    bool is_accumulator = value == &c->known.accumulator;
    if (!is_accumulator)
        drop_registers(&fact);
    Fact *entry = vacate_slot(c, slot) ?: spare_fact(&c->known);
    asm_store(&c->assembler, WIDTH_64, at_slot(slot), stored);
    fact.slot = (int16_t)slot;
    touch(c, put_fact(&c->known, entry, fact));
    if (is_accumulator)
        set_accumulator(c, fact);
}

void forget_everything(Compiler *c) {
    FOR_EACH_FACT(fact, &c->known)
    *fact = unknown_fact(ALL_TYPES);
    set_accumulator(c, boxed_fact(RESULT_REGISTER, ALL_TYPES));
}

void forget_volatile(Compiler *c) {
    FOR_EACH_FACT(fact, &c->known) {
        drop_registers(fact);
        fact->is_shape_certain = fact->is_shape_certain && is_permanent(fact->shape);
    }
    c->registers.taken = 0;
}

void forget_recent(Compiler *c) {
    FOR_EACH_FACT(fact, &c->known) {
        if (fact->last_use == now(c))
            *fact = unknown_fact(ALL_TYPES);
    }
}

void forget_shape(Compiler *c, Narrow shape) {
    FOR_EACH_FACT(fact, &c->known)
    fact->is_shape_certain &= fact->shape != shape;
    c->known.accumulator.is_shape_certain &= c->known.accumulator.shape != shape;
}

static void intersect_facts(Fact *into, const Fact *other) {
    into->types |= other->types;
    into->is_constant &= other->is_constant && is_identical(into->constant, other->constant);
    into->shape = into->shape == other->shape ? into->shape : 0;
    into->is_shape_certain &= other->is_shape_certain && into->shape;
    into->boxed = into->boxed == other->boxed ? into->boxed : NO_REGISTER;
    into->raw = into->raw == other->raw ? into->raw : NO_REGISTER;
    into->floating = into->floating == other->floating ? into->floating : NO_REGISTER;
}

void intersect_knowledge(Knowledge *into, const Knowledge *other) {
    FOR_EACH_FACT(fact, into) {
        if (fact->slot == NO_SLOT)
            continue;
        const Fact *match = find_fact((Knowledge *)other, fact->slot);
        if (match)
            intersect_facts(fact, match);
        else
            *fact = unknown_fact(ALL_TYPES);
    }
    intersect_facts(&into->accumulator, &other->accumulator);
}

unsigned barrier_elisions(const Fact *fact) {
    if (!(fact->types & CELL_TYPES))
        return STORES_NON_CELL;
    return fact->is_constant && is_pinned(as_cell(fact->constant)) ? STORES_PINNED
                                                                   : STORES_ANYTHING;
}
