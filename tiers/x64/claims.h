// --assert-types. A claim is one thing that a compiler has inferred about a value, its subject.
// Compiled code hands the claim and the value to C, so the check shares nothing with the fast
// paths.
#pragma once

#include "tiers/x64/emit.h"
#include "tiers/x64/types.h"

typedef enum ClaimKind : uint8_t {
    // Of a boxed value:
    CLAIM_TYPES,
    CLAIM_SHAPES,
    CLAIM_HAS_SLOT,     // It is a cell that reaches past `offset` plus `other` slots.
    CLAIM_IDENTICAL,    // To `other`.
    CLAIM_TRUNCATES_TO, // `other` is its ToInt32, raw.
    CLAIM_UNBOXES_TO,   // `other` is the same number, as the bits of a double.
    // Of raw bits:
    CLAIM_RANGE,   // An int32 from `low` to `high`, with the upper half clear.
    CLAIM_BELOW,   // An int32 that is a valid index for the length `other`.
    CLAIM_BOXABLE, // A double, and no NaN that boxing would turn into something else.
} ClaimKind;

typedef struct Claim {
    ClaimKind kind;
    uint32_t place; // The id of an optimizer's node, or the offset of a baseline instruction.
    union {
        Types types;
        NARROW(Shape) shapes[MAX_POLYMORPHISM]; // Zero where unused.
        int32_t offset;
        struct {
            int64_t low, high;
        };
    };
} Claim;

// Aborts the program, as it runs, unless the claim holds. The operands are registers of either
// sort, immediates, or memory that does not depend on RSP. Only the flags and SCRATCH change.
void emit_claim(Assembler *a, const Claim *claim, X64Operand subject, X64Operand other);

// As what follows the subject: "is int32 or double".
void claim_print(FILE *out, const Claim *claim);
