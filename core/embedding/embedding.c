// The API of dyno.h. An embedder never sees a cell: a DynoValue is a root in a list outside the
// heap. Each entry point is a root of the MAY_COLLECT call graph.
#include "dyno/dyno.h"

#include "core/builtins/builtin.h"
#include "core/runtime/compile.h"
#include "core/runtime/flags.h"
#include "core/runtime/jobs.h"
#include "core/telemetry/events.h"

struct DynoValue {
    Value value;
    DynoValue *previous, *next;
};

struct DynoVm {
    Vm *vm;
    Flags flags;
    VECTOR(char *) flag_texts; // Copies, into which `flags` points. The last is NULL.
    DynoValue thrown;          // Also the head of the ring of held values.
};

// What a native function's closure holds, in a ByteArray.
typedef struct Native {
    DynoVm *dyno;
    DynoNative function;
    void *data;
} Native;

// Holding values.

static void visit_held_values(Vm *vm, void *state, Visitor *visitor) {
    DynoValue *head = state, *held = head;
    do {
        visitor->visit(visitor, &held->value);
        held = held->next;
    } while (held != head);
}

// Moves the engine's exception to where the embedder can see it.
static void *fail(DynoVm *dyno) {
    dyno->thrown.value = take_exception(dyno->vm);
    return NULL;
}

static DynoValue *hold(DynoVm *dyno, Value value) {
    if (FAILED(value))
        return fail(dyno);
    DynoValue *held = checked_malloc(sizeof *held);
    *held = (DynoValue){value, &dyno->thrown, dyno->thrown.next};
    return held->previous->next = held->next->previous = held;
}

DynoValue *dyno_hold(DynoVm *dyno, const DynoValue *value) {
    return value ? hold(dyno, value->value) : NULL;
}

void dyno_release(DynoValue *value) {
    if (!value)
        return;
    value->previous->next = value->next;
    value->next->previous = value->previous;
    free(value);
}

// Creating and destroying.

static void free_dyno(DynoVm *dyno) {
    flags_free(&dyno->flags);
    VECTOR_FOR_EACH (text, &dyno->flag_texts)
        free(*text);
    VECTOR_FREE(&dyno->flag_texts);
    free(dyno);
}

DynoVm *dyno_create(const char *const *flags, char *error, size_t error_size) {
    DynoVm *dyno = checked_calloc(1, sizeof *dyno);
    for (; flags && *flags; flags++)
        VECTOR_PUSH(&dyno->flag_texts, strcpy(checked_malloc(strlen(*flags) + 1), *flags));
    VECTOR_PUSH(&dyno->flag_texts, NULL);
    Complaint complaint = {0};
    if (!flags_parse(&dyno->flags, (const char *const *)dyno->flag_texts.items, &complaint)) {
        snprintf(error, error ? error_size : 0, "%s", complaint.text);
        free_dyno(dyno);
        return NULL;
    }
    dyno->vm = vm_new(&dyno->flags);
    dyno->thrown = (DynoValue){VALUE_UNDEFINED, &dyno->thrown, &dyno->thrown};
    heap_add_root_provider(dyno->vm, visit_held_values, &dyno->thrown);
    return dyno;
}

void dyno_destroy(DynoVm *dyno) {
    if (!dyno)
        return;
    vm_destroy(dyno->vm);
    for (DynoValue *held = dyno->thrown.next, *next; held != &dyno->thrown; held = next) {
        next = held->next;
        free(held);
    }
    free_dyno(dyno);
}

// Values.

static Value make_string(Vm *vm, const char *text) {
    return cell_value(TRY(string_from_utf8(vm, text, strlen(text))));
}

// Allocation only asks for a collection, and an embedder may run no JavaScript that would start it.
MAY_COLLECT static DynoValue *hold_and_poll(DynoVm *dyno, Value value) {
    DynoValue *held = hold(dyno, value);
    vm_poll(dyno->vm);
    telemetry_flush_if_needed(dyno->vm);
    return held;
}

DynoValue *dyno_undefined(DynoVm *dyno) {
    return hold(dyno, VALUE_UNDEFINED);
}

DynoValue *dyno_boolean(DynoVm *dyno, bool truth) {
    return hold(dyno, boolean_value(truth));
}

// Some NaNs would look like references once boxed.
DynoValue *dyno_number(DynoVm *dyno, double number) {
    return hold(dyno, number_value(__builtin_isnan(number) ? __builtin_nan("") : number));
}

STARTS_COLLECTING DynoValue *dyno_string(DynoVm *dyno, const char *text) {
    return hold_and_poll(dyno, make_string(dyno->vm, text));
}

bool dyno_to_boolean(const DynoValue *value) {
    return value && to_boolean(value->value);
}

STARTS_COLLECTING bool dyno_to_number(DynoVm *dyno, const DynoValue *value, double *number) {
    return value && (to_double(dyno->vm, value->value, number) || fail(dyno));
}

STARTS_COLLECTING char *dyno_to_string(DynoVm *dyno, const DynoValue *value, size_t *length) {
    String *string = to_string(dyno->vm, TRY_POINTER(value)->value);
    return string ? string_to_utf8(dyno->vm, string, length) : fail(dyno);
}

// Properties.

DynoValue *dyno_global(DynoVm *dyno) {
    return hold(dyno, cell_value(dyno->vm->default_realm->global_object));
}

