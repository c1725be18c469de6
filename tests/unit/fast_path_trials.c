#include "tests/unit/fast_path_trials.h"

#include "core/feedback/inline_builtin.h"
#include "core/object/realm.h"

#include <math.h>

#define DESCRIBE(name) static Term name(Path p, Operands o)

static const Condition relations[] = {
    IF_EQUAL,          IF_ABOVE, IF_ABOVE_OR_EQUAL, IF_NOT_EQUAL, IF_BELOW,
    IF_BELOW_OR_EQUAL, IF_LESS,  IF_LESS_OR_EQUAL,  IF_GREATER,   IF_GREATER_OR_EQUAL};

static const Types type_sets[] = {INT32_TYPE,
                                  DOUBLE_TYPE,
                                  NUMBER_TYPES,
                                  BOOLEAN_TYPE,
                                  NULLISH_TYPES,
                                  STRING_TYPE,
                                  SYMBOL_TYPE | BIGINT_TYPE,
                                  OBJECT_TYPES,
                                  FUNCTION_TYPE | NULL_TYPE,
                                  ARRAY_TYPE | INT32_TYPE,
                                  VALUE_TYPES & ~PROXY_TYPE};

DESCRIBE(compare) {
    return path_compare(p, o.x, relations[o.variant], o.y);
}

DESCRIBE(compare_values) {
    return path_compare(p, o.x, o.variant ? IF_EQUAL : IF_NOT_EQUAL, o.y);
}

DESCRIBE(lacks_bits) {
    return path_not(p, path_has_bits(p, o.x, o.y));
}

DESCRIBE(compute_integers) {
    static const Arithmetic operations[] = {ALU_ADD, ALU_SUBTRACT, ALU_MULTIPLY, ALU_AND,
                                            ALU_OR,  ALU_XOR,      ALU_MINIMUM,  ALU_MAXIMUM};
    return path_compute(p, operations[o.variant], o.x, o.y);
}

DESCRIBE(compute_floats) {
    static const Arithmetic operations[] = {ALU_ADD,    ALU_SUBTRACT, ALU_MULTIPLY,
                                            ALU_DIVIDE, ALU_MINIMUM,  ALU_MAXIMUM};
    return path_compute(p, operations[o.variant], o.x, o.y);
}

DESCRIBE(shift) {
    static const int32_t counts[] = {0, 1, 31};
    return path_compute(p, ALU_SHIFT_LEFT + o.variant / 3, o.x, int32_term(counts[o.variant % 3]));
}

// Here a result is a temporary, whose register the next operation may take over.
DESCRIBE(compute_in_chain) {
    Term sum = path_add(p, o.x, o.y), difference = path_subtract(p, o.x, sum);
    Term product = path_compute(p, ALU_MULTIPLY, difference, sum);
    Term least = path_minimum(p, product, difference);
    return path_subtract(p, path_subtract(p, o.y, least), path_add(p, product, sum));
}

DESCRIBE(keep_if_nonzero) {
    return path_keep_if_nonzero(p, o.x, o.y);
}

DESCRIBE(check_bounds) {
    path_check_bounds(p, o.x, path_maximum(p, o.y, int32_term(0)));
    return o.x;
}

DESCRIBE(apply_to_int32) {
    static Term (*const functions[])(Path, Term) = {path_absolute,        path_count_leading_zeros,
                                                    path_swap_bytes,      path_from_uint32,
                                                    path_convert_exactly, path_string_of_unit};
    return functions[o.variant](p, o.x);
}

DESCRIBE(apply_to_float64) {
    static Term (*const functions[])(Path, Term) = {
        path_absolute,      path_square_root, path_round_half_up,  path_to_float32,
        path_clamp_to_byte, path_box_double,  path_convert_exactly};
    return functions[o.variant](p, o.x);
}

DESCRIBE(round_number) {
    return path_round(p, o.x, o.variant);
}

DESCRIBE(likely_int32) {
    return path_likely_int32(p, path_round(p, o.x, ROUND_DOWN));
}

