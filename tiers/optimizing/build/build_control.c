// Blocks, joins, loops and handlers, and the walk over a function's instructions.
#include "tiers/optimizing/build/builder.h"

#include "core/runtime/errors.h"
#include "tiers/emit/source_marks.h"

#define MAX_PEELED_BYTES 900
#define MAX_COPIED_INSTRUCTIONS 12
#define MAX_SPLIT_RESULTS 3

static uint32_t environment_size(const InlinedFrame *frame) {
    return frame->outline->liveness.words * 64;
}

static void find_loops(Builder *b, Outline *outline) {
    const ByteArray *code = bytecode_instructions(outline->bytecode);
    outline->loops = ARENA_ARRAY(&b->graph->arena, Loop *, code->length / 2);
    uint32_t last_back_jump = 0;
    for (uint32_t offset = 0; offset < code->length;) {
        Instruction instruction = instruction_decode(code->bytes, offset);
        offset += instruction.length;
        if (instruction.opcode == OP_JumpLoop) {
            uint32_t header = instruction.operands[0];
            Loop *loop = ARENA_NEW(&b->graph->arena, Loop);
            *loop = (Loop){header, instruction.offset, last_back_jump <= header,
                           outline->loops[header / 2]};
            outline->loops[header / 2] = loop;
            last_back_jump = offset;
            outline->has_loops = true;
        } else if (opcode_is(instruction.opcode, OPCODE_READS_ARGUMENTS)) {
            outline->end_of_arguments = offset;
            outline->has_mapped_arguments |= instruction.opcode == OP_CreateMappedArguments;
        }
    }
}

Outline *outline_of(Builder *b, Bytecode *bytecode) {
    FOR_EACH_IN(outline, b->outlines) {
        if (outline->bytecode == bytecode)
            return outline;
    }
    Outline *outline = ARENA_NEW(&b->graph->arena, Outline);
    outline->bytecode = bytecode;
    outline->liveness = liveness_analyze(&b->graph->arena, bytecode);
    find_loops(b, outline);
    cell_constant(b, bytecode);
    ARENA_PUSH(&b->graph->arena, &b->outlines, outline);
    return outline;
}

InlinedFrame inlined_frame_new(Builder *b, Bytecode *bytecode) {
    InlinedFrame frame = {.outline = outline_of(b, bytecode), .frequency = 1};
    frame.joins =
        ARENA_ARRAY(&b->graph->arena, Join *, bytecode_instructions(bytecode)->length / 2);
    frame.environment = ARENA_ARRAY(&b->graph->arena, Node *, environment_size(&frame));
    Node *undefined = value_constant(b, VALUE_UNDEFINED);
    for (uint32_t i = 0; i < environment_size(&frame); i++)
        frame.environment[i] = undefined;
    return frame;
}

// Blocks. One joins the graph's list only when the builder continues in it, which keeps the list
// in the order of the bytecode.

static bool is_placed(const Builder *b, const Block *block) {
    return block->index < b->graph->blocks.count && b->graph->blocks.items[block->index] == block;
}

static void place(Builder *b, Block *block) {
    block->index = b->graph->blocks.count;
    FOR_EACH_IN(predecessor, block->predecessors) {
        block->dominator =
            block->dominator ? block_common_dominator(block->dominator, predecessor) : predecessor;
    }
    ARENA_PUSH(&b->graph->arena, &b->graph->blocks, block);
}

static Block *successor_of(Builder *b, Block *block) {
    Block *successor = block_new(b->graph);
    block_add_edge(b->graph, block, successor);
    return successor;
}

static void jump_between(Builder *b, Block *from, Block *to) {
    if (!is_placed(b, from))
        place(b, from);
    block_append(from, MAKE(Jump));
    block_add_edge(b->graph, from, to);
}

bool continue_in(Builder *b, Block *block) {
    if (block && is_placed(b, block) && block != VECTOR_LAST(&b->graph->blocks)) {
        Block *earlier = block;
        jump_between(b, earlier, block = block_new(b->graph));
    }
    if (block && !is_placed(b, block))
        place(b, block);
    return (b->block = block) != NULL;
}

void end_block(Builder *b, Node *control) {
    emit_node(b, control);
    b->block = NULL;
}

