// How handlers are made. A handler keeps the machine's state in registers and ends in a tail call,
// so the interpreter holds nothing on the C stack and can jump to and from generated code.
//
// Each step NAME is two functions:
//
//   bool step_NAME(Machine *)   The fast path. It reads its operands in order, which advances the
//                               pc. If it returns false it must have changed nothing that matters.
//   slow_NAME                   The handler that then takes over at the start of the instruction.
//
// DEFINE_HANDLERS puts steps together into a handler for each of their forms. Those that often load
// slots are compiled twice: on the promise that the VM has no load barrier, which removes the test
// from each load, and as a *twin* that runs the barrier. A VM dispatches through a table of its
// own.
#pragma once

#include "core/feedback/case_actions.h"
#include "core/runtime/frame.h"
#include "tiers/interpreter/steps.h"

// The target's transitions.S and target.h rely on the order of these.
#define HANDLER_PARAMETERS \
    Value *fp, Vm *vm, uint64_t tag, const uint8_t *pc, Value acc, const void *table
#define HANDLER(name)                                                                         \
    MAY_COLLECT __attribute__((preserve_none, noinline, section("dyno_handlers"))) void name( \
        HANDLER_PARAMETERS)
typedef void (*Handler)(HANDLER_PARAMETERS) __attribute__((preserve_none));

typedef struct Machine {
    Value *fp;
    Vm *vm;
    uint64_t tag; // NUMBER_TAG, which is too wide to be an immediate.
    const uint8_t *pc;
    Value acc;
} Machine;

extern const Handler interpreter_handlers[HANDLER_INDEX(STEP_COUNT, 0, 0)];

// In transitions.S. Those that go to generated code take its address as `pc`.
HANDLER(interpreter_call_code);      // `fp` is the callee's frame, complete down to its caller.
HANDLER(interpreter_jump_to_code);   // A resume address for this frame.
HANDLER(interpreter_return_to_code); // Pops this frame.
HANDLER(interpreter_throw);          // The state has been saved.
void interpreter_entry(void);
void interpreter_resume(void);

// Starts the function whose frame is at `fp`.
HANDLER(interpreter_enter);
// Calls the callee in the frame at `fp`: see push_frame.
HANDLER(interpreter_call);

// In translate.c. interpreter_quicken changes the step of the instruction at `pc`;
// interpreter_restore_operands undoes a variant's changes to its operands, and returns its opcode.
void interpreter_translate(Vm *vm, Bytecode *bytecode);
void interpreter_quicken(const uint8_t *pc, Step step);
Opcode interpreter_restore_operands(Bytecode *bytecode, const uint8_t *pc);

static inline Step interpreter_step_at(const uint8_t *pc) {
    return *(const UnalignedUint16 *)pc >> STEP_SHIFT;
}

#define STEP(name) MAY_COLLECT static ALWAYS_INLINE bool step_##name(Machine *m)

// These declare `m` in a handler. The second moves its pc on to the instruction's first operand.
#define START_HANDLER()       \
    Machine *m = &(Machine) { \
        fp, vm, tag, pc, acc  \
    }
#define START_INSTRUCTION() \
    START_HANDLER();        \
    m->pc += 2
#define GO_TO(handler) MUSTTAIL return (handler)(m->fp, vm, tag, m->pc, m->acc, table)
#define DISPATCH() GO_TO(((const Handler *)table)[*(const UnalignedUint16 *)m->pc])

// Ends a slow handler with the result of a call that may throw.
#define FINISH_WITH(result)                 \
    do {                                    \
        m->acc = (result);                  \
        if (UNLIKELY(is_exception(m->acc))) \
            GO_TO(interpreter_throw);       \
        DISPATCH();                         \
    } while (0)

// The slow handler of a step that fails only by throwing, or never.
#define SLOW_IS(name, handler) static const Handler slow_##name = handler
#define THROWING_STEP(name)           \
    SLOW_IS(name, interpreter_throw); \
    STEP(name)
#define SURE_STEP(name)               \
    SLOW_IS(name, interpreter_throw); \
    STEP(name)