// A number that is known by its test to be an int32, in whatever form it was made.
DESCRIBE(unbox_result) {
    Term number = o.variant ? path_likely_int32(p, path_round(p, o.x, ROUND_DOWN))
                            : path_from_uint32(p, path_truncate(p, o.x, 0));
    path_expect(p, path_has_types(p, number, INT32_TYPE));
    return path_add(p, path_unbox(p, number, INT32_TYPE), int32_term(1));
}

DESCRIBE(call_math) {
    return o.variant ? path_call_math(p, atan2, o.x, o.y) : path_call_math(p, exp, o.x, NO_TERM);
}

static Value pick_second(Vm *vm, Value first, Value second, Value third) {
    return is_true(first) ? second : third;
}

DESCRIBE(call_function) {
    return path_call(p, pick_second, NUMBER_TYPES, path_is_below(p, o.x, o.y),
                     path_add(p, o.x, o.y), o.y);
}

DESCRIBE(convert) {
    return o.variant == 0   ? path_to_int32(p, o.x)
           : o.variant == 1 ? path_to_float64(p, o.x, 0)
                            : path_truncate(p, o.x, 0);
}

DESCRIBE(unbox_double) {
    path_expect(p, path_has_types(p, o.x, DOUBLE_TYPE));
    return path_add(p, path_unbox(p, o.x, DOUBLE_TYPE), float64_term(1));
}

DESCRIBE(has_types) {
    return path_has_types(p, o.x, type_sets[o.variant]);
}

DESCRIBE(check_types) {
    path_check_types(p, o.x, type_sets[o.variant]);
    return o.x;
}

DESCRIBE(is_truthy) {
    return path_is_truthy(p, o.x);
}

static const Shape *array_shape(Path p, ElementsKind kind) {
    return realm_array_shape(p.state->vm, current_realm(p.state->vm), kind);
}

DESCRIBE(has_shape) {
    return path_has_shape(p, o.x, array_shape(p, ELEMENTS_PACKED_INT32));
}

DESCRIBE(last_code_unit) {
    path_check_types(p, o.x, STRING_TYPE);
    Term length = path_string_length(p, o.x), index = path_subtract(p, length, int32_term(1));
    path_check_bounds(p, index, length);
    return path_code_unit(p, o.x, index);
}

// Three ways meet, and bring numbers of one representation or of three.
DESCRIBE(join_ways) {
    PathLabel second = {0}, third = {0}, done = {0};
    Term sum = path_add(p, o.x, o.y);
    path_go_unless(p, path_compare(p, o.x, IF_LESS, o.y), &second);
    path_jump(p, &done, sum);
    path_bind(p, &second);
    path_go_unless(p, path_has_bits(p, sum, int32_term(1)), &third);
    path_jump(p, &done, o.variant ? path_from_uint32(p, sum) : o.y);
    path_bind_cold(p, &third);
    Term last = o.variant ? float64_term(0.5) : path_subtract(p, sum, int32_term(7));
    return path_add(p, path_to_float64(p, path_join(p, &done, last), 0),
                    path_to_float64(p, sum, 0));
}

// The answer of a test is brought to a label, and tested there.
DESCRIBE(join_tests) {
    PathLabel other = {0}, done = {0};
    path_go_unless(p, path_compare(p, o.x, IF_GREATER, int32_term(0)), &other);
    path_jump(p, &done, path_is_below(p, o.x, o.y));
    path_bind(p, &other);
    path_require(p, path_not(p, path_join(p, &done, path_has_bits(p, o.x, o.y))),
                 DEOPT_WRONG_VALUE);
    return o.y;
}

// The cell is a Uint8Array.
static TypedElement element_of(Path p, Operands o, ElementsKind kind, int32_t index) {
    return (TypedElement){o.cell, path_view_data(p, o.cell), int32_term(index), kind};
}

