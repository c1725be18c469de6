// Steps for named properties. A site that is monomorphic on a plain slot of a shared shape has the
// shape and the offset written over its name and site operands: such a case is never removed, so
// the site keeps the shape alive. Other variants read the site's first case.
#include "core/runtime/inline_cache.h"
#include "tiers/interpreter/machine.h"

typedef struct NamedAccess {
    Value receiver;
    const Slot *name;
    PropertySite *site;
} NamedAccess;

static ALWAYS_INLINE NamedAccess read_named_access(Machine *m) {
    NamedAccess access;
    access.receiver = read_register(m);
    access.name = read_site(m);
    access.site = read_site(m);
    return access;
}

static ALWAYS_INLINE const PropertyCase *find_case(Vm *vm, NamedAccess access,
                                                   PropertyCase *megamorphic_table) {
    if (UNLIKELY(!is_cell(access.receiver)))
        return NULL;
    Narrow shape = as_cell(access.receiver)->shape;
    if (megamorphic_table && (access.site->flags & SITE_MEGAMORPHIC)) {
        const PropertyCase *entry =
            megamorphic_find(megamorphic_table, shape, as_pointer(slot_load(vm, access.name)));
        if (LIKELY(entry))
            return entry;
    }
    return property_site_find(access.site, shape, 0, false);
}

// Runs the action of a variant that has its case in its operands.
static ALWAYS_INLINE bool run_embedded(Machine *m, CaseAction action, bool may_call) {
    Value receiver = read_register(m);
    Narrow shape = (Narrow)read_immediate(m);
    CaseAccess access = {value_term(receiver), .value = value_term(m->acc),
                         .offset = int32_term(read_immediate(m))};
    return LIKELY(is_cell(receiver) && as_cell(receiver)->shape == shape) &&
           run_action(m, ANY_FAMILY, action, &access, may_call);
}

// The same for one that reads the site's first case.
static ALWAYS_INLINE bool run_first_case(Machine *m, CaseAction action) {
    NamedAccess named = read_named_access(m);
    const PropertyCase *entry = &named.site->first;
    if (UNLIKELY(!is_cell(named.receiver) || as_cell(named.receiver)->shape != entry->shape ||
                 entry->action != action))
        return false;
    CaseAccess access = named_case_access(m->vm, entry, named.receiver, m->acc);
    return run_action(m, ANY_FAMILY, action, &access, false);
}

static Step variant_for(const PropertySite *site, Step general) {
    if (site->case_count != 1 || (site->flags & SITE_MEGAMORPHIC))
        return general;
    bool can_embed = !shape_is_unique(widen(site->first.shape));
    switch (site->first.action) {
    case LOAD_INLINE:
        return can_embed ? STEP_GetInline : general;
    case LOAD_OUT_OF_LINE:
        return can_embed ? STEP_GetOutOfLine : general;
    case LOAD_CONSTANT:
        return STEP_GetConstant;
    case LOAD_ARRAY_LENGTH:
        return STEP_GetArrayLength;
    case STORE_INLINE:
        return can_embed ? STEP_SetInline : general;
    case STORE_OUT_OF_LINE:
        return can_embed ? STEP_SetOutOfLine : general;
    case ADD_INLINE:
        return STEP_AddInline;
    default:
        return general;
    }
}

static bool embeds_case(Step step) {
    return step == STEP_GetInline || step == STEP_GetOutOfLine || step == STEP_SetInline ||
           step == STEP_SetOutOfLine;
}

static void quicken(const uint8_t *pc, const PropertySite *site, Step general) {
    // A recursive call may have embedded a case here since the operands were read.
    if (embeds_case(interpreter_step_at(pc)))
        return;
    Step step = variant_for(site, general);
    interpreter_quicken(pc, step);
    if (embeds_case(step)) {
        UnalignedUint32 *operands = (UnalignedUint32 *)(pc + 4);
        operands[0] = site->first.shape;
        operands[1] = site->first.offset;
    }
}

// Calls an accessor as a call instruction would, so that its result lands in the accumulator.
static ALWAYS_INLINE void push_accessor_frame(Machine *m, Value accessor, Value receiver,
                                              uint32_t count) {
    Frame *frame = push_frame(m, accessor, VALUE_UNDEFINED, receiver, count,
                              function_info(as_function(accessor))->parameter_count);
    if (count)
        frame->arguments.values[0] = m->acc;
    m->fp = (Value *)frame;
}