// The blocks in which the condition holds and does not. Leaves no current block.
static void split(Builder *b, Node *condition, Block **if_true, Block **if_false) {
    Block *block = b->block;
    if (condition->kind == NODE_BooleanNot)
        return split(b, condition->inputs[0], if_false, if_true);
    if (condition->kind == NODE_Constant) {
        *if_true = condition->integer ? block : NULL;
        *if_false = condition->integer ? NULL : block;
        b->block = NULL;
        return;
    }
    end_block(b, MAKE(Branch, condition));
    *if_true = successor_of(b, block);
    *if_false = successor_of(b, block);
}

Block *branch_on(Builder *b, Node *condition) {
    Block *if_true, *if_false;
    split(b, condition, &if_true, &if_false);
    continue_in(b, if_true);
    return if_false;
}

void go_to(Builder *b, Join *join, Node *value) {
    if (b->block)
        ARENA_PUSH(&b->graph->arena, join, (Edge){b->block, {value}, b->checkpoint});
    b->block = NULL;
}

void go_to_unless(Builder *b, Node *condition, Join *join) {
    Block *if_true, *if_false;
    split(b, condition, &if_true, &if_false);
    b->block = if_false;
    go_to(b, join, NULL);
    continue_in(b, if_true);
}

static void join_blocks(Builder *b, const Join *join) {
    b->checkpoint = join->count == 1 ? join->items[0].checkpoint : NULL;
    Block *block = join->count == 1 ? join->items[0].block : NULL;
    if (join->count > 1) {
        block = block_new(b->graph);
        VECTOR_FOR_EACH (edge, join) {
            jump_between(b, edge->block, block);
        }
    }
    continue_in(b, block);
}

static Node *add_phi(Builder *b, uint32_t count) {
    Node *phi = node_new(b->graph, NODE_Phi, count, NULL);
    phi->block = b->block;
    ARENA_PUSH(&b->graph->arena, &b->block->phis, phi);
    return phi;
}

static void set_phi_input(Node *phi, uint32_t index, Node *input) {
    phi->inputs[index] = input;
    input->is_untouched = false;
}

#define EDGE_VALUE UINT32_MAX

// Merges the edges' values, or the entries at `place` in their environments.
static Node *merge_values(Builder *b, const Join *join, uint32_t place) {
    Node *first = NULL, *phi = NULL;
    Types type = 0;
    bool is_uniform = true;
    for (uint32_t i = 0; i < join->count; i++) {
        Node *value =
            place == EDGE_VALUE ? join->items[i].value : join->items[i].environment[place];
        first = first ?: value;
        if (value != first && !phi) {
            phi = add_phi(b, join->count);
            for (uint32_t earlier = 0; earlier < i; earlier++)
                set_phi_input(phi, earlier, first);
        }
        if (phi)
            set_phi_input(phi, i, value);
        type |= value ? value->type : 0;
        is_uniform &= !value || value->representation == first->representation;
    }
    if (!phi)
        return first;
    // The builder's own merges feed nodes that need the representation, so they always keep it.
    if (is_uniform && (b->config->unboxing || place == EDGE_VALUE))
        phi->representation = first->representation;
    phi->type = type;
    return phi;
}

Node *arrive_at(Builder *b, Join *join) {
    join_blocks(b, join);
    return merge_values(b, join, EDGE_VALUE);
}

static Node **copy_environment(Builder *b, const InlinedFrame *frame) {
    const Outline *outline = frame->outline;
    size_t count = outline->liveness.top_slot - register_slot(outline->bytecode->register_count);
    return memcpy(ARENA_ARRAY(&b->graph->arena, Node *, count), frame->environment,
                  count * sizeof(Node *));
}

void jump_to_offset(Builder *b, InlinedFrame *frame, uint32_t offset) {
    if (!b->block)
        return;
    Join **join = &frame->joins[offset / 2];
    if (!*join)
        *join = ARENA_NEW(&b->graph->arena, Join);
    Node **copy = copy_environment(b, frame);
    ARENA_PUSH(&b->graph->arena, *join, (Edge){b->block, {.environment = copy}, b->checkpoint});
    b->block = NULL;
}

#define FOR_EACH_LIVE_PLACE(place, frame, offset)                                   \
    for (uint32_t word = 0, place; word < (frame)->outline->liveness.words; word++) \
        for (uint64_t bits = (frame)->outline->liveness.sets[(offset) / 2][word];   \
             bits && (place = word * 64 + __builtin_ctzll(bits), true); bits &= bits - 1)

