// Encodes instructions from the opcode table, and turns them into a Bytecode.
#include "core/compiler/writer.h"

#define LONGEST_INSTRUCTION (2 + 4 * MAX_OPERANDS)
#define LONGEST_VARINT 5

void writer_init(BytecodeWriter *writer, Arena *arena, uint32_t position) {
    *writer = (BytecodeWriter){.arena = arena, .position = position, .is_reachable = true};
    ARENA_PUSH(arena, &writer->positions, (PositionEntry){0, position});
}

static uint8_t *reserve(BytecodeWriter *writer, uint32_t bytes) {
    if (UNLIKELY(writer->code.count + bytes > writer->code.capacity)) {
        writer->code.capacity = (writer->code.count + bytes) * 2 + 256;
        uint8_t *grown = arena_allocate(writer->arena, writer->code.capacity);
        if (writer->code.count)
            memcpy(grown, writer->code.items, writer->code.count);
        writer->code.items = grown;
    }
    return writer->code.items + writer->code.count;
}

static uint32_t global_site(BytecodeWriter *writer, Opcode opcode, uint32_t name) {
    if (opcode != OP_LdaGlobal)
        return writer->sites.globals++;
    uint32_t *shared = &writer->constants.items[name].load_site;
    if (!*shared)
        *shared = ++writer->sites.globals;
    return *shared - 1;
}

static void forget_register(BytecodeWriter *writer, FrameSlot slot) {
    if (writer->accumulator_copy == slot)
        writer->accumulator_copy = NO_SLOT;
    if (writer->context_copy == slot || slot == SLOT_CONTEXT)
        writer->context_copy = NO_SLOT;
}

static bool is_redundant(const BytecodeWriter *writer, Opcode opcode, const int32_t *operands) {
    if (opcode == OP_Ldar || opcode == OP_Star)
        return operands[0] == writer->accumulator_copy;
    return opcode == OP_Mov &&
           (operands[0] == operands[1] ||
            (operands[1] == SLOT_CONTEXT && operands[0] == writer->context_copy));
}

static void note_effects(BytecodeWriter *writer, Opcode opcode, const int32_t *operands) {
    uint8_t effects = opcode_infos[opcode].effects;
    if (effects & MAY_THROW && writer->position != VECTOR_LAST(&writer->positions).position)
        ARENA_PUSH(writer->arena, &writer->positions,
                   (PositionEntry){writer->code.count, writer->position});
    if (opcode == OP_Ldar || opcode == OP_Star)
        writer->accumulator_copy = operands[0];
    else if (effects & ACC_OUT || opcode == OP_RestoreRegisters)
        writer->accumulator_copy = NO_SLOT;
    if (opcode == OP_Mov && operands[1] == SLOT_CONTEXT)
        writer->context_copy = operands[0];
    writer->is_reachable = !(effects & NO_FALL_THROUGH);
}

