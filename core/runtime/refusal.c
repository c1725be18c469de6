// The messages are V8's where those name the cause.
#include "core/runtime/refusal.h"

#include "core/runtime/conversions.h"
#include "core/runtime/errors.h"

_Static_assert(MAYBE_FALSE == false, "refuse serves for both");

static Value throw_falsish(Vm *vm, const char *trap, Key key) {
    return throw_type_error(vm, "'%s' on proxy: trap returned falsish for property '%K'", trap,
                            key);
}

static Value throw_read_only(Vm *vm, Value receiver, Key key) {
    return throw_type_error(vm, "Cannot assign to read only property '%K' of %S '%U'", key,
                            type_name_string(vm, type_of(receiver)), receiver);
}

Value throw_refused_assignment(Vm *vm, Value receiver, Key key) {
    switch (vm->refusal) {
    case REFUSED_READ_ONLY:
        return throw_read_only(vm, receiver, key);
    case REFUSED_PAST_READ_ONLY_LENGTH:
        return throw_read_only(vm, receiver, vm->names.length);
    case REFUSED_NO_SETTER:
        return throw_type_error(vm, "Cannot set property %K of %V which has only a getter", key,
                                receiver);
    case REFUSED_PRIMITIVE:
        return throw_type_error(vm, "Cannot create property '%K' on %S '%U'", key,
                                type_name_string(vm, type_of(receiver)), receiver);
    case REFUSED_NAMESPACE:
        return throw_type_error(vm, "Cannot assign to property '%K' of [object Module]", key);
    case REFUSED_NOT_EXTENSIBLE:
        return throw_type_error(vm, "Cannot add property %K, object is not extensible", key);
    case REFUSED_BY_SET_TRAP:
        return throw_falsish(vm, "set", key);
    default:
        return throw_refused_property(vm, receiver, key);
    }
}

Value throw_refused_property(Vm *vm, Value object, Key key) {
    switch (vm->refusal) {
    case REFUSED_NOT_EXTENSIBLE:
    case REFUSED_PAST_READ_ONLY_LENGTH:
        return throw_type_error(vm, "Cannot define property %K, object is not extensible", key);
    case REFUSED_DELETION:
    case REFUSED_TRUNCATION:
        return throw_type_error(
            vm, "Cannot delete property '%K' of %V",
            vm->refusal == REFUSED_DELETION ? key : index_key(vm->refused_index), object);
    case REFUSED_TYPED_INDEX:
        return throw_type_error(vm, "Invalid typed array index");
    case REFUSED_BY_DEFINE_TRAP:
        return throw_falsish(vm, "defineProperty", key);
    case REFUSED_BY_DELETE_TRAP:
        return throw_falsish(vm, "deleteProperty", key);
    default:
        ASSERT(vm->refusal == REFUSED_REDEFINITION);
        return throw_type_error(vm, "Cannot redefine property: %K", key);
    }
}

Value throw_refused_change(Vm *vm, Value object) {
    switch (vm->refusal) {
    case REFUSED_VARIABLE_LENGTH:
        return throw_type_error(vm, "Cannot prevent extensions of %V, whose length can change",
                                object);
    case REFUSED_FIXED_PROTOTYPE:
        return throw_type_error(vm, "%V is not extensible", object);
    case REFUSED_IMMUTABLE_PROTOTYPE:
        return throw_type_error(vm, "The prototype of %V is immutable", object);
    case REFUSED_BY_PROTOTYPE_TRAP:
        return throw_type_error(vm, "'setPrototypeOf' on proxy: trap returned falsish");
    case REFUSED_BY_PREVENT_TRAP:
        return throw_type_error(vm, "'preventExtensions' on proxy: trap returned falsish");
    default:
        ASSERT(vm->refusal == REFUSED_CYCLE);
        return throw_type_error(vm, "Cyclic __proto__ value");
    }
}