static void arrive_at_offset(Builder *b, uint32_t offset) {
    InlinedFrame *frame = b->frame;
    Join *join = frame->joins[offset / 2];
    if (!join)
        return;
    jump_to_offset(b, frame, offset);
    frame->joins[offset / 2] = NULL;
    join_blocks(b, join);
    FOR_EACH_LIVE_PLACE(place, frame, offset) {
        frame->environment[place] = merge_values(b, join, place);
    }
}

void add_handler_edge(Builder *b) {
    InlinedFrame *catcher = b->frame;
    const HandlerRange *range = NULL;
    while (catcher && !(range = bytecode_find_handler(catcher->outline->bytecode,
                                                      catcher->instruction.offset)))
        catcher = catcher->caller;
    if (!catcher)
        return;
    Block *block = b->block;
    FrameState *checkpoint = b->checkpoint;
    end_block(b, MAKE(Catch));
    Block *normal = successor_of(b, block);
    continue_in(b, successor_of(b, block));
    b->block->is_cold = true;
    b->checkpoint = NULL;
    Node **accumulator = slot_of(catcher, SLOT_ACCUMULATOR), *saved = *accumulator;
    *accumulator = value_constant(b, VALUE_UNDEFINED);
    Node *exception = EMIT(CaughtException);
    exception->type = VALUE_TYPES;
    exception->state = capture_state(b, catcher, range->handler);
    exception->state->takes_result = true;
    *accumulator = exception;
    jump_to_offset(b, catcher, range->handler);
    *accumulator = saved;
    continue_in(b, normal);
    b->checkpoint = checkpoint;
}

// Jumps.

static Node *jump_condition(Builder *b, Opcode opcode) {
    static const Types tested[] = {[OP_JumpIfNull] = NULL_TYPE,
                                   [OP_JumpIfUndefined] = UNDEFINED_TYPE,
                                   [OP_JumpIfUndefinedOrNull] = NULLISH_TYPES,
                                   [OP_JumpIfHole] = HOLE_TYPE,
                                   [OP_JumpIfObject] = OBJECT_TYPES};
    Types types = tested[opcode_without_negation(opcode)]; // None for a test of truth.
    Node *test =
        types ? EMIT_WITH(types, HasType, accumulator(b)) : EMIT(ToBoolean, accumulator(b));
    return opcode_is(opcode, OPCODE_NEGATED) ? EMIT(BooleanNot, test) : test;
}

static void build_conditional_jump(Builder *b, Opcode opcode) {
    Node **value = slot_of(b->frame, SLOT_ACCUMULATOR);
    bool learns_value = (*value)->type == BOOLEAN_TYPE && opcode_is(opcode, OPCODE_TESTS_TRUTH);
    bool jumps_if_true = opcode == OP_JumpIfTrue || opcode == OP_JumpIfToBooleanTrue;
    Block *taken, *not_taken;
    split(b, jump_condition(b, opcode), &taken, &not_taken);
    b->block = taken;
    if (learns_value)
        *value = graph_boolean(b->graph, jumps_if_true);
    jump_to_offset(b, b->frame, operand(b, 0));
    if (learns_value)
        *value = graph_boolean(b->graph, !jumps_if_true);
    continue_in(b, not_taken);
}

// An int32 that equals the value, if any does; else one outside the table.
static uint64_t switch_key_of_double(Vm *vm, Value value, uint32_t outside) {
    Value whole = number_value(as_number(value) + 0);
    return is_int32(whole) ? (uint32_t)as_int32(whole) : outside;
}

static Node *switch_key(Builder *b, Node *value, int32_t outside) {
    Join done = {0};
    Block *other = branch_on(b, EMIT_WITH(INT32_TYPE, HasType, value));
    go_to(b, &done, b->block ? EMIT(UntagInt32, value) : NULL);
    if (continue_in(b, other)) {
        other = branch_on(b, EMIT_WITH(NUMBER_TYPES, HasType, value));
        if (b->block) {
            b->block->is_cold = done.count > 0 && value->representation == REP_TAGGED;
            Node *key =
                CALL_HELPER(switch_key_of_double, 0, value, word_constant(b, (uint32_t)outside));
            node_set_representation(key, REP_INT32);
            go_to(b, &done, key);
        }
        continue_in(b, other);
        go_to(b, &done, int32_constant(b, outside));
    }
    return EMIT(UntagInt32, arrive_at(b, &done));
}

