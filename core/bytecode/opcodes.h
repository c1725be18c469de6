// The bytecode: a register machine with an accumulator. This table is the one definition of each
// opcode's operands, effects and traits; decoding, printing and liveness derive from it. An
// opcode's number means nothing, so no code compares or adds them.
//
// An instruction is a 16-bit opcode and then its operands, unaligned, with no prefixes:
//
//   REG, OUT, INOUT  16 bits  a register that is read, written or both: a signed frame slot
//   U16              16 bits  a small unsigned number
//   LIST             16 bits  a count, and then that many registers that are read. Always last.
//   IMM              32 bits  a signed number
//   CONST            32 bits  an index into the constant pool
//   JUMP             32 bits  a distance in bytes from the start of the instruction
//   ARITH, PROPERTY, GLOBAL, CALL, LITERAL
//                    32 bits  an index among the feedback vector's sites of that kind
//
// The receiver, parameters, callee, new.target and current context are registers too: see
// core/object/frame_layout.h. Only Star and Mov write the context. Control flow is reducible, the
// only backward jump is JumpLoop (one for each loop, at its end), and the accumulator is dead at a
// loop header. Operations too rare to deserve fast paths are runtime functions, which every tier
// calls in the same way.
#pragma once

#include "core/base/base.h"

typedef enum OperandKind {
    OPERAND_NONE,
    OPERAND_REG,
    OPERAND_OUT,
    OPERAND_INOUT,
    OPERAND_U16,
    OPERAND_LIST,
    OPERAND_IMM,
    OPERAND_CONST,
    OPERAND_JUMP,
    OPERAND_ARITH,
    OPERAND_PROPERTY,
    OPERAND_GLOBAL,
    OPERAND_CALL,
    OPERAND_LITERAL,
} OperandKind;

typedef enum OpcodeEffect {
    ACC_NONE = 0,
    ACC_IN = 1,
    ACC_OUT = 2,
    ACC_BOTH = ACC_IN | ACC_OUT,
    MAY_THROW = 4,
    NO_FALL_THROUGH = 8,
    READS_CONTEXT = 16,

    OPERATOR_EFFECTS = ACC_BOTH | MAY_THROW,
} OpcodeEffect;

// The families that an opcode belongs to. They share a column of the table with its effects.
typedef enum OpcodeTrait {
    OPCODE_ARITHMETIC = 1 << 8, // A binary operator that is neither of the next two.
    OPCODE_LOGICAL = 1 << 9,    // | ^ &
    OPCODE_SHIFT = 1 << 10,
    OPCODE_WITH_IMMEDIATE = 1 << 11, // The Smi form of a binary operator.
    OPCODE_UNARY = 1 << 12,
    OPCODE_EQUALITY = 1 << 13,   // == ===
    OPCODE_RELATIONAL = 1 << 14, // < > <= >=
    OPCODE_GETS_PROPERTY = 1 << 15,
    OPCODE_SETS_PROPERTY = 1 << 16,
    OPCODE_DEFINES_PROPERTY = 1 << 17,
    OPCODE_KEYED = 1 << 18, // The property's key is computed.
    OPCODE_CALL = 1 << 19,  // A call, or a step of `new` that may run JavaScript.
    OPCODE_READS_ARGUMENTS = 1 << 20,
    OPCODE_CONDITIONAL_JUMP = 1 << 21,
    OPCODE_NEGATED = 1 << 22,     // A conditional jump: see opcode_without_negation.
    OPCODE_TESTS_TRUTH = 1 << 23, // A conditional jump on a boolean, or on ToBoolean.

    OPCODE_BITWISE = OPCODE_LOGICAL | OPCODE_SHIFT,
    OPCODE_BINARY = OPCODE_ARITHMETIC | OPCODE_BITWISE,
    OPCODE_COMPARISON = OPCODE_EQUALITY | OPCODE_RELATIONAL,
    OPCODE_ACCESSES_PROPERTY =
        OPCODE_GETS_PROPERTY | OPCODE_SETS_PROPERTY | OPCODE_DEFINES_PROPERTY,
} OpcodeTrait;

