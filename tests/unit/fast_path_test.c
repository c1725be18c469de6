// Each operation of the language of fast paths means the same in C, which defines it, in the direct
// emitter and in both compilers.
#include "core/compiler/compile.h"
#include "core/engine/engine.h"
#include "core/engine/flag_table.h"
#include "core/feedback/inline_builtin.h"
#include "core/object/realm.h"
#include "core/runtime/call.h"
#include "core/tiering/tiering.h"
#include "core/vm/flags.h"
#include "tests/unit/fast_path_trials.h"
#include "tiers/emit/path_emitter.h"

#include <criterion/criterion.h>
#include <math.h>

enum { MAX_SAMPLES = 24 };

static struct {
    size_t count;
    Value values[MAX_SAMPLES];
} samples[DOMAIN_COUNT] = {
    [WORDS] = {8, {{0}, {1}, {128}, {65535}, {1U << 31}, {1UL << 32}, {1UL << 63}, {UINT64_MAX}}}};

static const char *const sample_sources[] = {
    [INT32S] = "[1, 0, -1, 6, 200, 0x1234, 2 ** 31 - 1, -(2 ** 31)]",
    [FLOATS] = "[3, 0, -0, -0.5, 2.5, 0.49999999999999994, 254.5, 2 ** 31, -(2 ** 31), 1e20, "
               "-Infinity, NaN]",
    [VALUES] = "[7, 0, -1.5, -0, NaN, true, false, null, undefined, '', 'ab', 'a\\u1234', Symbol(),"
               "0n, 5n, {}, [1], ['a'], () => 0, new Proxy([], {})]"};

// How a sample reaches the description.
typedef enum Form { CONVERTED, STILL_BOXED, CONSTANT, FORM_COUNT } Form;

// What is being compiled or run.
static struct {
    const Trial *trial;
    int variant;
    Form forms[2];
    Value values[2];
} now;

static Flags flags;
static Vm *vm; // It never collects, so nothing here needs a root.

STARTS_COLLECTING static Value evaluate(const char *source) {
    Value result =
        run_script(vm, current_realm(vm), string_from_ascii(vm, source), vm->empty_string);
    cr_assert_not(is_exception(result), "%s", source);
    return result;
}

static Term present_sample(Path p, Term input, int index) {
    Domain domain = now.trial->domain;
    Form form = now.forms[index];
    if (form == CONSTANT)
        input = (Term){now.values[index].bits, domain == WORDS ? REP_WORD : REP_TAGGED};
    if (domain >= VALUES)
        return input;
    if (domain == FLOATS)
        return path_to_float64(p, input, 0);
    if (form != STILL_BOXED)
        return path_to_int32(p, input);
    path_check_types(p, input, INT32_TYPE);
    return path_unbox(p, input, INT32_TYPE);
}

static Term describe_trial(Path p, const Term *inputs) {
    Term x = present_sample(p, inputs[0], 0), y = present_sample(p, inputs[1], 1);
    return now.trial->describe(p, (Operands){x, y, inputs[2], now.variant});
}

static Representation input_representation(int index) {
    return now.trial->domain == WORDS && index < 2 ? REP_WORD : REP_TAGGED;
}

static Value make_array, bytes;

STARTS_COLLECTING static Value new_cell(void) {
    if (now.trial->traits & ON_ARRAY)
        return call(vm, make_array, VALUE_UNDEFINED, 0, NULL);
    memset(((TypedArray *)as_pointer(bytes))->data, 0xa5, 16);
    return bytes;
}

typedef struct Outcome {
    Value result;
    bool has_missed;
} Outcome;

static Outcome run_in_c(void) {
    Path p = RUNNING_PATH(vm, true);
    Term result = describe_trial(p, (Term[]){{now.values[0].bits, input_representation(0)},
                                             {now.values[1].bits, input_representation(1)},
                                             value_term(new_cell())});
    return (Outcome){p.state->has_missed ? VALUE_HOLE : term_value(result), p.state->has_missed};
}