void writer_emit(BytecodeWriter *writer, Opcode opcode, const int32_t *operands,
                 const FrameSlot *list) {
    if (!writer->is_reachable || is_redundant(writer, opcode, operands))
        return;
    const uint8_t *kinds = opcode_infos[opcode].operands;
    const int32_t *next = operands;
    uint8_t *start = reserve(writer, LONGEST_INSTRUCTION), *cursor = start + 2;
    uint32_t list_count = 0;
    *(UnalignedUint16 *)start = opcode;
    for (int i = 0; i < MAX_OPERANDS && kinds[i] != OPERAND_NONE; i++) {
        uint32_t operand;
        switch (kinds[i]) {
        case OPERAND_ARITH:
            operand = writer->sites.arithmetic++;
            break;
        case OPERAND_PROPERTY:
            operand = writer->sites.properties++;
            break;
        case OPERAND_GLOBAL:
            operand = global_site(writer, opcode, operands[0]);
            break;
        case OPERAND_CALL:
            operand = writer->sites.calls++;
            break;
        case OPERAND_LITERAL:
            operand = writer->sites.literals++;
            break;
        case OPERAND_JUMP:
            operand = *next++;
            writer->labels.items[operand].is_used = true;
            ARENA_PUSH(writer->arena, &writer->jumps, (PendingJump){writer->code.count, operand});
            break;
        case OPERAND_LIST:
            operand = list_count = *next++;
            break;
        case OPERAND_OUT:
        case OPERAND_INOUT:
            ASSERT(*next != SLOT_CONTEXT || opcode == OP_Star || opcode == OP_Mov);
            forget_register(writer, *next);
            operand = *next++;
            break;
        default:
            operand = *next++;
        }
        *(UnalignedUint32 *)cursor = operand;
        cursor += OPERAND_BYTES(kinds[i]);
    }
    note_effects(writer, opcode, operands);
    writer->code.count += cursor - start;
    if (!list_count)
        return;
    UnalignedInt16 *registers = (UnalignedInt16 *)reserve(writer, list_count * 2);
    for (uint32_t i = 0; i < list_count; i++)
        registers[i] = (int16_t)list[i];
    writer->code.count += list_count * 2;
}

void writer_emit_assignment(BytecodeWriter *writer, Opcode opcode, const int32_t *operands,
                            bool is_strict) {
    if (is_strict && writer->is_reachable) {
        if (opcode == OP_StaGlobal)
            ARENA_PUSH(writer->arena, &writer->strict_sites.globals, writer->sites.globals);
        else
            ARENA_PUSH(writer->arena, &writer->strict_sites.properties, writer->sites.properties);
    }
    writer_emit(writer, opcode, operands, NULL);
}

uint32_t writer_add_constant(BytecodeWriter *writer, Value value) {
    ARENA_PUSH(writer->arena, &writer->constants, (Constant){value});
    return writer->constants.count - 1;
}

JumpLabel writer_new_label(BytecodeWriter *writer) {
    ARENA_PUSH(writer->arena, &writer->labels, (LabelState){0});
    return writer->labels.count - 1;
}

void writer_start_block(BytecodeWriter *writer) {
    writer->is_reachable = true;
    writer->accumulator_copy = writer->context_copy = NO_SLOT;
}

void writer_bind(BytecodeWriter *writer, JumpLabel label) {
    writer->labels.items[label].offset = writer->code.count;
    if (writer->labels.items[label].is_used)
        writer_start_block(writer);
}

void writer_switch(BytecodeWriter *writer, int32_t first, const JumpLabel *labels, uint32_t count) {
    if (!writer->is_reachable)
        return;
    writer_emit(writer, OP_SwitchOnSmi, (int32_t[]){first, (int32_t)count}, NULL);
    for (uint32_t i = 0; i < count; i++) {
        writer_emit(writer, OP_Jump, (const int32_t *)&labels[i], NULL);
        writer->is_reachable = true;
    }
}

bool writer_bind_handler(BytecodeWriter *writer, uint32_t start, uint32_t end) {
    ASSERT(!writer->is_reachable);
    if (start == end)
        return false;
    ARENA_PUSH(writer->arena, &writer->handlers, (HandlerRange){start, end, writer->code.count});
    writer_start_block(writer);
    return true;
}

WriterMark writer_mark(const BytecodeWriter *writer) {
    return (WriterMark){writer->code.count, writer->labels.count, writer->jumps.count,
                        writer->handlers.count, writer->positions.count};
}

