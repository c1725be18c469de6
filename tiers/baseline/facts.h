// What the baseline compiler knows, at one point in the code, about the accumulator and a few
// slots: their types, and which machine registers hold them in which form.
//
// The UNCACHED_REGISTERS cache nothing, so any sequence may use them. A `load`
// function may fill a register and remembers it; a `peek` function remembers nothing, so it is safe
// on one of several paths. Registers that an instruction has been given are its own until it ends.
#pragma once

#include "core/fastpath/types.h"
#include "tiers/emit/emit.h"

typedef struct Compiler Compiler;

enum { NO_SLOT = 0 };

#define UNCACHED_REGISTERS                                                           \
    (REGISTER_BIT(TEMPORARY_0) | REGISTER_BIT(TEMPORARY_1) | REGISTER_BIT(FLOAT_0) | \
     REGISTER_BIT(FLOAT_1))

typedef struct Fact {
    Value constant;
    NARROW(Shape) shape; // Its likely shape, or zero.
    uint32_t last_use;   // An instruction's offset, plus one.
    int16_t slot;        // NO_SLOT for an accumulator that is in no slot.
    Types types;
    bool is_constant : 1;
    bool is_shape_certain : 1;
    Register boxed;    // Each may be NO_REGISTER.
    Register raw;      // ToInt32 of it.
    Register floating; // It as a double.
} Fact;

enum { MAX_FACTS = 16 };

typedef struct Knowledge {
    Fact facts[MAX_FACTS];    // Unused ones have NO_SLOT.
    uint8_t hints[MAX_FACTS]; // The low byte of each one's slot, to search all at once.
    Fact accumulator;         // If it has a slot, the fact for that slot stands for it.
    Condition condition;      // Unless IF_ALWAYS, the accumulator is whether this holds.
} Knowledge;

typedef struct RegisterUse {
    RegisterSet taken;                  // Those that the instruction holds.
    uint32_t last_use[NO_REGISTER + 1]; // As in a Fact.
} RegisterUse;

static inline bool is_surely(const Fact *fact, Types types) {
    return !(fact->types & ~types & ALL_BUT_HOLE);
}

static inline Fact unknown_fact(Types types) {
    return (Fact){
        .types = types, .boxed = NO_REGISTER, .raw = NO_REGISTER, .floating = NO_REGISTER};
}

static inline Fact boxed_fact(Register boxed, Types types) {
    Fact fact = unknown_fact(types);
    fact.boxed = boxed;
    return fact;
}

static inline Fact int32_fact(Register raw) {
    Fact fact = unknown_fact(INT32_TYPE);
    fact.raw = raw;
    return fact;
}

static inline Fact double_fact(Register floating) {
    Fact fact = unknown_fact(DOUBLE_TYPE);
    fact.floating = floating;
    return fact;
}

Fact constant_fact(Value value);

// These pointers are good until the instruction ends or writes the slot.
Fact *accumulator(Compiler *c);
Fact *slot_fact(Compiler *c, int32_t slot);
Fact *operand_fact(Compiler *c, int index);
// A copy, which makes no room for a new fact: for lists of any length.
Fact peek_slot(Compiler *c, int32_t slot);

void set_accumulator(Compiler *c, Fact fact);
void clear_accumulator(Compiler *c); // To undefined, when nothing will read it.
void set_accumulator_to_condition(Compiler *c, Condition condition);
// Boxes the accumulator into RESULT_REGISTER, with only a move if it is a boolean constant.
void settle_accumulator(Compiler *c);
void store_slot(Compiler *c, int32_t slot, Fact *value);
// For a slot that other code is about to write.
void forget_slot(Compiler *c, int32_t slot);

void begin_instruction(Compiler *c, bool is_accumulator_live, bool keeps_condition);
// Knows nothing but that the accumulator is in RESULT_REGISTER.
void forget_everything(Compiler *c);
// What a call may change: registers and shapes.
void forget_volatile(Compiler *c);
// What this instruction may have learned from its guards.
void forget_recent(Compiler *c);
// An object with this shape moves to another.
void forget_shape(Compiler *c, Narrow shape);
// Keeps in `into` only what `other` says too.
void intersect_knowledge(Knowledge *into, const Knowledge *other);

RegisterSet registers_of(const Fact *fact);
Register take_register(Compiler *c);
Register take_float_register(Compiler *c);

// Misses unless the value has one of these types.
void guard_types(Compiler *c, Fact *fact, Types types);
void check_types(Compiler *c, Register boxed, Types known, Types wanted);

Register load_boxed(Compiler *c, Fact *fact);
// These guard the type. load_truncated is ToInt32 of any of `types`: numbers, booleans or nullish.
Register load_int32(Compiler *c, Fact *fact);
Register load_double(Compiler *c, Fact *fact);
Register load_truncated(Compiler *c, Fact *fact, Types types);
// An immediate, a register or memory whose low 32 bits are the int32.
Operand load_int32_operand(Compiler *c, Fact *fact);

// These return `spare` or a register that already holds the value.
Register peek_boxed(Compiler *c, const Fact *fact, Register spare);
Register peek_double(Compiler *c, const Fact *fact, Register spare);
// Only the low 32 bits of the result count.
Register peek_truncated(Compiler *c, const Fact *fact, Types types, Register spare);
// The same, or an immediate.
Operand peek_storable(Compiler *c, const Fact *fact, Register spare);
void peek_into(Compiler *c, const Fact *fact, Register target);
void push_fact(Compiler *c, const Fact *fact);

// The BarrierElisions that apply to storing it.
unsigned barrier_elisions(const Fact *fact);