static bool are_same_results(Value x, Value y) {
    if (is_identical(x, y) || now.trial->domain == WORDS)
        return is_identical(x, y);
    if (is_number(x) && is_number(y))
        return isnan(as_number(x))
                   ? isnan(as_number(y))
                   : is_identical(number_value(as_number(x)), number_value(as_number(y)));
    return is_string(x) && is_string(y) &&
           text_equals(string_text(vm, as_string(x)), string_text(vm, as_string(y)));
}

static void check_outcome(Outcome actual, Outcome expected) {
    if (actual.has_missed == expected.has_missed &&
        (actual.has_missed || are_same_results(actual.result, expected.result)))
        return;
    cr_assert_fail("%s %d of %#lx (form %d) and %#lx (form %d): %#lx (missed: %d), not %#lx (%d)",
                   now.trial->name, now.variant, now.values[0].bits, now.forms[0],
                   now.values[1].bits, now.forms[1], actual.result.bits, actual.has_missed,
                   expected.result.bits, expected.has_missed);
}

// A stub cannot refer to a cell that may move.
static bool can_take_form(int index) {
    Domain domain = now.trial->domain;
    return now.forms[index] == STILL_BOXED ? domain == INT32S
           : now.forms[index] == CONSTANT  ? domain == WORDS || !is_reference(now.values[index])
                                           : true;
}

// `check` is told whether the code of its last call will do, since no constant has changed.
static void for_each_pair(void (*check)(bool is_same_path)) {
    const Value *values = samples[now.trial->domain].values;
    size_t count = samples[now.trial->domain].count;
    int slow = now.forms[1] == CONSTANT; // The sample that changes less often.
    bool is_same_path = false, is_binary = now.trial->traits & BINARY;
    for (size_t i = 0; i < count * (is_binary ? count : 1); i++) {
        now.values[slow] = values[is_binary ? i / count : i];
        now.values[!slow] = values[i % count];
        if (now.forms[slow] == CONSTANT && (!is_binary || i % count == 0))
            is_same_path = false;
        if (!can_take_form(0) || !can_take_form(1))
            continue;
        check(is_same_path);
        is_same_path = true;
    }
}

// An operation on two constants is done while recording, by the code that C runs.
static void for_each_trial(void (*check)(bool is_same_path), Domain last_domain) {
    for (now.trial = fast_path_trials; now.trial < fast_path_trials + fast_path_trial_count;
         now.trial++) {
        int form_count = now.trial->traits & BINARY ? FORM_COUNT * FORM_COUNT - 1 : FORM_COUNT;
        for (int i = 0; now.trial->domain <= last_domain && i < form_count; i++) {
            now.forms[0] = i % FORM_COUNT;
            now.forms[1] = i / FORM_COUNT;
            for (now.variant = 0; now.variant < now.trial->variant_count; now.variant++)
                for_each_pair(check);
        }
    }
}

static void start_vm(const char *tiers) {
    cr_assert(flags_parse(&flags,
                          (const char *[]){"--gc=nogc", "--allow-natives-syntax", "--predictable",
                                           "--assert-types", tiers, NULL},
                          &(Complaint){0}));
    vm = vm_new(&flags);
    for (Domain domain = 0; domain < WORDS; domain++) {
        const Array *array = as_pointer(evaluate(sample_sources[domain]));
        const ValueArray *elements = LOAD(vm, array->object.elements);
        samples[domain].count = array->length;
        for (uint32_t i = 0; i < array->length; i++) {
            Value value = LOAD(vm, elements->values[i]);
            samples[domain].values[i] = is_number(value) ? number_value(as_number(value)) : value;
        }
    }
    make_array = evaluate("() => ['a', 'b']");
    bytes = evaluate("new Uint8Array(16)");
}

static void stop_vm(void) {
    vm_destroy(vm);
    flags_free(&flags);
}