// clang-format off

// Each makes two opcodes:  Add r, [site]: acc = r + acc    AddSmi n, [site]: acc = acc + n
#define BINARY_OPERATORS(X, ...) \
    ARITHMETIC_OPERATORS(X, __VA_ARGS__) LOGICAL_OPERATORS(X, __VA_ARGS__) \
    SHIFT_OPERATORS(X, __VA_ARGS__)
#define ARITHMETIC_OPERATORS(X, ...) \
    X(Add, __VA_ARGS__) X(Sub, __VA_ARGS__) X(Mul, __VA_ARGS__) X(Div, __VA_ARGS__) \
    X(Mod, __VA_ARGS__) X(Exp, __VA_ARGS__)
#define LOGICAL_OPERATORS(X, ...) \
    X(BitwiseOr, __VA_ARGS__) X(BitwiseXor, __VA_ARGS__) X(BitwiseAnd, __VA_ARGS__)
#define SHIFT_OPERATORS(X, ...) \
    X(ShiftLeft, __VA_ARGS__) X(ShiftRight, __VA_ARGS__) X(ShiftRightLogical, __VA_ARGS__)

// Inc [site]: acc = acc + 1
#define UNARY_OPERATORS(X, ...) \
    X(Inc, __VA_ARGS__) X(Dec, __VA_ARGS__) X(Negate, __VA_ARGS__) X(BitwiseNot, __VA_ARGS__) \
    X(ToNumber, __VA_ARGS__) X(ToNumeric, __VA_ARGS__)

// TestLessThan r, [site]: acc = r < acc
#define COMPARISONS(X, ...) EQUALITY_TESTS(X, __VA_ARGS__) RELATIONAL_TESTS(X, __VA_ARGS__)
#define EQUALITY_TESTS(X, ...) X(TestEqual, __VA_ARGS__) X(TestEqualStrict, __VA_ARGS__)
#define RELATIONAL_TESTS(X, ...) \
    X(TestLessThan, __VA_ARGS__) X(TestGreaterThan, __VA_ARGS__) \
    X(TestLessThanOrEqual, __VA_ARGS__) X(TestGreaterThanOrEqual, __VA_ARGS__)

// Each jumps if its name holds of acc. JumpIfTrue and JumpIfFalse need a boolean. All but
// JumpIfObject come in pairs: X(a jump, its negation, ...)
#define TRUTH_JUMPS(X, ...) \
    X(JumpIfTrue, JumpIfFalse, __VA_ARGS__) X(JumpIfToBooleanTrue, JumpIfToBooleanFalse, __VA_ARGS__)
#define IDENTITY_JUMPS(X, ...) \
    X(JumpIfNull, JumpIfNotNull, __VA_ARGS__) X(JumpIfUndefined, JumpIfNotUndefined, __VA_ARGS__) \
    X(JumpIfUndefinedOrNull, JumpIfNotUndefinedOrNull, __VA_ARGS__) \
    X(JumpIfHole, JumpIfNotHole, __VA_ARGS__)
#define BOTH_JUMPS(name, negation, X, ...) X(name, __VA_ARGS__) X(negation, __VA_ARGS__)
#define CONDITIONAL_JUMPS(X, ...) \
    TRUTH_JUMPS(BOTH_JUMPS, X, __VA_ARGS__) IDENTITY_JUMPS(BOTH_JUMPS, X, __VA_ARGS__) \
    X(JumpIfObject, __VA_ARGS__)