static void build_switch(Builder *b) {
    InlinedFrame *frame = b->frame;
    int32_t first = operand(b, 0);
    uint32_t count = operand(b, 1), table = frame->instruction.offset + LENGTH_SwitchOnSmi;
    Node *key = switch_key(b, accumulator(b), (int32_t)((uint32_t)first - 1));
    Node *index = EMIT(Int32Sub, key, int32_constant(b, first));
    if (index->kind == NODE_Constant || count == 0) {
        jump_to_offset(b, frame, table + MIN((uint32_t)index->integer, count) * LENGTH_Jump);
        return;
    }
    Block *block = b->block;
    end_block(b, MAKE(Switch, index));
    for (uint32_t i = 0; i <= count; i++) {
        b->block = successor_of(b, block);
        jump_to_offset(b, frame, table + i * LENGTH_Jump);
    }
}

static void enter_place(Builder *b) {
    const InlinedFrame *frame = b->frame;
    if (b->graph->source_marks)
        b->graph->current_place = source_marks_add_place(
            b->graph->source_marks,
            (SourcePlace){frame->call_place, narrow(frame->outline->bytecode),
                          frame->instruction.offset});
}

static void build_control_or_other(Builder *b) {
    InlinedFrame *frame = b->frame;
    enter_place(b);
    frame->first_node = b->graph->node_count;
    Opcode opcode = frame->instruction.opcode;
    switch (opcode) {
    case OP_Jump:
        return jump_to_offset(b, frame, operand(b, 0));
    CASES(CONDITIONAL_JUMPS)
        return build_conditional_jump(b, opcode);
    case OP_SwitchOnSmi:
        return build_switch(b);
    case OP_Throw:
    case OP_ReThrow:
        return emit_throw(b, opcode == OP_Throw ? throw_value : rethrow_value, accumulator(b));
    case OP_Return:
        if (frame->caller)
            return go_to(b, &frame->returns, accumulator(b));
        return end_block(b, MAKE(Return, accumulator(b)));
    default: {
        Node *result = build_instruction(b);
        if (b->block && (opcode_infos[opcode].effects & ACC_OUT))
            *slot_of(frame, SLOT_ACCUMULATOR) = result ?: value_constant(b, VALUE_UNDEFINED);
    }
    }
}

// Loops.

// Whether it reads an arguments object, if given one, in a way that no getter can be part of.
static bool only_reads_arguments(const Builder *b, const Instruction *instruction) {
    const Bytecode *bytecode = b->frame->outline->bytecode;
    if (instruction->opcode == OP_GetNamedProperty)
        return LOAD(b->vm, bytecode_constants(bytecode)->values[instruction->operands[1]]).bits ==
               b->vm->names.length.bits;
    if (instruction->opcode != OP_GetKeyedProperty)
        return false;
    const PropertySite *site =
        feedback_property_site(bytecode_feedback(bytecode), instruction->operands[1]);
    return site->flags == SITE_HAS_RUN && site->case_count == 1 && !site->first.key &&
           !speculation_failures(bytecode, instruction->offset).count;
}

static void note_register_uses(const Builder *b, Loop *loop, const Instruction *instruction) {
    int32_t top = b->frame->outline->liveness.top_slot;
    const uint8_t *kinds = opcode_infos[instruction->opcode].operands;
    bool only_looks = only_reads_arguments(b, instruction);
    for (int i = 0; i < MAX_OPERANDS; i++) {
        if (kinds[i] == OPERAND_OUT || kinds[i] == OPERAND_INOUT)
            loop->is_assigned[top - instruction->operands[i]] = true;
        else if (kinds[i] == OPERAND_REG && !only_looks)
            loop->is_passed_on[top - instruction->operands[i]] = true;
        for (int32_t j = 0; kinds[i] == OPERAND_LIST && j < instruction->operands[i]; j++)
            loop->is_passed_on[top - instruction->list[j]] = true;
    }
    if (instruction->opcode == OP_RestoreRegisters) {
        memset(loop->is_assigned + top - SLOT_FIRST_REGISTER, true, instruction->operands[1]);
        loop->is_resumed_in = true;
    }
}