// Stores an element of each kind, and loads it as that kind or the next.
DESCRIBE(access_typed) {
    enum { KINDS = ELEMENTS_FLOAT64 - ELEMENTS_INT8 + 1 };
    ElementsKind kind = ELEMENTS_INT8 + o.variant % KINDS;
    ElementsKind other = ELEMENTS_INT8 + (o.variant + o.variant / KINDS) % KINDS;
    path_store_typed(p, element_of(p, o, kind, 1), path_encode_typed(p, kind, o.x));
    return path_load_typed(p, element_of(p, o, other, 1));
}

DESCRIBE(compute_on_element) {
    TypedElement element = element_of(p, o, o.variant ? ELEMENTS_FLOAT32 : ELEMENTS_INT16, 0);
    path_store_typed(p, element, path_encode_typed(p, element.kind, o.x));
    Term loaded = path_load_typed(p, element);
    return path_add(p, loaded, loaded);
}

DESCRIBE(access_big_endian) {
    ElementsKind kind = ELEMENTS_FLOAT32 + o.variant % 2;
    TypedElement stored = element_of(p, o, kind, 0), loaded = stored;
    (o.variant < 2 ? &stored : &loaded)->is_big_endian = true;
    path_store_typed(p, stored, o.x);
    return path_load_typed(p, loaded);
}

DESCRIBE(view_length) {
    return path_add(p, path_view_length(p, o.cell), o.x);
}

// The cell is an array of two values of any type. This stores in it, and beyond its capacity.
DESCRIBE(access_slots) {
    Term index = int32_term(o.variant * 40);
    PathField field = element_field(ELEMENTS_HOLEY_ANY);
    path_store_slot_at(p, path_reserve(p, o.cell, ELEMENTS_FIELD, index), index, field, o.x);
    path_store(p, o.cell, ARRAY_LENGTH_FIELD, path_add(p, index, int32_term(2)));
    Term last = path_subtract(p, path_load(p, o.cell, ARRAY_LENGTH_FIELD), int32_term(2));
    return path_load_slot_at(p, path_load_slot(p, o.cell, ELEMENTS_FIELD), last, field);
}

DESCRIBE(change_shape) {
    const Shape *holey = array_shape(p, ELEMENTS_HOLEY_ANY);
    path_store_shape(p, o.cell, narrow(array_shape(p, ELEMENTS_PACKED_ANY)),
                     int32_term((int32_t)narrow(holey)));
    return path_has_shape(p, o.cell, holey);
}

DESCRIBE(load_narrow_field) {
    Term kind = path_load(p, o.cell, INTEGER_FIELD(Cell, kind, IMMUTABLE));
    Term words = path_load(p, o.cell, INTEGER_FIELD(Cell, words, IMMUTABLE));
    return o.variant ? path_compare(p, kind, IF_LESS, o.x) : path_add(p, kind, words);
}

// These work on the Uint8Array's bytes, as only barriers and allocators do.

static PathField field_at(int32_t offset, Width width, Representation representation) {
    return (PathField){ALIAS_ALL, offset, representation, width, width, .is_uint32 = true};
}

DESCRIBE(store_memory) {
    Term data = path_view_data(p, o.cell);
    Term index = path_compute(p, ALU_AND, o.y, word_term(1));
    path_store_at(p, data, index, field_at(0, o.variant, REP_WORD), o.x);
    return path_load(p, data, MEMORY_OF(WIDTH_64));
}

// A comparison takes its loads straight from memory, by an address that nothing else needs.
DESCRIBE(compare_fields) {
    Term data = path_view_data(p, o.cell);
    path_store(p, data, field_at(0, WIDTH_64, REP_WORD), o.x);
    path_store(p, data, field_at(8, WIDTH_64, REP_WORD), o.y);
    Term left = path_load(p, data, field_at(0, o.variant / 4, REP_WORD));
    return path_compare(p, left, IF_LESS, path_load(p, data, field_at(8, o.variant % 4, REP_WORD)));
}

DESCRIBE(compare_field) {
    Term data = path_view_data(p, o.cell);
    path_store(p, data, MEMORY_OF(WIDTH_64), o.x);
    Term field = path_load(p, data, field_at(0, o.variant % 4, REP_WORD));
    return o.variant < 4   ? path_compare(p, field, IF_LESS, o.y)
           : o.variant < 8 ? path_compare(p, o.y, IF_LESS, field)
                           : path_has_bits(p, field, o.y);
}