MAY_COLLECT static Value get_named(Vm *vm, Value object, const char *name) {
    return value_get(vm, object, key_from_string(vm, as_string(TRY(make_string(vm, name)))));
}

MAY_COLLECT static bool set_named(Vm *vm, Value object, const char *name, Value value) {
    Key key = key_from_string(vm, as_string(TRY_BOOL(make_string(vm, name))));
    return value_set(vm, object, key, value, true);
}

STARTS_COLLECTING DynoValue *dyno_get(DynoVm *dyno, const DynoValue *object, const char *name) {
    return object ? hold_and_poll(dyno, get_named(dyno->vm, object->value, name)) : NULL;
}

STARTS_COLLECTING bool dyno_set(DynoVm *dyno, const DynoValue *object, const char *name,
                                const DynoValue *value) {
    if (!object || !value)
        return false;
    if (!set_named(dyno->vm, object->value, name, value->value))
        return fail(dyno);
    vm_poll(dyno->vm);
    return true;
}

// Running.

MAY_COLLECT static Value evaluate(Vm *vm, const char *source, const char *name) {
    return run_script(vm, vm->default_realm, as_string(TRY(make_string(vm, source))),
                      as_string(TRY(make_string(vm, name ?: "<embedder>"))));
}

STARTS_COLLECTING DynoValue *dyno_evaluate(DynoVm *dyno, const char *source, const char *name) {
    return hold_and_poll(dyno, evaluate(dyno->vm, source, name));
}

STARTS_COLLECTING DynoValue *dyno_call(DynoVm *dyno, const DynoValue *function,
                                       const DynoValue *receiver, size_t count,
                                       DynoValue *const *arguments) {
    if (!function || !receiver)
        return NULL;
    VALUE_LIST(dyno->vm, values);
    for (size_t index = 0; index < count; index++)
        value_list_push(&values, TRY_POINTER(arguments[index])->value);
    return hold_and_poll(
        dyno, call(dyno->vm, function->value, receiver->value, count, values.root.slots));
}

MAY_COLLECT static bool run_jobs(Vm *vm) {
    do
        TRY_BOOL(jobs_run_promise_jobs(vm));
    while (TRY_BOOL(jobs_run_finalization_job(vm)));
    for (Value reason; !is_hole(reason = jobs_take_unhandled_rejection(vm));)
        if (!vm->flags->ignore_unhandled_promises)
            TRY_BOOL(throw_value(vm, reason));
    return true;
}

STARTS_COLLECTING bool dyno_run_jobs(DynoVm *dyno) {
    return run_jobs(dyno->vm) || fail(dyno);
}

// Native functions.

static NATIVE(call_native) {
    Native native;
    memcpy(&native, ((ByteArray *)as_pointer(captured(arguments, 0)))->bytes, sizeof native);
    DynoVm *dyno = native.dyno;
    size_t count = arguments->count;
    DynoValue **lent = checked_malloc((count + 1) * sizeof(DynoValue *));
    for (size_t index = 0; index <= count; index++)
        lent[index] = hold(dyno, index ? arguments->values[index - 1] : arguments->receiver);
    DynoValue *returned = native.function(dyno, native.data, lent[0], count, lent + 1);
    Value result = returned ? returned->value : throw_value(vm, dyno->thrown.value);
    for (size_t index = 0; index <= count; index++)
        if (lent[index] != returned)
            dyno_release(lent[index]);
    dyno_release(returned);
    free((void *)lent);
    return result;
}

static Value make_function(Vm *vm, const char *name, Native native) {
    Function *function =
        function_new_native(vm, call_native, as_string(TRY(make_string(vm, name))), 0, 1);
    function->context->slots[0] = cell_value(byte_array_new(vm, &native, sizeof native));
    return cell_value(function);
}

STARTS_COLLECTING DynoValue *dyno_function(DynoVm *dyno, const char *name, DynoNative native,
                                           void *data) {
    return hold_and_poll(dyno, make_function(dyno->vm, name, (Native){dyno, native, data}));
}

STARTS_COLLECTING bool dyno_define(DynoVm *dyno, const char *name, DynoNative native, void *data) {
    DynoValue *global = dyno_global(dyno), *function = dyno_function(dyno, name, native, data);
    bool is_defined = dyno_set(dyno, global, name, function);
    dyno_release(function);
    dyno_release(global);
    return is_defined;
}

// Exceptions and statistics.

DynoValue *dyno_throw(DynoVm *dyno, const char *message) {
    return hold(dyno, throw_error(dyno->vm, ERROR_PLAIN, "%s", message));
}

DynoValue *dyno_exception(DynoVm *dyno) {
    return hold(dyno, dyno->thrown.value);
}

char *dyno_describe_exception(DynoVm *dyno) {
    return string_to_utf8(dyno->vm, error_describe(dyno->vm, dyno->thrown.value), NULL);
}

DynoStatistics dyno_statistics(const DynoVm *dyno) {
    DynoStatistics statistics = {heap_charged_bytes(dyno->vm), heap_peak_bytes(dyno->vm)};
    telemetry_read_totals(dyno->vm, &statistics);
    return statistics;
}

STARTS_COLLECTING void dyno_collect(DynoVm *dyno) {
    heap_collect_on_request(dyno->vm, "embedder");
}
