// The pass over the bytecode: the frame's entry, control flow, and what happens on a miss.
#include "tiers/baseline/compiler.h"

#include "core/runtime/opcode_operations.h"
#include "core/tiering/tiering.h"
#include "core/vm/flags.h"
#include "tiers/emit/source_marks.h"

enum {
    // An instruction that made frames exit from this many compilations is no longer trusted.
    MAX_FAILURES = 2,
    MAX_LIVENESS_LOOKAHEAD = 8,
    MAX_PUSHED_REGISTERS = 6,
    MAX_UNROLLED_REGISTERS = 48,
    LOOP_ALIGNMENT = 16,
};

struct JumpTarget {
    Label label;
    bool is_resume_point; // Frames arrive from outside this code, so nothing is known here.
    bool is_loop_header;
    Knowledge *known; // What all the jumps so far agree on.
};

void *current_site(const Compiler *c) {
    const uint8_t *kinds = opcode_infos[c->instruction.opcode].operands;
    for (int i = 0; i < MAX_OPERANDS; i++) {
        if (kinds[i] >= OPERAND_ARITH)
            return feedback_site(c->feedback, kinds[i], operand(c, i));
    }
    return NULL;
}

Operand add_reference(Compiler *c, Value value) {
    enum { RECENT = 4 };
    uint32_t count = c->references.count;
    for (uint32_t i = count - MIN(count - COUNTER_COUNT, RECENT); i < count; i++) {
        if (is_identical(c->references.items[i], value))
            return at_table((int32_t)i);
    }
    ARENA_PUSH(&c->arena, &c->references, value);
    return at_table((int32_t)count);
}

Operand pinned_reference(Compiler *c, const void *cell) {
    add_reference(c, cell_value(cell));
    return imm_pinned(cell);
}

void depend_on(Compiler *c, Watchpoint *watchpoint) {
    ASSERT(!c->is_general);
    ARENA_PUSH(&c->arena, &c->watchpoints, watchpoint);
}

static void depend_on_callback(Vm *vm, Watchpoint *watchpoint, void *compiler) {
    depend_on(compiler, watchpoint);
}

void depend_on_case(Compiler *c, const PropertyCase *entry) {
    property_case_watchpoints(c->vm, c->realm, entry, depend_on_callback, c);
}

static uint32_t next_offset(const Compiler *c) {
    return c->instruction.offset + c->instruction.length;
}

Opcode next_opcode(const Compiler *c) {
    uint32_t offset = next_offset(c);
    return c->is_general || offset == c->length || c->targets[offset / 2]
               ? OPCODE_COUNT
               : instruction_opcode(c->instructions, offset);
}

static void record_return(Compiler *c, uint32_t offset) {
    ARENA_PUSH(&c->arena, &c->returns, (Continuation){asm_here(&c->assembler).id, offset});
}

void finish_call(Compiler *c, Types result) {
    record_return(c, next_offset(c));
    forget_volatile(c);
    set_accumulator(c, boxed_fact(RESULT_REGISTER, result));
}

// Misses.

Label on_miss(Compiler *c) {
    if (!c->miss.id)
        c->miss = asm_label(&c->assembler);
    return c->miss;
}

void miss_if(Compiler *c, Condition condition) {
    asm_jump_if(&c->assembler, condition, on_miss(c));
}

void miss_unless(Compiler *c, Condition condition) {
    miss_if(c, condition_negate(condition));
}

void expect_misses(Compiler *c, MissAction action) {
    c->miss_action = MAX(c->miss_action, action);
}

// The accumulator is in RESULT_REGISTER.
static void emit_exit(Compiler *c, ExitCause cause) {
    static const char *const causes[] = {"a guard failed", "the code had never run",
                                         "too many misses"};
    if (c->assembler.keeps_comments)
        asm_comment(&c->assembler, "exit at @%u, reason: %s", c->instruction.offset, causes[cause]);
    asm_load(&c->assembler, WIDTH_32, C_ARGUMENT_1,
             imm((int32_t)(c->instruction.offset << EXIT_CAUSE_BITS | cause)));
    asm_jump(&c->assembler, c->exit);
}

static void emit_shared_exit(Compiler *c) {
    Assembler *a = &c->assembler;
    asm_bind(a, c->exit);
    asm_move(a, PRESERVED_0, RESULT_REGISTER);
    CALL_C(a, C_RETURNS_RAW, baseline_exit, in_register(C_ARGUMENT_1));
    asm_move(a, TEMPORARY_0, RESULT_REGISTER);
    asm_move(a, RESULT_REGISTER, PRESERVED_0);
    asm_jump_indirect(a, TEMPORARY_0);
}