static void analyze_loop(Builder *b, Loop *loop) {
    const InlinedFrame *frame = b->frame;
    loop->is_assigned = ARENA_ARRAY(&b->graph->arena, bool, environment_size(frame));
    loop->is_passed_on = ARENA_ARRAY(&b->graph->arena, bool, environment_size(frame));
    const uint8_t *code = bytecode_instructions(frame->outline->bytecode)->bytes;
    for (uint32_t offset = loop->header; offset < loop->back_jump;) {
        Instruction instruction = instruction_decode(code, offset);
        note_register_uses(b, loop, &instruction);
        offset += instruction.length;
    }
}

static void build_range(Builder *b, uint32_t start, uint32_t end);

// Leaves the builder at the loop's back jump.
static void build_iteration_of(Builder *b, const Loop *loop) {
    build_range(b, loop->header, loop->back_jump);
    arrive_at_offset(b, loop->back_jump);
}

static void begin_loop(Builder *b, Loop *loop) {
    InlinedFrame *frame = b->frame;
    frame->instruction.offset = loop->header;
    frame->first_node = b->graph->node_count;
    Node *entry = EMIT(LoopEntry);
    entry->state = capture_state(b, frame, loop->header);
    entry->origin =
        (Origin){narrow(frame->outline->bytecode), loop->header, .is_guess = may_guess(b)};
    Block *header = block_new(b->graph);
    jump_between(b, b->block, header);
    continue_in(b, header);
    if (!loop->is_assigned)
        analyze_loop(b, loop);
    entry->integer = loop->is_resumed_in;
    FOR_EACH_LIVE_PLACE(place, frame, loop->header) {
        Node **value = &frame->environment[place];
        if (loop->is_passed_on[place])
            (*value)->is_untouched = false;
        if (loop->is_assigned[place]) {
            Node *phi = add_phi(b, 2);
            set_phi_input(phi, 0, *value);
            phi->input_count = 1;
            *value = phi;
        }
    }
    b->epoch++;
    b->checkpoint = EMIT(LoopPoll)->state = capture_state(b, frame, loop->header);
}

static void close_loop(Builder *b, const Loop *loop, Block *header) {
    uint32_t index = 0;
    FOR_EACH_LIVE_PLACE(place, b->frame, loop->header) {
        if (loop->is_assigned[place]) {
            Node *phi = header->phis.items[index++];
            set_phi_input(phi, phi->input_count++, b->frame->environment[place]);
        }
    }
    jump_between(b, b->block, header);
    b->block = NULL;
}

// The copy of a peeled iteration gets the same inlining budget as the loop itself.
static void peel_iteration(Builder *b, const Loop *loop) {
    int64_t inlined_bytes = b->inlined_bytes;
    b->is_peeling = true;
    build_iteration_of(b, loop);
    b->is_peeling = false;
    b->inlined_bytes = inlined_bytes;
}

// OSR enters the loops around its own in mid-iteration. Peeling that keeps the graph reducible.
static void build_loop(Builder *b, Loop *loop) {
    if ((uintptr_t)__builtin_frame_address(0) < b->vm->c_stack_limit) {
        b->is_too_deep = true;
        return;
    }
    if (!b->block && !b->frame->caller && b->osr_offset > loop->header &&
        b->osr_offset <= loop->back_jump && b->frame->joins[b->osr_offset / 2])
        build_iteration_of(b, loop);
    else if (b->block && b->config->peeling && loop->is_innermost && !b->is_peeling &&
             loop->back_jump - loop->header <= MAX_PEELED_BYTES)
        peel_iteration(b, loop);
    if (!b->block)
        return;
    begin_loop(b, loop);
    Block *header = b->block;
    build_iteration_of(b, loop);
    if (b->block)
        close_loop(b, loop, header);
}

static void build_range(Builder *b, uint32_t start, uint32_t end) {
    InlinedFrame *frame = b->frame;
    const uint8_t *code = bytecode_instructions(frame->outline->bytecode)->bytes;
    for (uint32_t offset = start; offset < end;) {
        arrive_at_offset(b, offset);
        Loop *loop = frame->outline->loops[offset / 2];
        while (loop && loop->back_jump >= end)
            loop = loop->inner;
        if (loop) {
            build_loop(b, loop);
            offset = loop->back_jump + LENGTH_JumpLoop;
            continue;
        }
        instruction_decode_into(&frame->instruction, code, offset);
        offset += frame->instruction.length;
        if (b->block)
            build_control_or_other(b);
    }
}

