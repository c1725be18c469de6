// Sections, labels and linking. A reference to a place that is not known yet is a fix-up,
// and all fix-ups are resolved when the code is installed.
#include "tiers/emit/assembler_internal.h"
#include "tiers/emit/source_marks.h"

#include <stdarg.h>
#include <stdio.h>

enum { INITIAL_LABELS = 256 };
enum { SECTION_ALIGNMENT = 16, INITIAL_SECTION_BYTES = 8192, MAXIMUM_SECTION_BYTES = 1 << 28 };

void asm_free(Assembler *a) {
    for (int i = 0; i < SECTION_COUNT; i++)
        free(a->sections[i].start);
    VECTOR_FOR_EACH (comment, &a->comments)
        free(comment->text);
    VECTOR_FREE(&a->comments);
    source_marks_free(a->source_marks);
    VECTOR_FREE(&a->labels);
    *a = (Assembler){0};
}

static Fixup *end_of_fixups(const AsmSection *section) {
    return (Fixup *)(section->start + section->capacity);
}

__attribute__((preserve_most)) void asm_grow(Assembler *a, size_t bytes) {
    AsmSection *section = &a->sections[a->section];
    size_t used = asm_offset(a), limit = section->limit - section->start;
    size_t added = align_up(MAX(section->capacity, bytes), INITIAL_SECTION_BYTES);
    uint8_t *start = checked_realloc(section->start, section->capacity + added);
    memmove(start + limit + added, start + limit, section->capacity - limit);
    *section = (AsmSection){start, start + used, start + limit + added, section->capacity + added};
}

AsmMark asm_mark(const Assembler *a) {
    AsmMark mark = {{0}, a->labels.count, a->comments.count};
    for (int i = 0; i < SECTION_COUNT; i++)
        mark.offsets[i] = (uint32_t)(a->sections[i].cursor - a->sections[i].start);
    return mark;
}

void asm_rewind(Assembler *a, AsmMark mark) {
    for (int i = 0; i < SECTION_COUNT; i++) {
        AsmSection *section = &a->sections[i];
        if (!section->start)
            continue;
        section->cursor = section->start + mark.offsets[i];
        while ((Fixup *)section->limit < end_of_fixups(section) &&
               ((Fixup *)section->limit)->field >= mark.offsets[i])
            section->limit += sizeof(Fixup);
    }
    a->labels.count = mark.label_count;
    while (a->comments.count > mark.comment_count)
        free(a->comments.items[--a->comments.count].text);
}

Label asm_label(Assembler *a) {
    if (UNLIKELY(!a->labels.capacity))
        a->labels.items =
            checked_malloc((a->labels.capacity = INITIAL_LABELS) * sizeof(AsmPosition));
    VECTOR_PUSH(&a->labels, (AsmPosition){0});
    return (Label){a->labels.count};
}

bool asm_is_bound(const Assembler *a, Label label) {
    return label_position(a, label)->is_bound;
}

void asm_bind(Assembler *a, Label label) {
    ASSERT(!asm_is_bound(a, label));
    *label_position(a, label) = (AsmPosition){a->section, true, asm_offset(a)};
}

Label asm_here(Assembler *a) {
    Label label = asm_label(a);
    asm_bind(a, label);
    return label;
}

Label asm_fork(Assembler *a, Condition condition) {
    Label label = asm_label(a);
    asm_jump_if(a, condition, label);
    return label;
}

Label asm_fork_short(Assembler *a, Condition condition) {
    Label label = asm_label(a);
    asm_jump_short_if(a, condition, label);
    return label;
}

Label asm_enter_detour(Assembler *a, Label entry) {
    Label rejoin = asm_here(a);
    asm_enter_cold(a);
    asm_bind(a, entry);
    return rejoin;
}

void asm_bytes(Assembler *a, const void *bytes, size_t count) {
    asm_commit(a, mempcpy(asm_reserve(a, count + 1), bytes, count));
}

void asm_align(Assembler *a, unsigned alignment) {
    ASSERT(alignment <= (a->section == SECTION_HOT ? CODE_ALIGNMENT : SECTION_ALIGNMENT));
    asm_nops(a, align_up(asm_offset(a), alignment) - asm_offset(a));
}

// Switches to the data section, and returns the section to go back to.
static unsigned begin_data(Assembler *a, unsigned alignment) {
    unsigned previous = a->section;
    a->section = SECTION_DATA;
    asm_align(a, alignment);
    return previous;
}

Label asm_data(Assembler *a, const void *bytes, size_t count) {
    unsigned previous = begin_data(a, count % 16 == 0 ? 16 : 8);
    Label label = asm_here(a);
    asm_bytes(a, bytes, count);
    a->section = previous;
    return label;
}

