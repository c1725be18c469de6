// What programs cannot see of the front end: the code it chooses, what it leaves uncompiled, and
// liveness.
#include "core/bytecode/liveness.h"
#include "core/compiler/compile.h"
#include "core/engine/engine.h"
#include "core/engine/flag_table.h"
#include "core/object/string.h"
#include "core/runtime/frame.h"
#include "core/vm/flags.h"

#include <criterion/criterion.h>

static Flags flags;
static Vm *vm;

static void start_vm(void) {
    Complaint complaint = {0};
    cr_assert(flags_parse(&flags, (const char *[]){"--gc=nogc", "--tiers=interpreter", NULL},
                          &complaint));
    vm = vm_new(&flags);
}

static void stop_vm(void) {
    vm_destroy(vm);
    flags_free(&flags);
}

TestSuite(bytecode, .init = start_vm, .fini = stop_vm);

// `source` evaluates to a function.
STARTS_COLLECTING static FunctionInfo *evaluate(const char *source) {
    Value result =
        run_script(vm, vm->default_realm, string_from_ascii(vm, source), vm->empty_string);
    cr_assert(is_function(result));
    return function_info(as_function(result));
}

static const Bytecode *compile(const char *source) {
    FunctionInfo *info = evaluate(source);
    cr_assert(info->bytecode || compile_function(vm, info));
    return widen(info->bytecode);
}

// The offset of the first such instruction from `offset` on, or -1.
static int32_t find(const Bytecode *bytecode, Opcode opcode, uint32_t offset) {
    const ByteArray *code = bytecode_instructions(bytecode);
    for (; offset < code->length; offset += instruction_decode(code->bytes, offset).length)
        if (instruction_decode(code->bytes, offset).opcode == opcode)
            return (int32_t)offset;
    return -1;
}

static bool uses(const char *source, Opcode opcode) {
    return find(compile(source), opcode, 0) >= 0;
}

Test(bytecode, only_functions_that_look_called_are_compiled_at_once) {
    cr_expect_not(evaluate("function f() {} f")->bytecode);
    cr_expect(evaluate("(function () {})")->bytecode);
    cr_expect_not(evaluate("(function () { return () => 1; })()")->bytecode);
}

Test(bytecode, the_table_gives_the_length_that_decoding_does) {
    for (Opcode opcode = 0; opcode < OPCODE_COUNT; opcode++) {
        const uint16_t code[] = {opcode, 3, 5, 7, 9, 11, 13, 15, 17};
        cr_expect_eq(instruction_length((const uint8_t *)code, 0),
                     instruction_decode((const uint8_t *)code, 0).length, "%s",
                     opcode_infos[opcode].name);
    }
}

Test(bytecode, registers_are_operands_with_no_copy) {
    const Bytecode *bytecode = compile("(a, b) => a + b");
    cr_expect_eq(bytecode_instructions(bytecode)->length, LENGTH_Ldar + LENGTH_Add + LENGTH_Return);
    cr_expect_eq(compile("(a, f) => f(a, a)")->register_count, 0);
    cr_expect(uses("a => a + (a = 1)", OP_Mov));
}

Test(bytecode, only_captured_variables_need_a_context) {
    cr_expect_not(uses("a => { let b = a; return c => c; }", OP_CreateContext));
    cr_expect(uses("a => () => () => a", OP_CreateContext));
    cr_expect_not(
        uses("(function (a) { return arguments[arguments.length - 1]; })", OP_CreateContext));
}

Test(bytecode, a_slot_that_is_written_once_is_immutable) {
    const Opcode immutable = OP_LdaImmutableContextSlot;
    cr_expect(uses("(() => { var a = 1; return () => a; })()", immutable));
    cr_expect(uses("(() => { var a; a = 1; return () => a; })()", immutable));
    cr_expect(uses("(() => { function a() {} return () => a; })()", immutable));
    cr_expect_not(uses("(() => { do var a = 1; while (0); return () => a; })()", immutable));
    cr_expect_not(uses("(() => { var a; () => () => a = 1; return () => a; })()", immutable));
    cr_expect_not(uses("(() => { var a = 1; eval(''); return () => a; })()", immutable));
}

Test(bytecode, the_dead_zone_is_checked_only_where_it_can_be_met) {
    const Opcode check = OP_ThrowReferenceErrorIfHole;
    cr_expect_not(uses("() => { let a = 1; return a; }", check));
    cr_expect_not(uses("(() => { const a = 1; return () => a; })()", check));
    cr_expect(uses("(() => { const f = () => a, a = 1; return f; })()", check));
}

Test(bytecode, a_dense_switch_has_a_table) {
    cr_expect(uses("a => { switch (a) { case 1: case 2: case 4: case 5: a(); } }", OP_SwitchOnSmi));
    cr_expect_not(
        uses("a => { switch (a) { case 1: case 2: case 4: case 500: } }", OP_SwitchOnSmi));
}

Test(bytecode, a_constructor_counts_its_properties) {
    cr_expect_eq(
        evaluate("function F(a) { this.x = a; this.y = this.x = 1; } F")->expected_properties, 2);
    cr_expect_eq(evaluate("(class { a; b; constructor() { this.c = 1; } })")->expected_properties,
                 3);
}

Test(bytecode, liveness_follows_loops_and_handlers) {
    const Bytecode *bytecode = compile("(f, limit, fallback, unused) => { try { while (limit) f(); "
                                       "} catch { return fallback; } }");
    Arena arena = {0};
    Liveness liveness = liveness_analyze(&arena, bytecode);
    uint32_t call = find(bytecode, OP_CallUndefinedReceiver, 0);
    for (int32_t i = 0; i < 4; i++)
        cr_expect_eq(liveness_has(&liveness, call, SLOT_FIRST_ARGUMENT + i), i < 3);
    cr_expect_not(liveness_has(&liveness, call, SLOT_ACCUMULATOR));
    uint32_t end = find(bytecode, OP_Return, call);
    cr_expect(liveness_has(&liveness, end, SLOT_ACCUMULATOR));
    cr_expect_not(liveness_has(&liveness, end, SLOT_FIRST_ARGUMENT + 2));
    arena_free(&arena);
}

Test(bytecode, an_instruction_knows_its_line_and_column) {
    const Bytecode *bytecode = compile("a =>\r\n  a.b(\n a.c)");
    uint32_t position = bytecode_source_position(bytecode, find(bytecode, OP_CallProperty, 0));
    SourceLocation location = script_locate(vm, widen(bytecode_info(bytecode)->script), position);
    cr_expect_eq(location.line, 2);
    cr_expect_eq(location.column, 5);
}