// A move, an operator or an access: short, and followed by the next instruction.
static bool is_simple(Opcode opcode) {
    switch (opcode) {
    CASES(CREATIONS)
    CASES(ITERATION_STEPS)
    CASES(REGISTER_TRANSFERS)
    case OP_CallRuntime:
    case OP_SwitchOnSmi:
        return false;
    default:
        return !opcode_is(opcode, OPCODE_CALL | OPCODE_READS_ARGUMENTS | OPCODE_CONDITIONAL_JUMP) &&
               !(opcode_infos[opcode].effects & NO_FALL_THROUGH);
    }
}

uint32_t find_end_of_method_call(Builder *b) {
    const InlinedFrame *frame = b->frame;
    const uint8_t *code = bytecode_instructions(frame->outline->bytecode)->bytes;
    uint32_t offset = frame->instruction.offset + frame->instruction.length;
    int32_t method = SLOT_ACCUMULATOR;
    for (int count = 0; count < MAX_COPIED_INSTRUCTIONS; count++) {
        Instruction next = instruction_decode(code, offset);
        if (frame->joins[offset / 2] || frame->outline->loops[offset / 2])
            return 0;
        offset += next.length;
        if (count == 0 && next.opcode == OP_Star)
            method = next.operands[0];
        if (!is_simple(next.opcode))
            return next.opcode == OP_CallProperty && next.operands[0] == method ? offset : 0;
    }
    return 0;
}

void build_copy_until(Builder *b, uint32_t end, Node *accumulator) {
    InlinedFrame *frame = b->frame;
    Instruction instruction = frame->instruction;
    uint32_t first_node = frame->first_node;
    Node **environment = frame->environment;
    frame->environment = copy_environment(b, frame);
    *slot_of(frame, SLOT_ACCUMULATOR) = accumulator;
    build_range(b, instruction.offset + instruction.length, end);
    jump_to_offset(b, frame, end);
    frame->environment = environment;
    frame->instruction = instruction;
    frame->first_node = first_node;
}

// The offset after the last of a few loads from the result of the current call, or zero.
static uint32_t find_end_of_unpacking(const Builder *b) {
    const InlinedFrame *frame = b->frame;
    Instruction last = frame->instruction;
    if (last.opcode != OP_CallProperty && last.opcode != OP_CallUndefinedReceiver)
        return 0;
    const uint8_t *code = bytecode_instructions(frame->outline->bytecode)->bytes;
    uint32_t offset = last.offset + last.length, end = 0;
    int32_t holder = SLOT_ACCUMULATOR;
    for (int count = 0; count < MAX_COPIED_INSTRUCTIONS; count++) {
        Instruction next = instruction_decode(code, offset);
        if (frame->joins[offset / 2] || frame->outline->loops[offset / 2] ||
            opcode_is(next.opcode, OPCODE_CALL) || next.opcode == OP_JumpLoop ||
            next.opcode == OP_SwitchOnSmi)
            break;
        if (holder == SLOT_ACCUMULATOR && next.opcode == OP_Star)
            holder = next.operands[0];
        offset += next.length;
        if (next.opcode == OP_GetNamedProperty && next.operands[0] == holder)
            end = offset;
        if (offset == bytecode_instructions(frame->outline->bytecode)->length)
            break;
    }
    return end;
}

Node *arrive_with_results(Builder *b, Join *results) {
    bool are_new = results->count > 1 && results->count <= MAX_SPLIT_RESULTS && b->config->escape;
    VECTOR_FOR_EACH (edge, results) {
        are_new &= edge->value->kind == NODE_Allocate;
    }
    uint32_t end = are_new ? find_end_of_unpacking(b) : 0;
    if (!end)
        return arrive_at(b, results);
    VECTOR_FOR_EACH (edge, results) {
        continue_in(b, edge->block);
        b->checkpoint = NULL;
        build_copy_until(b, end, edge->value);
    }
    return NULL;
}

void build_function(Builder *b) {
    build_range(b, 0, bytecode_instructions(b->frame->outline->bytecode)->length);
}