void writer_move_back(BytecodeWriter *writer, uint32_t tail, WriterMark place) {
    uint32_t length = writer->code.count - tail, distance = tail - place.offset;
    uint8_t *spare = reserve(writer, length), *code = writer->code.items;
    memcpy(spare, code + tail, length);
    memmove(code + place.offset + length, code + place.offset, distance);
    memcpy(code + place.offset, spare, length);
    for (uint32_t i = place.jumps; i < writer->jumps.count; i++) {
        uint32_t *offset = &writer->jumps.items[i].offset;
        *offset = *offset < tail ? *offset + length : *offset - distance;
    }
    for (uint32_t i = place.labels; i < writer->labels.count; i++) {
        uint32_t *offset = &writer->labels.items[i].offset;
        *offset = *offset <= tail ? *offset + length : *offset - distance;
    }
    for (uint32_t i = place.handlers; i < writer->handlers.count; i++) {
        HandlerRange *range = &writer->handlers.items[i];
        *range =
            (HandlerRange){range->start + length, range->end + length, range->handler + length};
    }
    for (uint32_t i = place.positions; i < writer->positions.count; i++)
        writer->positions.items[i].offset += length;
    writer->accumulator_copy = writer->context_copy = NO_SLOT;
}

static uint8_t *write_varint(uint8_t *cursor, uint32_t number) {
    for (; number >= 0x80; number >>= 7)
        *cursor++ = (uint8_t)(number | 0x80);
    *cursor++ = (uint8_t)number;
    return cursor;
}

// See bytecode_source_position for the format.
static ByteArray *encode_positions(Vm *vm, BytecodeWriter *writer) {
    uint8_t *start = arena_allocate(writer->arena, writer->positions.count * 2 * LONGEST_VARINT);
    uint8_t *cursor = start;
    PositionEntry previous = {0};
    VECTOR_FOR_EACH (entry, &writer->positions) {
        uint32_t change = entry->position - previous.position;
        cursor = write_varint(cursor, entry->offset - previous.offset);
        cursor = write_varint(cursor, change << 1 ^ -(change >> 31));
        previous = *entry;
    }
    return byte_array_new_pinned(vm, start, cursor - start);
}

static ValueArray *make_constant_pool(Vm *vm, const BytecodeWriter *writer) {
    if (!writer->constants.count)
        return vm->empty_array;
    ValueArray *pool = value_array_new_pinned(vm, writer->constants.count);
    for (uint32_t i = 0; i < pool->length; i++)
        INIT(pool->values[i], writer->constants.items[i].value);
    return pool;
}

static FeedbackVector *make_feedback(Vm *vm, const BytecodeWriter *writer, Bytecode *bytecode) {
    FeedbackVector *vector = feedback_vector_new(vm, bytecode, writer->sites);
    VECTOR_FOR_EACH (index, &writer->strict_sites.properties)
        feedback_property_site(vector, *index)->is_strict = true;
    VECTOR_FOR_EACH (index, &writer->strict_sites.globals)
        feedback_global_site(vector, *index)->is_strict = true;
    return vector;
}

Bytecode *writer_finish(Vm *vm, BytecodeWriter *writer, FunctionInfo *info) {
    ASSERT(!writer->is_reachable);
    VECTOR_FOR_EACH (jump, &writer->jumps)
        *(UnalignedUint32 *)(writer->code.items + jump->offset + 2) =
            writer->labels.items[jump->label].offset - jump->offset;
    Bytecode *bytecode = heap_allocate_pinned(vm, CELL_BYTECODE, NULL, sizeof(Bytecode));
    bytecode->info = narrow(info);
    bytecode->instructions =
        narrow(byte_array_new_pinned(vm, writer->code.items, writer->code.count));
    bytecode->constants = narrow(make_constant_pool(vm, writer));
    if (writer->handlers.count)
        bytecode->handlers = narrow(byte_array_new_pinned(
            vm, writer->handlers.items, writer->handlers.count * sizeof(HandlerRange)));
    bytecode->positions = narrow(encode_positions(vm, writer));
    bytecode->register_count = writer->register_count;
    bytecode->frame_bytes = frame_bytes_for(writer->register_count);
    bytecode->feedback = narrow(make_feedback(vm, writer, bytecode));
    return bytecode;
}