TestSuite(fast_path, .fini = stop_vm);

// The direct emitter.

enum : RegisterSet { ALL_REGISTERS = GENERAL_REGISTERS | FLOAT_REGISTERS };

static const Register input_registers[] = {TEMPORARY_0, PRESERVED_0, TEMPORARY_3};

// What the registers hold before the path and after it.
static struct {
    uint64_t registers[NO_REGISTER];
    bool has_missed;
} machine;

static RegisterSet pool;

static void transfer_registers(Assembler *a, bool loads) {
    asm_move_immediate(a, SCRATCH, (uintptr_t)machine.registers);
    FOR_EACH_REGISTER(r, ALL_REGISTERS) {
        if (loads)
            asm_load(a, WIDTH_64, r, at(SCRATCH, r * 8));
        else
            asm_store(a, WIDTH_64, at(SCRATCH, r * 8), r);
    }
}

static void emit_trial(Assembler *a, Label *miss) {
    PathList list;
    Path p = path_record_into(&list, vm);
    Term terms[COUNT_OF(input_registers)];
    Operand inputs[COUNT_OF(input_registers)];
    for (int i = 0; i < (int)COUNT_OF(inputs); i++) {
        terms[i] = path_input(p, i, input_representation(i), VALUE_TYPES, VALUE_HOLE);
        inputs[i] = in_register(input_registers[i]);
    }
    list.result = describe_trial(p, terms);
    emit_path_alone(a, &list, inputs, pool, RESULT_REGISTER, miss);
}

// The code runs on C's stack, and its calls to C run further down.
static MachineCode assemble_trial(void) {
    enum { ROOM_FOR_PATH = 1024 };
    const RegisterSet saved =
        PRESERVED_BY_C | REGISTER_BIT(VM_REGISTER) | REGISTER_BIT(TAG_REGISTER);
    Assembler assembler = {.jit = jit_of(vm)}, *a = &assembler;
    Label miss = {0};
    asm_enter_frame_from_c(a);
    asm_save_registers(a, saved);
    asm_move_immediate(a, VM_REGISTER, (uintptr_t)vm);
    asm_move_immediate(a, TAG_REGISTER, NUMBER_TAG);
    asm_load_address(a, WIDTH_64, SCRATCH, at(STACK_POINTER, -ROOM_FOR_PATH));
    asm_store(a, WIDTH_64, AT_VM(c_stack), SCRATCH);
    transfer_registers(a, true);
    emit_trial(a, &miss);
    if (miss.id) {
        ASM_DETOUR(a, miss) {
            asm_move_immediate(a, SCRATCH, (uintptr_t)&machine.has_missed);
            asm_store(a, WIDTH_8, at(SCRATCH, 0), imm(true));
        }
    }
    transfer_registers(a, false);
    asm_restore_registers(a, saved);
    asm_leave_frame_to_c(a);
    MachineCode code = asm_install(a, a->jit->memory);
    asm_free(a);
    return code;
}

static void run_machine_code(MachineCode code) {
    Frame *top_frame = vm->top_frame;
    void *stack_top = vm->stack_top, *c_stack = vm->c_stack;
    ((void (*)(void))code.start)();
    vm->top_frame = top_frame;
    vm->stack_top = stack_top;
    vm->c_stack = c_stack;
}