static void restore_accumulator(Compiler *c) {
    if (c->accumulator_at_start.types)
        peek_into(c, &c->accumulator_at_start, RESULT_REGISTER);
}

void compile_unvisited(Compiler *c) {
    if (c->skips_unvisited && c->miss_action == MISS_EXITS) {
        restore_accumulator(c);
        emit_exit(c, EXIT_UNVISITED);
        c->is_reachable = false;
        return;
    }
    expect_misses(c, MISS_REJOINS);
    miss_if(c, IF_ALWAYS);
    set_accumulator(c, boxed_fact(RESULT_REGISTER, ALL_BUT_HOLE));
}

static void spend_patience(Compiler *c) {
    Assembler *a = &c->assembler;
    ASM_IF(a, asm_count_down(a, IF_SIGN, WIDTH_32, at_table(PATIENCE_COUNTER), imm(1))) {
        emit_exit(c, EXIT_IMPATIENT);
    }
}

static void emit_rejoining_path(Compiler *c) {
    Assembler *a = &c->assembler;
    settle_accumulator(c);
    Types types = accumulator(c)->types;
    forget_recent(c);
    forget_volatile(c);
    ASM_DETOUR(a, c->miss) {
        restore_accumulator(c);
        if (c->miss_action == MISS_REJOINS)
            spend_patience(c);
        set_accumulator(c, boxed_fact(RESULT_REGISTER, ALL_TYPES));
        compile_generic(c);
    }
    set_accumulator(c, boxed_fact(RESULT_REGISTER, types | accumulator(c)->types));
}

static void emit_miss_path(Compiler *c) {
    if (c->miss_action != MISS_EXITS) {
        emit_rejoining_path(c);
        return;
    }
    ASM_COLD(&c->assembler) {
        asm_bind(&c->assembler, c->miss);
        restore_accumulator(c);
        emit_exit(c, EXIT_GUARD_FAILED);
    }
}

// For --deopt-stress.
static void miss_periodically(Compiler *c) {
    Assembler *a = &c->assembler;
    Operand counter = at_table(STRESS_COUNTER);
    asm_subtract(a, WIDTH_32, counter, counter, imm(1));
    ASM_IF(a, asm_compare(a, WIDTH_32, counter, IF_LESS_OR_EQUAL, imm(0))) {
        asm_store(a, WIDTH_32, counter, imm((int32_t)MIN(c->vm->flags->deopt_stress, INT32_MAX)));
        miss_if(c, IF_ALWAYS);
    }
}

// Control flow.

static JumpTarget *target_at(Compiler *c, uint32_t offset) {
    JumpTarget **target = &c->targets[offset / 2];
    if (!*target) {
        *target = ARENA_NEW(&c->arena, JumpTarget);
        (*target)->label = asm_label(&c->assembler);
    }
    return *target;
}

// May say yes when it cannot tell.
static bool reads_accumulator(const Compiler *c, uint32_t offset) {
    for (int i = 0; i < MAX_LIVENESS_LOOKAHEAD; i++) {
        Opcode opcode = instruction_opcode(c->instructions, offset);
        unsigned effects = opcode_infos[opcode].effects;
        if (effects & ACC_BOTH || opcode == OP_JumpLoop)
            return effects & ACC_IN;
        Instruction instruction = instruction_decode(c->instructions, offset);
        offset =
            opcode == OP_Jump ? (uint32_t)instruction.operands[0] : offset + instruction.length;
    }
    return true;
}

// Records an edge, on which the accumulator has been settled if the target reads it.
static Label add_edge(Compiler *c, uint32_t offset) {
    JumpTarget *target = target_at(c, offset);
    if (target->known) {
        intersect_knowledge(target->known, &c->known);
    } else if (!target->is_resume_point) {
        target->known = ARENA_NEW(&c->arena, Knowledge);
        *target->known = c->known;
    }
    return target->label;
}

static void settle_for(Compiler *c, uint32_t offset) {
    if (reads_accumulator(c, offset))
        settle_accumulator(c);
}

void prepare_branch(Compiler *c) {
    settle_for(c, (uint32_t)operand(c, 0));
}

void branch_if(Compiler *c, Condition condition) {
    asm_jump_if(&c->assembler, condition, add_edge(c, (uint32_t)operand(c, 0)));
    c->is_reachable = condition != IF_ALWAYS;
}

static void add_resume_point(Compiler *c, uint32_t offset, Label label) {
    Assembler *a = &c->assembler;
    ASM_COLD(a) {
        ARENA_PUSH(&c->arena, &c->resumes, (Continuation){asm_here(a).id, offset});
        emit_reset_stack(a, c->bytecode->frame_bytes);
        asm_jump(a, label);
    }
}