#define RUN_STEP(name)                   \
    {                                    \
        const uint8_t *start = m->pc;    \
        m->pc += 2;                      \
        if (UNLIKELY(!step_##name(m))) { \
            m->pc = start;               \
            GO_TO(slow_##name);          \
        }                                \
    }
#define RUN_FUSED(name) \
    m->pc += 2;         \
    fused_##name(m);
#define RUN_FUSED_NONE
#define RUN_FUSED_Ldar RUN_FUSED(Ldar)
#define RUN_FUSED_LdaSmi RUN_FUSED(LdaSmi)
#define RUN_FUSED_Star RUN_FUSED(Star)
#define RUN_FUSED_JumpIfTrue RUN_FUSED(JumpIfTrue)
#define RUN_FUSED_JumpIfFalse RUN_FUSED(JumpIfFalse)

#define HANDLER_NAME(step, prefix, suffix) handle_##prefix##_##step##_##suffix
#define TWIN_NAME(step, prefix, suffix) twin_##prefix##_##step##_##suffix
// A handler starts a cache line, so that its speed does not depend on the code linked before it.
#define DECLARE_HANDLER(step, prefix, suffix)                   \
    __attribute__((visibility("hidden"), aligned(64))) HANDLER( \
        HANDLER_NAME(step, prefix, suffix));                    \
    __attribute__((visibility("hidden"))) HANDLER(TWIN_NAME(step, prefix, suffix));
#define DECLARE_HANDLERS(step, family) FORMS_OF_##family(DECLARE_HANDLER, step)
ALL_STEPS(DECLARE_HANDLERS)

static ALWAYS_INLINE void promise_load_barrier(const Vm *vm, bool has_barrier) {
    ASSERT(vm_has_load_barrier(vm) == has_barrier);
    if (vm_has_load_barrier(vm) != has_barrier)
        __builtin_unreachable();
}

#define RUN_FORM(step, prefix, suffix) \
    START_HANDLER();                   \
    RUN_FUSED_##prefix RUN_STEP(step) RUN_FUSED_##suffix DISPATCH()

#define DEFINE_HANDLER(...)              \
    HANDLER(HANDLER_NAME(__VA_ARGS__)) { \
        RUN_FORM(__VA_ARGS__);           \
    }
#define DEFINE_HANDLERS(step, family) FORMS_OF_##family(DEFINE_HANDLER, step)

// `run` is a macro like RUN_FORM.
#define DEFINE_PROMISING(name, has_barrier, run, ...) \
    HANDLER(name(__VA_ARGS__)) {                      \
        promise_load_barrier(vm, has_barrier);        \
        run(__VA_ARGS__);                             \
    }
#define DEFINE_USUAL(...) DEFINE_PROMISING(HANDLER_NAME, false, RUN_FORM, __VA_ARGS__)
#define DEFINE_TWIN(...) DEFINE_PROMISING(TWIN_NAME, true, RUN_FORM, __VA_ARGS__)
#define DEFINE_USUALS(step, family) FORMS_OF_##family(DEFINE_USUAL, step)
#define DEFINE_TWINS(step, family) FORMS_OF_##family(DEFINE_TWIN, step)
// For a list of TWINNED_STEPS. The twins come last, so that the usual handlers lie close together.
#define DEFINE_HANDLERS_TWICE(STEPS) STEPS(DEFINE_USUALS) STEPS(DEFINE_TWINS)

static ALWAYS_INLINE uint32_t read_u16(Machine *m) {
    m->pc += 2;
    return *(const UnalignedUint16 *)(m->pc - 2);
}

static ALWAYS_INLINE int32_t read_immediate(Machine *m) {
    m->pc += 4;
    return *(const UnalignedInt32 *)(m->pc - 4);
}

static ALWAYS_INLINE Value *read_register_address(Machine *m) {
    return &m->fp[(int16_t)read_u16(m)];
}
static ALWAYS_INLINE Value read_register(Machine *m) {
    return *read_register_address(m);
}
static ALWAYS_INLINE void *read_site(Machine *m) {
    return widen((Narrow)read_immediate(m));
}
static ALWAYS_INLINE Value read_constant(Machine *m) {
    return slot_load(m->vm, (Slot *)read_site(m));
}

// A JUMP is always the first operand.
static ALWAYS_INLINE const uint8_t *read_target(Machine *m) {
    const uint8_t *start = m->pc - 2;
    return start + read_immediate(m);
}

static ALWAYS_INLINE bool holds_int32(const Machine *m, Value value) {
    return value.bits >= m->tag;
}
static ALWAYS_INLINE bool both_int32(const Machine *m, Value a, Value b) {
    return (a.bits & b.bits) >= m->tag;
}
static ALWAYS_INLINE Value box_int32(const Machine *m, int32_t number) {
    return (Value){m->tag | (uint32_t)number};
}

static ALWAYS_INLINE Bytecode *running_bytecode(const Machine *m) {
    return as_pointer(m->fp[SLOT_CODE]);
}
static ALWAYS_INLINE FeedbackVector *running_feedback(const Machine *m) {
    return bytecode_feedback(running_bytecode(m));
}
static ALWAYS_INLINE Context *running_context(const Machine *m) {
    return as_pointer(m->fp[SLOT_CONTEXT]);
}
static ALWAYS_INLINE Value *frame_end(const Machine *m) {
    return (Value *)((char *)m->fp - running_bytecode(m)->frame_bytes);
}

static ALWAYS_INLINE const uint8_t *private_copy(const Bytecode *bytecode) {
    return ((ByteArray *)widen(bytecode->interpreter_copy))->bytes;
}

// A frame's position is past the first byte of its current instruction, and at most at its end.
static ALWAYS_INLINE void save_position(const Machine *m) {
    m->fp[SLOT_POSITION].bits = (uintptr_t)m->pc;
}

// Before any call to C that may look at the stack.
static ALWAYS_INLINE void save_state(const Machine *m) {
    save_position(m);
    m->vm->top_frame = (Frame *)m->fp;
    m->vm->stack_top = (void **)frame_end(m) - 1;
}

// Ends a THROWING_STEP.
static ALWAYS_INLINE bool set_result(Machine *m, Value result) {
    m->acc = result;
    return !is_exception(result);
}

// Makes a frame for a call that returns to the pc. The caller fills in `count` arguments.
static ALWAYS_INLINE Frame *push_frame(Machine *m, Value callee, Value new_target, Value receiver,
                                       uint32_t count, uint32_t parameter_count) {
    save_position(m);
    Value *end = frame_end(m);
#pragma clang loop vectorize(disable) unroll(disable)
    for (uint32_t i = count; UNLIKELY(i < parameter_count); i++)
        *--end = VALUE_UNDEFINED;
    Frame *frame = (Frame *)(end - count) - 1;
    frame->caller = (Frame *)m->fp;
    frame->return_address = interpreter_resume;
    frame->arguments = (Arguments){as_function(callee), count, new_target, receiver};
    return frame;
}

// The branch stays a branch: as a conditional move, it would make the dispatch unpredictable.
static ALWAYS_INLINE void jump_if(Machine *m, bool condition) {
    if (condition) {
        __asm__ volatile("");
        m->pc = read_target(m);
    } else {
        m->pc += 4;
    }
}

static ALWAYS_INLINE void fused_Ldar(Machine *m) {
    m->acc = read_register(m);
}
static ALWAYS_INLINE void fused_LdaSmi(Machine *m) {
    m->acc = box_int32(m, read_immediate(m));
}
static ALWAYS_INLINE void fused_Star(Machine *m) {
    *read_register_address(m) = m->acc;
}
static ALWAYS_INLINE void fused_JumpIfTrue(Machine *m) {
    jump_if(m, m->acc.bits & 1);
}
static ALWAYS_INLINE void fused_JumpIfFalse(Machine *m) {
    jump_if(m, !(m->acc.bits & 1));
}

// Stores without calling out, or returns false if that would take a barrier.
static ALWAYS_INLINE bool try_store(const Machine *m, const void *cell, Slot *slot, Value value) {
    if (heap_store_needs_barrier(m->vm, cell, value))
        return false;
    *slot_raw(slot) = value;
    return true;
}

// Runs a case's action of one of `families`. What a load gives goes to the accumulator.
static ALWAYS_INLINE bool run_action(Machine *m, CaseTrait families, CaseAction action,
                                     const CaseAccess *access, bool may_call) {
    Path p = RUNNING_PATH(m->vm, may_call);
    Term result = case_describe(p, families, action, access);
    if (result.representation && !p.state->has_missed)
        m->acc = term_value(result);
    return !p.state->has_missed;
}