#define WITH_REGISTER(name, X, traits) X(name, OPERATOR_EFFECTS | (traits), REG, ARITH, NONE, NONE)
#define WITH_IMMEDIATE(name, X, traits) \
    X(name##Smi, OPERATOR_EFFECTS | OPCODE_WITH_IMMEDIATE | (traits), IMM, ARITH, NONE, NONE)
#define WITH_SITE(name, X, traits) X(name, OPERATOR_EFFECTS | (traits), ARITH, NONE, NONE, NONE)
#define WITH_TARGET(name, X, traits) \
    X(name, ACC_IN | OPCODE_CONDITIONAL_JUMP | (traits), JUMP, NONE, NONE, NONE)
#define WITH_NEGATION(name, negation, X, traits) \
    WITH_TARGET(name, X, traits) WITH_TARGET(negation, X, OPCODE_NEGATED | (traits))
#define BINARY_FORMS(FORM, X) \
    ARITHMETIC_OPERATORS(FORM, X, OPCODE_ARITHMETIC) LOGICAL_OPERATORS(FORM, X, OPCODE_LOGICAL) \
    SHIFT_OPERATORS(FORM, X, OPCODE_SHIFT)

// X(name, effects and traits, four operands)
#define OPCODES(X) \
    X(Ldar, ACC_OUT, REG, NONE, NONE, NONE)          /* acc = r */ \
    X(Star, ACC_IN, OUT, NONE, NONE, NONE)           /* r = acc */ \
    X(Mov, ACC_NONE, REG, OUT, NONE, NONE)           /* second = first */ \
    X(LdaSmi, ACC_OUT, IMM, NONE, NONE, NONE) \
    X(LdaConstant, ACC_OUT, CONST, NONE, NONE, NONE) \
    X(LdaUndefined, ACC_OUT, NONE, NONE, NONE, NONE) \
    X(LdaNull, ACC_OUT, NONE, NONE, NONE, NONE) \
    X(LdaTheHole, ACC_OUT, NONE, NONE, NONE, NONE) \
    X(LdaTrue, ACC_OUT, NONE, NONE, NONE, NONE) \
    X(LdaFalse, ACC_OUT, NONE, NONE, NONE, NONE) \
    \
    /* context, slot, depth. An immutable slot is written once: until then it holds the hole */ \
    /* or undefined, and any other value that it holds is final. */ \
    X(LdaContextSlot, ACC_OUT, REG, IMM, U16, NONE) \
    X(LdaImmutableContextSlot, ACC_OUT, REG, IMM, U16, NONE) \
    X(StaContextSlot, ACC_IN, REG, IMM, U16, NONE) \
    /* ScopeInfo, length: acc = a context of holes whose parent is the current context */ \
    X(CreateContext, ACC_OUT | READS_CONTEXT, CONST, IMM, NONE, NONE) \
    /* cell, byte offset: a slot of one of the engine's own structs, such as a generator */ \
    X(LdaField, ACC_OUT, REG, U16, NONE, NONE) \
    X(StaField, ACC_IN, REG, U16, NONE, NONE) \
    /* name, site. An assignment's strictness, here and below, is its site's. */ \
    X(LdaGlobal, ACC_OUT | MAY_THROW, CONST, GLOBAL, NONE, NONE) \
    X(LdaGlobalInsideTypeof, ACC_OUT | MAY_THROW, CONST, GLOBAL, NONE, NONE) \
    X(StaGlobal, ACC_IN | MAY_THROW, CONST, GLOBAL, NONE, NONE) \
    /* name: throws a ReferenceError if acc is the hole; the name "this" means before super() */ \
    X(ThrowReferenceErrorIfHole, ACC_IN | MAY_THROW, CONST, NONE, NONE, NONE) \
    \
    /* A name is never an array index. A private name is a key, and must be present unless */ \
    /* defined, when it must be absent. Stores take the value from acc and leave acc undefined */ \
    /* or anything else, since a setter returns into it. */ \
    X(GetNamedProperty, ACC_OUT | MAY_THROW | OPCODE_GETS_PROPERTY, \
      REG, CONST, PROPERTY, NONE) /* acc = r.name */ \
    X(GetKeyedProperty, OPERATOR_EFFECTS | OPCODE_GETS_PROPERTY | OPCODE_KEYED, \
      REG, PROPERTY, NONE, NONE) /* acc = r[acc] */ \
    X(SetNamedProperty, OPERATOR_EFFECTS | OPCODE_SETS_PROPERTY, \
      REG, CONST, PROPERTY, NONE) /* r.name = acc */ \
    X(SetKeyedProperty, OPERATOR_EFFECTS | OPCODE_SETS_PROPERTY | OPCODE_KEYED, \
      REG, REG, PROPERTY, NONE) /* r[key] = acc */ \
    X(DefineNamedOwnProperty, OPERATOR_EFFECTS | OPCODE_DEFINES_PROPERTY, \
      REG, CONST, PROPERTY, NONE) \
    X(DefineKeyedOwnProperty, OPERATOR_EFFECTS | OPCODE_DEFINES_PROPERTY | OPCODE_KEYED, \
      REG, REG, PROPERTY, NONE) \
    \
    BINARY_FORMS(WITH_REGISTER, X) \
    BINARY_FORMS(WITH_IMMEDIATE, X) \
    UNARY_OPERATORS(WITH_SITE, X, OPCODE_UNARY) \
    EQUALITY_TESTS(WITH_REGISTER, X, OPCODE_EQUALITY) \
    RELATIONAL_TESTS(WITH_REGISTER, X, OPCODE_RELATIONAL) \
    X(TestInstanceOf, OPERATOR_EFFECTS, REG, CALL, NONE, NONE)  /* acc = r instanceof acc */ \
    X(TestIn, OPERATOR_EFFECTS, REG, PROPERTY, NONE, NONE)      /* acc = r in acc */ \
    X(TestNull, ACC_BOTH, NONE, NONE, NONE, NONE) \
    X(TestUndefined, ACC_BOTH, NONE, NONE, NONE, NONE) \
    X(TestUndefinedOrNull, ACC_BOTH, NONE, NONE, NONE, NONE) \
    X(TestTypeOf, ACC_BOTH, U16, NONE, NONE, NONE)              /* a TypeName */ \
    X(TypeOf, ACC_BOTH, NONE, NONE, NONE, NONE) \
    X(LogicalNot, ACC_BOTH, NONE, NONE, NONE, NONE)             /* of a boolean */ \
    X(ToBooleanLogicalNot, ACC_BOTH, NONE, NONE, NONE, NONE) \
    X(ToString, OPERATOR_EFFECTS, NONE, NONE, NONE, NONE) \
    X(ConvertReceiver, ACC_NONE, INOUT, NONE, NONE, NONE)       /* as a sloppy function's `this` */ \
    \
    /* callee, [receiver,] site, arguments */ \
    X(CallProperty, ACC_OUT | MAY_THROW | OPCODE_CALL, REG, REG, CALL, LIST) \
    X(CallUndefinedReceiver, ACC_OUT | MAY_THROW | OPCODE_CALL, REG, CALL, LIST, NONE) \
    /* `new` takes three steps, so that it needs no frame of its own. */ \
    /* callee, site, with new.target in acc: acc = the receiver, or the hole if the callee makes */ \
    /* its own. Throws unless the callee is a constructor. The site records new.target. */ \
    X(CreateThis, OPERATOR_EFFECTS | OPCODE_CALL, REG, CALL, NONE, NONE) \
    X(Construct, OPERATOR_EFFECTS | OPCODE_CALL, \
      REG, REG, CALL, LIST) /* as CallProperty; new.target in acc */ \
    X(SelectConstructResult, ACC_BOTH, REG, NONE, NONE, NONE)  /* acc = r unless it is an object */ \
    X(CallRuntime, ACC_OUT | MAY_THROW, U16, LIST, NONE, NONE) /* a RuntimeFunction, arguments */ \
    \
    X(CreateClosure, ACC_OUT | READS_CONTEXT, CONST, NONE, NONE, NONE)  /* a FunctionInfo */ \
    /* a ValueArray of distinct names (at most MAX_INLINE_CAPACITY, maybe none), site, values */ \
    X(CreateObjectLiteral, ACC_OUT, CONST, LITERAL, LIST, NONE) \
    X(CreateArrayLiteral, ACC_OUT, LITERAL, LIST, NONE, NONE)   /* the values may be holes */ \
    X(CloneArrayLiteral, ACC_OUT, CONST, LITERAL, NONE, NONE)   /* a ValueArray of primitives */ \
    /* These three read the actual arguments, so they come before any store to a parameter. */ \
    /* Mapped: a ValueArray of each parameter's slot in the current context, or -1. */ \
    X(CreateMappedArguments, ACC_OUT | READS_CONTEXT | OPCODE_READS_ARGUMENTS, \
      CONST, NONE, NONE, NONE) \
    X(CreateUnmappedArguments, ACC_OUT | OPCODE_READS_ARGUMENTS, \
      U16, NONE, NONE, NONE) /* 1: `callee` is the function */ \
    X(CreateRestParameter, ACC_OUT | OPCODE_READS_ARGUMENTS, \
      U16, NONE, NONE, NONE) /* the first index */ \
    \
    /* object, KeyList, index: acc = that key; undefined if it was deleted; the hole at the end */ \
    X(ForInNext, ACC_OUT | MAY_THROW, REG, REG, REG, NONE) \
    /* acc = whether acc is an array whose iteration nothing can observe */ \
    X(TestArrayIterable, ACC_BOTH, PROPERTY, NONE, NONE, NONE) \
    /* iterator, next, site: acc = the next value, or the hole at the end. If `next` is an int32, */ \
    /* the iterator is such an array and `next` is the index, which this first increments. */ \
    X(IteratorNext, ACC_OUT | MAY_THROW, REG, INOUT, PROPERTY, NONE) \
    /* A generator's registers, to and from a ValueArray: array, count of r0, r1, ... */ \
    X(SaveRegisters, ACC_NONE, REG, U16, NONE, NONE) \
    X(RestoreRegisters, ACC_NONE, REG, U16, NONE, NONE) \
    \
    X(Jump, NO_FALL_THROUGH, JUMP, NONE, NONE, NONE) \
    X(JumpLoop, NO_FALL_THROUGH, JUMP, IMM, NONE, NONE)  /* header, nesting depth; a safepoint */ \
    TRUTH_JUMPS(WITH_NEGATION, X, OPCODE_TESTS_TRUTH) \
    IDENTITY_JUMPS(WITH_NEGATION, X, 0) \
    WITH_TARGET(JumpIfObject, X, 0) \
    /* first, count: followed by `count` Jumps. Takes the one for acc - first if acc is a number */ \
    /* in that range, or else continues after them. */ \
    X(SwitchOnSmi, ACC_IN, IMM, U16, NONE, NONE) \
    /* A handler starts with the exception in acc, and restores the context itself. */ \
    X(Throw, ACC_IN | MAY_THROW | NO_FALL_THROUGH, NONE, NONE, NONE, NONE) \
    X(ReThrow, ACC_IN | MAY_THROW | NO_FALL_THROUGH, NONE, NONE, NONE, NONE) /* keeps the position */ \
    X(Return, ACC_IN | NO_FALL_THROUGH, NONE, NONE, NONE, NONE)

#define DECLARE_OPCODE(name, ...) OP_##name,
typedef enum Opcode { OPCODES(DECLARE_OPCODE) OPCODE_COUNT } Opcode;
#undef DECLARE_OPCODE

#define OPERAND_BYTES(kind) ((kind) == OPERAND_NONE ? 0 : (kind) < OPERAND_IMM ? 2 : 4)

// LENGTH_Add and so on: the size of an instruction, without the registers of its list.
#define DECLARE_LENGTH(name, effects, a, b, c, d) \
    LENGTH_##name = 2 + OPERAND_BYTES(OPERAND_##a) + OPERAND_BYTES(OPERAND_##b) + \
                    OPERAND_BYTES(OPERAND_##c) + OPERAND_BYTES(OPERAND_##d),
enum { OPCODES(DECLARE_LENGTH) };
#undef DECLARE_LENGTH
// clang-format on

#define MAX_OPERANDS 4

typedef struct OpcodeInfo {
    const char *name;
    uint8_t effects;
    uint8_t operands[MAX_OPERANDS];
    uint8_t length;      // Without the registers of its list.
    uint8_t list_stride; // The bytes that each of those takes, or zero if it has no list.
} OpcodeInfo;

extern const OpcodeInfo opcode_infos[OPCODE_COUNT];

typedef enum TypeName {
    TYPE_UNDEFINED,
    TYPE_OBJECT,
    TYPE_BOOLEAN,
    TYPE_NUMBER,
    TYPE_STRING,
    TYPE_SYMBOL,
    TYPE_BIGINT,
    TYPE_FUNCTION,
} TypeName;

typedef int16_t __attribute__((aligned(1))) UnalignedInt16;
typedef uint16_t __attribute__((aligned(1))) UnalignedUint16;
typedef int32_t __attribute__((aligned(1))) UnalignedInt32;
typedef uint32_t __attribute__((aligned(1))) UnalignedUint32;

// One decoded instruction.
typedef struct Instruction {
    Opcode opcode;
    uint32_t offset;
    uint32_t length;
    int32_t operands[MAX_OPERANDS]; // A JUMP is the target's offset; a LIST is its count.
    const UnalignedInt16 *list;
} Instruction;

// For a loop that keeps the instruction: a copy would stall on the stores that have just made it.
void instruction_decode_into(Instruction *instruction, const uint8_t *code, uint32_t offset);

static inline Instruction instruction_decode(const uint8_t *code, uint32_t offset) {
    Instruction instruction;
    instruction_decode_into(&instruction, code, offset);
    return instruction;
}

static inline Opcode instruction_opcode(const uint8_t *code, uint32_t offset) {
    return *(const UnalignedUint16 *)(code + offset);
}

// Unlike decoding, it takes no branch.
static inline uint32_t instruction_length(const uint8_t *code, uint32_t offset) {
    const OpcodeInfo *info = &opcode_infos[instruction_opcode(code, offset)];
    return info->length +
           info->list_stride * *(const UnalignedUint16 *)(code + offset + info->length - 2);
}

// These fold when the opcode is a constant.

// Whether the opcode has any of the traits.
static ALWAYS_INLINE bool opcode_is(Opcode opcode, OpcodeTrait traits) {
#define TRAITS_OF(name, facts, ...) facts,
    static const uint32_t table[OPCODE_COUNT] = {OPCODES(TRAITS_OF)};
#undef TRAITS_OF
    return table[opcode] & traits;
}

// clang-format off
#define OPCODE_MAPS(from, to) case OP_##from: return OP_##to;
#define ADDS_IMMEDIATE(name, ...) OPCODE_MAPS(name, name##Smi)
#define DROPS_IMMEDIATE(name, ...) OPCODE_MAPS(name##Smi, name)
#define DROPS_NEGATION(name, negation, ...) OPCODE_MAPS(negation, name)

// Add for AddSmi, and so on; any other opcode unchanged.
static ALWAYS_INLINE Opcode opcode_without_immediate(Opcode opcode) {
    switch (opcode) { BINARY_OPERATORS(DROPS_IMMEDIATE, ) default: return opcode; }
}

// AddSmi for Add, and so on; any other opcode unchanged.
static ALWAYS_INLINE Opcode opcode_with_immediate(Opcode opcode) {
    switch (opcode) { BINARY_OPERATORS(ADDS_IMMEDIATE, ) default: return opcode; }
}

// JumpIfNull for JumpIfNotNull, and so on; any other opcode unchanged.
static ALWAYS_INLINE Opcode opcode_without_negation(Opcode opcode) {
    switch (opcode) {
        TRUTH_JUMPS(DROPS_NEGATION, ) IDENTITY_JUMPS(DROPS_NEGATION, ) default: return opcode;
    }
}

// More lists, of opcodes that a compiler treats alike.
#define ODDBALL_LOADS(X, ...) \
    X(LdaUndefined, __VA_ARGS__) X(LdaNull, __VA_ARGS__) X(LdaTheHole, __VA_ARGS__) \
    X(LdaTrue, __VA_ARGS__) X(LdaFalse, __VA_ARGS__)
#define CONTEXT_ACCESSES(X, ...) \
    X(LdaContextSlot, __VA_ARGS__) X(LdaImmutableContextSlot, __VA_ARGS__) \
    X(StaContextSlot, __VA_ARGS__)
#define FIELD_ACCESSES(X, ...) \
    X(LdaField, __VA_ARGS__) X(StaField, __VA_ARGS__)
#define GLOBAL_ACCESSES(X, ...) \
    X(LdaGlobal, __VA_ARGS__) X(LdaGlobalInsideTypeof, __VA_ARGS__) X(StaGlobal, __VA_ARGS__)
#define PROPERTY_ACCESSES(X, ...) \
    X(GetNamedProperty, __VA_ARGS__) X(GetKeyedProperty, __VA_ARGS__) \
    X(SetNamedProperty, __VA_ARGS__) X(SetKeyedProperty, __VA_ARGS__) \
    X(DefineNamedOwnProperty, __VA_ARGS__) X(DefineKeyedOwnProperty, __VA_ARGS__)
#define TYPE_TESTS(X, ...) \
    X(TestNull, __VA_ARGS__) X(TestUndefined, __VA_ARGS__) X(TestUndefinedOrNull, __VA_ARGS__) \
    X(TestTypeOf, __VA_ARGS__) X(LogicalNot, __VA_ARGS__) X(ToBooleanLogicalNot, __VA_ARGS__)
#define CALLS(X, ...) \
    X(CallProperty, __VA_ARGS__) X(CallUndefinedReceiver, __VA_ARGS__) X(Construct, __VA_ARGS__)
// Without CreateMappedArguments, which needs the context.
#define CREATIONS(X, ...) \
    X(CreateClosure, __VA_ARGS__) X(CreateObjectLiteral, __VA_ARGS__) \
    X(CreateArrayLiteral, __VA_ARGS__) X(CloneArrayLiteral, __VA_ARGS__) \
    X(CreateUnmappedArguments, __VA_ARGS__) X(CreateRestParameter, __VA_ARGS__)
#define ITERATION_STEPS(X, ...) \
    X(ForInNext, __VA_ARGS__) X(TestArrayIterable, __VA_ARGS__) X(IteratorNext, __VA_ARGS__)
#define REGISTER_TRANSFERS(X, ...) \
    X(SaveRegisters, __VA_ARGS__) X(RestoreRegisters, __VA_ARGS__)

// In a switch, CASES(COMPARISONS) stands for a label for each opcode of that list.
#define OPCODE_CASE(name, suffix) case OP_##name##suffix:
#define CASES(LIST) LIST(OPCODE_CASE, )
#define IMMEDIATE_CASES(LIST) LIST(OPCODE_CASE, Smi)
// In a table by opcode, ROWS(COMPARISONS, value) gives each opcode of that list the value.
#define OPCODE_ROW(name, suffix, ...) [OP_##name##suffix] = __VA_ARGS__,
#define ROWS(LIST, ...) LIST(OPCODE_ROW, , __VA_ARGS__)
#define IMMEDIATE_ROWS(LIST, ...) LIST(OPCODE_ROW, Smi, __VA_ARGS__)
// clang-format on