static void enter_target(Compiler *c, JumpTarget *target, uint32_t offset) {
    bool keeps_accumulator = !target->is_loop_header && reads_accumulator(c, offset);
    if (c->is_reachable) {
        c->registers.taken = 0;
        if (keeps_accumulator)
            settle_accumulator(c);
        add_edge(c, offset);
    }
    if (target->is_loop_header)
        asm_align(&c->assembler, LOOP_ALIGNMENT);
    asm_bind(&c->assembler, target->label);
    c->is_reachable = true;
    if (target->is_resume_point) {
        add_resume_point(c, offset, target->label);
        forget_everything(c);
    } else {
        c->known = *target->known;
    }
    if (!keeps_accumulator)
        clear_accumulator(c);
}

// Tests whether it has run out.
static Condition spend_budget(Compiler *c, uint32_t loop_header) {
    Assembler *a = &c->assembler;
    Operand weight = in_register(RESULT_REGISTER);
    if (loop_header == NO_OSR) {
        Operand entries = at_address(&c->bytecode->entry_count);
        asm_add(a, WIDTH_32, entries, entries, imm(1));
        asm_load(a, WIDTH_32, RESULT_REGISTER, at_address(&c->bytecode->entry_weight));
    } else {
        weight = imm(tiering_loop_weight(c->vm, c->instruction.offset - loop_header));
    }
    return asm_count_down(a, IF_SIGN, WIDTH_32, at_address(&c->bytecode->budget), weight);
}

// Polls, and spends of the budget on the way to `loop_header` or, with NO_OSR, at the entry. Then
// continues at `next`, the label of the instruction at `offset`.
static void emit_safepoint(Compiler *c, uint32_t loop_header, uint32_t offset, Label next) {
    Assembler *a = &c->assembler;
    Label interrupted = asm_label(a), spent = asm_label(a),
          polled = c->counts ? asm_label(a) : next;
    Condition is_slow = emit_test_poll(a);
    if (c->counts) {
        asm_jump_if(a, is_slow, interrupted);
        asm_bind(a, polled);
        is_slow = spend_budget(c, loop_header);
    }
    if (loop_header != NO_OSR)
        asm_jump_unless(a, is_slow, next);
    asm_jump_if(a, loop_header == NO_OSR ? is_slow : IF_ALWAYS, c->counts ? spent : interrupted);
    ASM_COLD(a) {
        asm_bind(a, interrupted);
        CALL_C(a, C_RETURNS_VALUE, stack_guard);
        record_return(c, offset);
        asm_jump(a, polled);
        if (c->counts) {
            asm_bind(a, spent);
            CALL_C(a, C_RETURNS_RAW, tiering_budget_spent, imm_pinned(c->bytecode),
                   imm((int32_t)loop_header));
            record_return(c, offset);
            asm_jump_if(a, emit_test_hole(a, RESULT_REGISTER), next);
            asm_jump_indirect(a, RESULT_REGISTER);
        }
    }
}

static void compile_back_edge(Compiler *c) {
    uint32_t header = (uint32_t)operand(c, 0);
    emit_safepoint(c, header, header, target_at(c, header)->label);
    c->is_reachable = false;
}

// The accumulator's number as an int32 in TEMPORARY_0, or a jump to `other`.
static void load_switch_index(Compiler *c, Label other) {
    Assembler *a = &c->assembler;
    asm_load(a, WIDTH_32, TEMPORARY_0, RESULT_REGISTER);
    ASM_RARELY(a, condition_negate(emit_test_int32(a, RESULT_REGISTER))) {
        asm_jump_unless(a, emit_test_number(a, RESULT_REGISTER), other);
        emit_unbox_double(a, FLOAT_0, RESULT_REGISTER);
        asm_double_to_exact(a, WIDTH_32, TEMPORARY_0, FLOAT_0, false, other);
    }
}

// Goes straight to the targets of the Jumps that follow, which are then dead.
static void compile_switch(Compiler *c) {
    Assembler *a = &c->assembler;
    uint32_t count = (uint32_t)operand(c, 1), offset = next_offset(c);
    settle_accumulator(c);
    Label *labels = ARENA_ARRAY(&c->arena, Label, count);
    for (uint32_t i = 0; i < count; i++, offset += LENGTH_Jump)
        labels[i] = add_edge(c, (uint32_t)instruction_decode(c->instructions, offset).operands[0]);
    Label other = add_edge(c, offset);
    load_switch_index(c, other);
    asm_subtract(a, WIDTH_32, TEMPORARY_0, TEMPORARY_0, imm(operand(c, 0)));
    asm_branch(a, WIDTH_32, TEMPORARY_0, IF_ABOVE_OR_EQUAL, imm((int32_t)count), other);
    asm_jump_table(a, TEMPORARY_0, TEMPORARY_1, labels, count);
    c->is_reachable = false;
}