STEP(GetNamedProperty) {
    NamedAccess access = read_named_access(m);
    const PropertyCase *entry = find_case(m->vm, access, m->vm->megamorphic_cache->loads);
    if (!entry)
        return false;
    m->acc = case_load(m->vm, entry, access.receiver);
    return !is_hole(m->acc);
}

static HANDLER(slow_GetNamedProperty) {
    START_INSTRUCTION();
    NamedAccess access = read_named_access(m);
    const PropertyCase *entry = find_case(vm, access, vm->megamorphic_cache->loads);
    if (entry && entry->action == LOAD_GETTER) {
        push_accessor_frame(m, LOAD(vm, entry->operand), access.receiver, 0);
        GO_TO(interpreter_call);
    }
    save_state(m);
    Value result = ic_get_named(vm, running_feedback(m), access.site, access.receiver,
                                as_pointer(slot_load(vm, access.name)));
    quicken(pc, access.site, STEP_GetNamedProperty);
    FINISH_WITH(result);
}

static ALWAYS_INLINE bool store_named(Machine *m, PropertyCase *megamorphic_table) {
    NamedAccess access = read_named_access(m);
    const PropertyCase *entry = find_case(m->vm, access, megamorphic_table);
    return entry && case_store(m->vm, false, entry, access.receiver, m->acc);
}

STEP(SetNamedProperty) {
    return store_named(m, m->vm->megamorphic_cache->stores);
}
STEP(DefineNamedOwnProperty) {
    return store_named(m, NULL);
}

static Opcode original_opcode(const Machine *m, const uint8_t *pc) {
    const Bytecode *bytecode = running_bytecode(m);
    return instruction_opcode(bytecode_instructions(bytecode)->bytes, pc - private_copy(bytecode));
}

static HANDLER(slow_store) {
    START_INSTRUCTION();
    NamedAccess access = read_named_access(m);
    Opcode opcode = original_opcode(m, pc);
    bool defines = opcode == OP_DefineNamedOwnProperty;
    const PropertyCase *entry =
        find_case(vm, access, defines ? NULL : vm->megamorphic_cache->stores);
    if (entry && entry->action == STORE_SETTER) {
        push_accessor_frame(m, LOAD(vm, entry->operand), access.receiver, 1);
        GO_TO(interpreter_call);
    }
    if (entry && (entry == &access.site->first || access.site->first.action != ADD_INLINE) &&
        case_store(vm, true, entry, access.receiver, acc))
        DISPATCH();
    save_state(m);
    Value result = (defines ? ic_define_named
                            : ic_set_named)(vm, running_feedback(m), access.site, access.receiver,
                                            as_pointer(slot_load(vm, access.name)), acc);
    quicken(pc, access.site, (Step)opcode);
    FINISH_WITH(result);
}

// A variant met another shape: the instruction goes back to its general step and runs again.
static HANDLER(generalize) {
    START_HANDLER();
    interpreter_quicken(pc, (Step)interpreter_restore_operands(running_bytecode(m), pc));
    DISPATCH();
}

static HANDLER(slow_set_embedded) {
    START_INSTRUCTION();
    if (interpreter_step_at(pc) == STEP_SetInline ? run_embedded(m, STORE_INLINE, true)
                                                  : run_embedded(m, STORE_OUT_OF_LINE, true))
        DISPATCH();
    m->pc = pc;
    GO_TO(generalize);
}

STEP(GetInline) {
    return run_embedded(m, LOAD_INLINE, false);
}
STEP(GetOutOfLine) {
    return run_embedded(m, LOAD_OUT_OF_LINE, false);
}
STEP(SetInline) {
    return run_embedded(m, STORE_INLINE, false);
}
STEP(SetOutOfLine) {
    return run_embedded(m, STORE_OUT_OF_LINE, false);
}
STEP(GetConstant) {
    return run_first_case(m, LOAD_CONSTANT);
}
STEP(GetArrayLength) {
    return run_first_case(m, LOAD_ARRAY_LENGTH);
}
STEP(AddInline) {
    return run_first_case(m, ADD_INLINE);
}

SLOW_IS(SetNamedProperty, slow_store);
SLOW_IS(DefineNamedOwnProperty, slow_store);
SLOW_IS(AddInline, slow_store);
SLOW_IS(SetInline, slow_set_embedded);
SLOW_IS(SetOutOfLine, slow_set_embedded);
SLOW_IS(GetInline, generalize);
SLOW_IS(GetOutOfLine, generalize);
SLOW_IS(GetConstant, generalize);
SLOW_IS(GetArrayLength, generalize);

DEFINE_HANDLERS_TWICE(PROPERTY_STEPS)
DEFINE_HANDLERS_TWICE(QUICK_PROPERTY_STEPS)
