#include "core/runtime/flushing.h"

#include "core/runtime/flags.h"
#include "core/runtime/tiering.h"
#include "core/syntax/parser.h"

// A function must grow this many times older for each time that it came back after a flush, so
// that none is compiled again and again; and once more if it has optimized code, which costs most.
#define PATIENCE_FACTOR 4
#define NEVER_FLUSHED UINT8_MAX // As a flush_count.
#define WORK_PER_FUNCTION (16 * (ptrdiff_t)WORK_PER_WEAK_ENTRY)

typedef struct Flushing {
    VECTOR(NARROW(Bytecode)) candidates; // Held weakly.
    uint32_t swept_count;                // Those that the sweep in progress has passed.
} Flushing;

void flushing_initialize(Vm *vm) {
    vm->flushing = checked_calloc(1, sizeof(Flushing));
}

void flushing_destroy(Vm *vm) {
    VECTOR_FREE(&vm->flushing->candidates);
    free(vm->flushing);
}

// Only a function with a summary can be parsed by itself.
static bool may_flush(const Vm *vm, const FunctionInfo *info) {
    return vm->flags->flush_age && vm->flags->lazy && tiering_allows_flushing(vm) &&
           info->summary_index != NO_SUMMARY && !(info->flags & FUNCTION_IS_BUILTIN);
}

void function_set_bytecode(Vm *vm, FunctionInfo *info, Bytecode *bytecode) {
    info->bytecode = narrow(bytecode);
    STORE_NARROW(vm, info, held_bytecode, bytecode);
    if (may_flush(vm, info))
        VECTOR_PUSH(&vm->flushing->candidates, narrow(bytecode));
}

static void flush(FunctionInfo *info) {
    info->bytecode = 0;
    info->idle_age = 0;
    info->flush_count += info->flush_count < NEVER_FLUSHED - 1;
}

Bytecode *function_wake(Vm *vm, FunctionInfo *info) {
    Bytecode *bytecode = widen(info->bytecode);
    if (!info->idle_age)
        return bytecode;
    if (!info->held_bytecode) {
        if (!heap_keep_alive(vm, bytecode)) {
            flush(info);
            return NULL;
        }
        STORE_NARROW(vm, info, held_bytecode, bytecode);
    }
    info->idle_age = 0;
    tiering_update_entry(bytecode);
    return bytecode;
}

void function_keep_bytecode(Vm *vm, FunctionInfo *info) {
    function_wake(vm, info);
    info->flush_count = NEVER_FLUSHED;
}

static uint32_t age_for_sleep(const Vm *vm, const Bytecode *bytecode) {
    uint32_t age = (uint32_t)vm->flags->flush_age;
    uint32_t reasons =
        bytecode_info(bytecode)->flush_count + (bytecode->optimized_code || bytecode->osr_code);
    for (; reasons && age < UINT8_MAX; reasons--)
        age *= PATIENCE_FACTOR;
    return MIN(age, UINT8_MAX);
}

// No marking is under way, so dropping a reference needs no barrier.
static void grow_older(FunctionInfo *info, uint32_t sleeping_age) {
    if (info->flush_count == NEVER_FLUSHED)
        return;
    info->idle_age += info->idle_age < UINT8_MAX;
    info->entry = stub_compile_entry;
    if (info->idle_age >= sleeping_age)
        info->held_bytecode = 0;
}

void flushing_put_all_to_sleep(Vm *vm) {
    ASSERT(!vm->is_marking);
    VECTOR_FOR_EACH (bytecode, &vm->flushing->candidates)
        grow_older(bytecode_info(widen(*bytecode)), 0);
}

bool flushing_sweep(Vm *vm, ptrdiff_t *work_left) {
    Flushing *flushing = vm->flushing;
    for (; flushing->swept_count < flushing->candidates.count; *work_left -= WORK_PER_FUNCTION) {
        if (*work_left <= 0)
            return false;
        Narrow *candidate = &flushing->candidates.items[flushing->swept_count];
        const Bytecode *bytecode = widen(*candidate);
        FunctionInfo *info = bytecode_info(bytecode);
        if (heap_pinned_is_live(vm, bytecode)) {
            grow_older(info, age_for_sleep(vm, bytecode));
            flushing->swept_count++;
            continue;
        }
        // A call may have found it dead first.
        if (info->bytecode == *candidate)
            flush(info);
        *candidate = VECTOR_POP(&flushing->candidates);
    }
    flushing->swept_count = 0;
    return true;
}