static void fill_registers(Assembler *a, uint32_t count) {
    if (count <= MAX_PUSHED_REGISTERS) {
        for (uint32_t i = 0; i < count; i++)
            asm_push(a, imm(UNDEFINED_BITS));
        return;
    }
    static const Value pair[2] = {{UNDEFINED_BITS}, {UNDEFINED_BITS}};
    if (count % 2)
        asm_push(a, imm(UNDEFINED_BITS));
    int32_t bytes = (int32_t)(count / 2 * sizeof pair);
    asm_load(a, WIDTH_128, FLOAT_0, at_label(asm_data(a, pair, sizeof pair)));
    asm_subtract(a, WIDTH_64, STACK_POINTER, STACK_POINTER, imm(bytes));
    if (count <= MAX_UNROLLED_REGISTERS) {
        for (int32_t offset = 0; offset < bytes; offset += sizeof pair)
            asm_store(a, WIDTH_128, at(STACK_POINTER, offset), FLOAT_0);
        return;
    }
    asm_load(a, WIDTH_32, TEMPORARY_0, imm(bytes));
    Label loop = asm_here(a);
    asm_store(a, WIDTH_128, at_index(STACK_POINTER, TEMPORARY_0, WIDTH_8, -(int32_t)sizeof pair),
              FLOAT_0);
    asm_jump_if(a, asm_count_down(a, IF_NOT_ZERO, WIDTH_32, TEMPORARY_0, imm(sizeof pair)), loop);
}

static void compile_entry(Compiler *c) {
    Assembler *a = &c->assembler;
    Bytecode *bytecode = c->bytecode;
    emit_enter_frame(a, bytecode_info(bytecode)->parameter_count);
    asm_push(a, COUNT_REGISTER); // The position, which only the interpreter reads.
    asm_push(a, emit_read_slot(a, AT_FIELD(CALLEE_REGISTER, Function, context), SCRATCH));
    fill_registers(a, bytecode->register_count);
    Label body = asm_label(a);
    emit_safepoint(c, NO_OSR, 0, body);
    asm_bind(a, body);
    forget_everything(c);
    clear_accumulator(c);
    c->is_reachable = true;
}

// Instructions.

static void compile_hole_check(Compiler *c) {
    Fact *value = accumulator(c);
    if (!(value->types & HOLE_TYPE))
        return;
    Assembler *a = &c->assembler;
    Label hole = asm_fork(a, emit_test_hole(a, load_boxed(c, value)));
    value->types = value->types & ALL_BUT_HOLE ?: ALL_BUT_HOLE;
    value->is_constant = false;
    ASM_COLD(a) {
        asm_bind(a, hole);
        CALL_C(a, C_RETURNS_VALUE, operation_throw_uninitialized,
               add_reference(c, constant_operand(c, 0)));
        record_return(c, next_offset(c));
    }
}

static void compile_by_opcode(Compiler *c) {
    switch (c->instruction.opcode) {
    case OP_Ldar:
        return set_accumulator(c, *operand_fact(c, 0));
    case OP_Star:
        return store_slot(c, operand(c, 0), accumulator(c));
    case OP_Mov:
        return store_slot(c, operand(c, 1), operand_fact(c, 0));
    case OP_LdaSmi:
        return set_accumulator(c, constant_fact(int32_value(operand(c, 0))));
    case OP_LdaConstant:
        return set_accumulator(c, constant_fact(constant_operand(c, 0)));
    CASES(ODDBALL_LOADS)
        return set_accumulator(c, constant_fact(opcode_oddball(c->instruction.opcode)));
    CASES(CONTEXT_ACCESSES)
    CASES(FIELD_ACCESSES)
        return compile_slot_access(c);
    CASES(GLOBAL_ACCESSES)
        return compile_global_access(c);
    case OP_ThrowReferenceErrorIfHole:
        return compile_hole_check(c);
    CASES(PROPERTY_ACCESSES)
        return compile_property_access(c);
    CASES(BINARY_OPERATORS)
    IMMEDIATE_CASES(BINARY_OPERATORS)
    CASES(UNARY_OPERATORS)
        return compile_arithmetic(c);
    CASES(COMPARISONS)
        return compile_comparison(c);
    case OP_TestInstanceOf:
        return compile_instance_of(c);
    CASES(TYPE_TESTS)
        return compile_type_test(c);
    CASES(CALLS)
        return compile_call(c);
    case OP_ConvertReceiver:
    case OP_CreateThis:
    case OP_SelectConstructResult:
        return compile_construction_step(c);
    case OP_CreateContext:
    CASES(CREATIONS)
        return compile_creation(c);
    CASES(ITERATION_STEPS)
        return compile_iteration(c);
    CASES(REGISTER_TRANSFERS)
        return compile_register_transfer(c);
    case OP_Jump:
        prepare_branch(c);
        return branch_if(c, IF_ALWAYS);
    case OP_JumpLoop:
        return compile_back_edge(c);
    CASES(CONDITIONAL_JUMPS)
        return compile_conditional_jump(c);
    case OP_SwitchOnSmi:
        return compile_switch(c);
    case OP_Return:
        settle_accumulator(c);
        asm_leave_frame(&c->assembler);
        return;
    default:
        return compile_generic(c);
    }
}