DESCRIBE(bit_is_set) {
    static const uint8_t table[32] = {0x02, [15] = 0x80, [16] = 0x01, [31] = 0x7f};
    return path_bit_is_set(p, table, path_compute(p, ALU_AND, o.x, word_term(255)));
}

DESCRIBE(load_from_vm) {
    return path_add(p, path_load(p, path_vm(p), WORD_FIELD(Vm, not_cell_mask, IMMUTABLE)), o.x);
}

#define TRIAL(describe, ...) {#describe, describe, __VA_ARGS__}

const Trial fast_path_trials[] = {
    TRIAL(compare, INT32S, COUNT_OF(relations), BINARY),
    TRIAL(compare, WORDS, COUNT_OF(relations), BINARY),
    TRIAL(compare, FLOATS, 3, BINARY),
    TRIAL(compare_values, VALUES, 2, BINARY),
    TRIAL(lacks_bits, INT32S, 1, BINARY),
    TRIAL(lacks_bits, WORDS, 1, BINARY),
    TRIAL(compute_integers, INT32S, 8, BINARY),
    TRIAL(compute_integers, WORDS, 8, BINARY),
    TRIAL(compute_floats, FLOATS, 6, BINARY),
    TRIAL(shift, INT32S, 9),
    TRIAL(shift, WORDS, 9),
    TRIAL(compute_in_chain, INT32S, 1, BINARY),
    TRIAL(compute_in_chain, FLOATS, 1, BINARY),
    TRIAL(compute_in_chain, WORDS, 1, BINARY),
    TRIAL(keep_if_nonzero, INT32S, 1, BINARY),
    TRIAL(check_bounds, INT32S, 1, BINARY),
    TRIAL(apply_to_int32, INT32S, 6),
    TRIAL(apply_to_float64, FLOATS, 7),
    TRIAL(round_number, FLOATS, 4),
    TRIAL(likely_int32, FLOATS, 1, SPECULATES_ON_RESULT),
    TRIAL(unbox_result, FLOATS, 2, SPECULATES_ON_RESULT),
    TRIAL(call_math, FLOATS, 2, BINARY),
    TRIAL(call_function, INT32S, 1, BINARY),
    TRIAL(convert, VALUES, 3),
    TRIAL(convert, FLOATS, 3),
    TRIAL(unbox_double, VALUES, 1),
    TRIAL(has_types, VALUES, COUNT_OF(type_sets)),
    TRIAL(check_types, VALUES, COUNT_OF(type_sets)),
    TRIAL(is_truthy, VALUES, 1),
    TRIAL(is_truthy, FLOATS, 1),
    TRIAL(is_truthy, INT32S, 1),
    TRIAL(has_shape, VALUES, 1),
    TRIAL(last_code_unit, VALUES, 1),
    TRIAL(join_ways, INT32S, 2, BINARY),
    TRIAL(join_tests, INT32S, 1, BINARY),
    TRIAL(access_typed, INT32S, 18),
    TRIAL(access_typed, FLOATS, 18),
    TRIAL(compute_on_element, FLOATS, 2),
    TRIAL(access_big_endian, FLOATS, 4),
    TRIAL(view_length, INT32S, 1),
    TRIAL(access_slots, VALUES, 2, ON_ARRAY),
    TRIAL(access_slots, FLOATS, 2, ON_ARRAY),
    TRIAL(change_shape, INT32S, 1, ON_ARRAY),
    TRIAL(load_narrow_field, INT32S, 2),
    TRIAL(store_memory, WORDS, 4, BINARY),
    TRIAL(compare_fields, WORDS, 16, BINARY),
    TRIAL(compare_field, WORDS, 12, BINARY),
    TRIAL(bit_is_set, WORDS, 1),
    TRIAL(load_from_vm, WORDS, 1),
};

const size_t fast_path_trial_count = COUNT_OF(fast_path_trials);