void asm_jump_table(Assembler *a, Register index, Register spare, const Label *targets,
                    uint32_t count) {
    unsigned previous = begin_data(a, sizeof(void *));
    Label table = asm_here(a);
    for (uint32_t i = 0; i < count; i++) {
        uint8_t *out = asm_reserve(a, INSTRUCTION_ROOM);
        asm_add_fixup(a, out, FIXUP_ADDRESS, targets[i].id);
        asm_commit(a, out + sizeof(void *));
    }
    a->section = previous;
    asm_load_address(a, WIDTH_64, spare, at_label(table));
    asm_jump_indirect(a, at_index(spare, index, WIDTH_64, 0));
}

int32_t asm_save_registers(Assembler *a, RegisterSet set) {
    FOR_EACH_REGISTER(r, set & ~FLOAT_REGISTERS) {
        asm_push(a, r);
    }
    int32_t offset = __builtin_popcountll(set & FLOAT_REGISTERS) * 8;
    if (offset)
        asm_subtract(a, WIDTH_64, STACK_POINTER, STACK_POINTER, imm(offset));
    FOR_EACH_REGISTER(r, set & FLOAT_REGISTERS) {
        asm_store(a, WIDTH_64, at(STACK_POINTER, offset -= 8), r);
    }
    return __builtin_popcountll(set) * 8;
}

void asm_restore_registers(Assembler *a, RegisterSet set) {
    int32_t bytes = __builtin_popcountll(set & FLOAT_REGISTERS) * 8, offset = bytes;
    FOR_EACH_REGISTER(r, set & FLOAT_REGISTERS) {
        asm_load(a, WIDTH_64, r, at(STACK_POINTER, offset -= 8));
    }
    if (bytes)
        asm_load_address(a, WIDTH_64, STACK_POINTER, at(STACK_POINTER, bytes));
    for (Register r = FLOAT_0; r-- > 0;) {
        if (set & REGISTER_BIT(r))
            asm_pop(a, r);
    }
}

void asm_comment(Assembler *a, const char *format, ...) {
    if (!a->keeps_comments)
        return;
    char *text;
    va_list arguments;
    va_start(arguments, format);
    CHECK(vasprintf(&text, format, arguments) >= 0);
    va_end(arguments);
    VECTOR_PUSH(&a->comments, (AsmComment){asm_here(a), text});
}

uint32_t asm_label_offset(const Assembler *a, Label label) {
    AsmPosition position = *label_position(a, label);
    CHECK(position.is_bound);
    return a->sections[position.section].offset + position.offset;
}

static void resolve_fixup(const Assembler *a, const AsmSection *section, const Fixup *fixup,
                          const uint8_t *code) {
    uint8_t *field = section->start + fixup->field;
    if (fixup->kind == FIXUP_TABLE)
        return asm_patch(field, FIXUP_TABLE, (intptr_t)a->table);
    intptr_t target = fixup->kind == FIXUP_NEAR_EXTERN
                          ? (intptr_t)fixup->target
                          : (intptr_t)code + asm_label_offset(a, (Label){fixup->target});
    if (fixup->kind == FIXUP_ADDRESS)
        memcpy(field, &target, sizeof target);
    else
        asm_patch(field, fixup->kind, target - (intptr_t)code - section->offset - fixup->field);
}

MachineCode asm_install(Assembler *a, CodeMemory *memory) {
    MachineCode code = {0};
    for (int i = 0; i < SECTION_COUNT; i++) {
        size_t bytes = a->sections[i].cursor - a->sections[i].start;
        if (bytes >= MAXIMUM_SECTION_BYTES)
            return (MachineCode){0};
        code.instruction_bytes = code.size;
        a->sections[i].offset = bytes ? align_up(code.size, SECTION_ALIGNMENT) : code.size;
        code.size = a->sections[i].offset + bytes;
    }
    code.start = code_memory_allocate(memory, code.size);
    if (!code.start)
        return (MachineCode){0};
    uint8_t *writable = code_memory_writable(memory, code.start), *end = writable;
    for (AsmSection *section = a->sections; section < a->sections + SECTION_COUNT; section++) {
        if (!section->start)
            continue;
        for (Fixup *fixup = end_of_fixups(section); fixup > (Fixup *)section->limit;)
            resolve_fixup(a, section, --fixup, code.start);
        memset(end, TRAP_BYTE, writable + section->offset - end);
        end = mempcpy(writable + section->offset, section->start, section->cursor - section->start);
    }
    return code;
}