static bool takes_condition(Opcode opcode) {
    return opcode_is(opcode, OPCODE_TESTS_TRUTH) || opcode == OP_LogicalNot ||
           opcode == OP_ToBooleanLogicalNot;
}

static MissAction usual_miss_action(const Compiler *c) {
    if (c->is_general)
        return MISS_IS_EXPECTED;
    return c->speculates && baseline_failures(c->bytecode, c->instruction.offset) < MAX_FAILURES
               ? MISS_EXITS
               : MISS_REJOINS;
}

static void mark_instruction(Compiler *c) {
    SourcePlace place = {.bytecode = narrow(c->bytecode), .offset = c->instruction.offset};
    source_marks_enter_place(&c->assembler,
                             source_marks_add_place(c->assembler.source_marks, place));
}

static void compile_instruction(Compiler *c) {
    if (c->assembler.source_marks)
        mark_instruction(c);
    const OpcodeInfo *info = &opcode_infos[c->instruction.opcode];
    begin_instruction(c, (info->effects & ACC_BOTH) != ACC_OUT,
                      takes_condition(c->instruction.opcode));
    if (c->vm->flags->assert_types && c->known.condition == IF_ALWAYS)
        assert_facts(c);
    c->miss = (Label){0};
    c->miss_action = usual_miss_action(c);
    if (c->vm->flags->deopt_stress && c->miss_action == MISS_EXITS && current_site(c))
        miss_periodically(c);
    compile_by_opcode(c);
    if (c->miss.id)
        emit_miss_path(c);
    if (info->effects & NO_FALL_THROUGH)
        c->is_reachable = false;
}

// Finds the little that the pass must know in advance.
static void survey(Compiler *c) {
    const uint8_t *code = c->instructions;
    for (uint32_t offset = 0, end; offset < c->length; offset = end) {
        Opcode opcode = instruction_opcode(code, offset);
        end = offset + instruction_length(code, offset);
        // Star and Mov each end with the register that they write.
        if (*(const UnalignedInt16 *)(code + end - 2) == SLOT_CONTEXT)
            c->replaces_context |= opcode == OP_Star || opcode == OP_Mov;
        if (opcode == OP_JumpLoop) {
            JumpTarget *header =
                target_at(c, (uint32_t)instruction_decode(code, offset).operands[0]);
            header->is_resume_point = header->is_loop_header = true;
        }
    }
    const ByteArray *handlers = widen(c->bytecode->handlers);
    for (size_t i = 0; handlers && i < handlers->length / sizeof(HandlerRange); i++)
        target_at(c, ((const HandlerRange *)handlers->bytes)[i].handler)->is_resume_point = true;
}

void baseline_compile(Compiler *c) {
    c->targets = ARENA_ARRAY(&c->arena, JumpTarget *, c->length / 2 + 1);
    c->exit = asm_label(&c->assembler);
    for (int i = 0; i < COUNTER_COUNT; i++)
        ARENA_PUSH(&c->arena, &c->references, int32_value(0));
    survey(c);
    compile_entry(c);
    for (uint32_t offset = 0; offset < c->length; offset = next_offset(c)) {
        instruction_decode_into(&c->instruction, c->instructions, offset);
        if (c->is_general)
            target_at(c, offset)->is_resume_point = true;
        JumpTarget *target = c->targets[offset / 2];
        if (target)
            enter_target(c, target, offset);
        if (c->is_reachable)
            compile_instruction(c);
    }
    // A frame that is throwing from the last instruction waits to continue after it.
    if (c->is_general)
        add_resume_point(c, c->length, c->exit);
    ASM_COLD(&c->assembler)
    emit_shared_exit(c);
}