static void check_emitter(bool is_same_path) {
    static MachineCode code;
    if (!is_same_path && code.start)
        code_memory_free(jit_of(vm)->memory, code.start, code.size);
    code = is_same_path ? code : assemble_trial();
    Outcome expected = run_in_c();
    uint64_t before[NO_REGISTER];
    for (Register r = 0; r < NO_REGISTER; r++)
        before[r] = UINT64_C(0x0101010101010101) * (r + 1);
    before[input_registers[0]] = now.values[0].bits;
    before[input_registers[1]] = now.values[1].bits;
    before[input_registers[2]] = new_cell().bits;
    memcpy(machine.registers, before, sizeof before);
    machine.has_missed = false;
    run_machine_code(code);
    check_outcome((Outcome){{machine.registers[RESULT_REGISTER]}, machine.has_missed}, expected);
    RegisterSet changed = 0, free = pool | REGISTER_BIT(RESULT_REGISTER);
    FOR_EACH_REGISTER(r, ALL_REGISTERS) {
        changed |= machine.registers[r] == before[r] ? 0 : REGISTER_BIT(r);
    }
    for (size_t i = 0; i < COUNT_OF(input_registers); i++)
        free &= ~REGISTER_BIT(input_registers[i]);
    if (changed & ~free)
        cr_assert_fail("%s %d changed registers %#x", now.trial->name, now.variant,
                       changed & ~free);
}

static void check_emitter_with(RegisterSet registers) {
    start_vm("--tiers=baseline");
    pool = registers;
    for_each_trial(check_emitter, WORDS);
}

Test(fast_path, the_emitter_agrees_with_c) {
    check_emitter_with(ALL_REGISTERS);
}

Test(fast_path, the_emitter_gives_back_the_registers_that_it_borrows) {
    check_emitter_with(0);
}

Test(fast_path, the_emitter_shares_the_scratch_register_with_its_operations) {
    check_emitter_with(REGISTER_BIT(SCRATCH));
}

// The compilers, which find the trial as the fast path of a builtin.

static bool was_called;

static NATIVE(trial_builtin) {
    was_called = true;
    return VALUE_UNDEFINED;
}

static bool is_left_to_call; // The baseline compiler inlines no path that calls C.

DESCRIBE_BUILTIN(inline_trial) {
    Term result = describe_trial(p, call->arguments);
    is_left_to_call = p.list->calls_c && !tiering_tier(vm, TIER_OPTIMIZING);
    return result;
}
INLINE_BUILTIN(trial_builtin, inline_trial);

static const char *order; // The native that has the caller compiled.

// What a caller does to its arguments tells the compiler their types.
static Value compile_caller(void) {
    static const char *const arguments[] = {"x, y", "x | 0, y | 0", "x - 0, y - 0"};
    static unsigned count;
    Domain domain = now.trial->domain;
    char source[300];
    snprintf(source, sizeof source,
             "{ const f = (x, y, cell) => trial(%s, cell); f(1, 1); f(1.5, 1.5); %%%s(f); f }",
             arguments[domain < VALUES && count++ % 2 ? domain + 1 : 0], order);
    return evaluate(source);
}

// Code that has missed may be gone, so the next pair gets a new caller.
STARTS_COLLECTING static void check_compiler(bool is_same_path) {
    static Value caller;
    if (!is_same_path || was_called)
        caller = compile_caller();
    Outcome expected = run_in_c();
    was_called = false;
    Value result = CALL(vm, caller, VALUE_UNDEFINED, now.values[0], now.values[1], new_cell());
    if (!was_called || !(is_left_to_call || now.trial->traits & SPECULATES_ON_RESULT))
        check_outcome((Outcome){result, was_called}, expected);
}

STARTS_COLLECTING static void check_compiler_in(const char *tiers, const char *how) {
    start_vm(tiers);
    order = how;
    // No call has this many arguments, so none runs a stub that was made for an earlier trial.
    Function *builtin =
        function_new_native(vm, trial_builtin, vm->empty_string, MAX_INLINE_ARGUMENTS, 0);
    CALL(vm, evaluate("let trial; f => trial = f"), VALUE_UNDEFINED, cell_value(builtin));
    for_each_trial(check_compiler, VALUES);
}

Test(fast_path, the_baseline_compiler_agrees_with_c) {
    check_compiler_in("--tiers=interpreter,baseline", "CompileBaseline");
}

Test(fast_path, the_optimizer_agrees_with_c) {
    check_compiler_in("--tiers=interpreter,optimizing", "OptimizeFunctionOnNextCall");
}
