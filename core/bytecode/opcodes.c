#include "core/bytecode/opcodes.h"

#define STRIDE(kind) (OPERAND_##kind == OPERAND_LIST ? 2 : 0)
#define DESCRIBE_OPCODE(name, effects, a, b, c, d)         \
    {#name,                                                \
     (uint8_t)(effects),                                   \
     {OPERAND_##a, OPERAND_##b, OPERAND_##c, OPERAND_##d}, \
     LENGTH_##name,                                        \
     STRIDE(a) + STRIDE(b) + STRIDE(c) + STRIDE(d)},
const OpcodeInfo opcode_infos[OPCODE_COUNT] = {OPCODES(DESCRIBE_OPCODE)};

static int32_t read_operand(OperandKind kind, const uint8_t *bytes) {
    if (kind == OPERAND_U16 || kind == OPERAND_LIST)
        return *(const UnalignedUint16 *)bytes;
    return kind < OPERAND_IMM ? *(const UnalignedInt16 *)bytes : *(const UnalignedInt32 *)bytes;
}

static ALWAYS_INLINE Instruction decode_as(const uint8_t *code, uint32_t offset,
                                           const OperandKind kinds[MAX_OPERANDS]) {
    const uint8_t *cursor = code + offset;
    Instruction instruction = {.opcode = instruction_opcode(code, offset), .offset = offset};
    cursor += 2;
#pragma clang loop unroll(full)
    for (int i = 0; i < MAX_OPERANDS; i++) {
        if (kinds[i] == OPERAND_NONE)
            continue;
        instruction.operands[i] = read_operand(kinds[i], cursor);
        cursor += OPERAND_BYTES(kinds[i]);
        if (kinds[i] == OPERAND_JUMP)
            instruction.operands[i] += (int32_t)offset;
        if (kinds[i] == OPERAND_LIST) {
            instruction.list = (const UnalignedInt16 *)cursor;
            cursor += 2 * instruction.operands[i];
        }
    }
    instruction.length = (uint32_t)(cursor - code) - offset;
    return instruction;
}

// Both compilers decode each instruction several times, so each opcode gets straight code.
void instruction_decode_into(Instruction *instruction, const uint8_t *code, uint32_t offset) {
#define DECODE_OPCODE(name, effects, a, b, c, d)                                                  \
    case OP_##name:                                                                               \
        *instruction =                                                                            \
            decode_as(code, offset,                                                               \
                      (const OperandKind[]){OPERAND_##a, OPERAND_##b, OPERAND_##c, OPERAND_##d}); \
        return;
    switch (instruction_opcode(code, offset)) {
        OPCODES(DECODE_OPCODE) // NOLINT(bugprone-branch-clone)
    default:
        UNREACHABLE();
    }
}
