// The API of dyno.h, with a moving collector that collects wherever it may.
#include "dyno/dyno.h"

#include <criterion/criterion.h>
#include <gmp.h>
#include <stdlib.h>
#include <string.h>

static DynoVm *vm;

static void create_vm(void) {
    const char *flags[] = {"--gc=semispace", "--gc-stress=1", "--verify-heap", NULL};
    vm = dyno_create(flags, NULL, 0);
}

static void destroy_vm(void) {
    dyno_destroy(vm);
}

TestSuite(embedding, .init = create_vm, .fini = destroy_vm);

static DynoValue *evaluate(const char *source) {
    return dyno_evaluate(vm, source, "test.js");
}

static void expect_text(DynoValue *value, const char *expected) {
    char *text = dyno_to_string(vm, value, NULL);
    cr_expect_str_eq(text, expected);
    free(text);
}

static void expect_exception(bool succeeded, const char *part) {
    char *text = dyno_describe_exception(vm);
    cr_expect(!succeeded && strstr(text, part), "%s", text);
    free(text);
}

Test(embedding, wrong_flags_are_explained) {
    char error[64];
    cr_assert_null(dyno_create((const char *[]){"--gc=semispac", NULL}, error, sizeof error));
    cr_expect(strstr(error, "Did you mean 'semispace'"), "%s", error);
    cr_assert_null(dyno_create((const char *[]){"--plugin=absent.so", NULL}, NULL, 0));
}

Test(embedding, values_cross_both_ways) {
    DynoValue *object = evaluate("({list: [1, 2]})");
    double odd_nan;
    memset(&odd_nan, 0xff, sizeof odd_nan);
    cr_assert(dyno_set(vm, object, "π", dyno_number(vm, odd_nan)));
    cr_assert(dyno_set(vm, dyno_get(vm, object, "list"), "2", dyno_string(vm, "é😀")));
    DynoValue *arguments[] = {dyno_boolean(vm, true), dyno_number(vm, -0.0)};
    DynoValue *function = evaluate("(function (a, b) { return [this.π, this.list, a, 1 / b] })");
    expect_text(dyno_call(vm, function, object, 2, arguments), "NaN,1,2,é😀,true,-Infinity");
    cr_expect(dyno_to_boolean(object) && !dyno_to_boolean(arguments[1]));
    size_t length = 0;
    free(dyno_to_string(vm, evaluate("'a\\0b'"), &length));
    cr_expect_eq(length, 3);
}

Test(embedding, a_value_lives_while_it_is_held) {
    DynoValue *first = evaluate("var weak = new WeakRef({name: 'kept'}); weak.deref()");
    DynoValue *second = dyno_hold(vm, first);
    dyno_release(first);
    for (int round = 0; round < 2; round++) {
        cr_assert(dyno_run_jobs(vm));
        dyno_collect(vm);
        expect_text(evaluate("weak.deref()?.name"), round ? "undefined" : "kept");
        dyno_release(round ? NULL : second);
    }
}

Test(embedding, exceptions_pass_through_later_calls) {
    double number;
    expect_exception(evaluate("1 +"), "SyntaxError");
    expect_exception(dyno_to_number(vm, dyno_get(vm, evaluate("null.x"), "y"), &number),
                     "test.js:1");
    expect_exception(dyno_to_number(vm, evaluate("Symbol()"), &number), "TypeError");
    expect_exception(dyno_call(vm, dyno_number(vm, 1), dyno_undefined(vm), 0, NULL),
                     "not a function");
    expect_exception(dyno_set(vm, evaluate("Object.freeze({})"), "x", dyno_global(vm)),
                     "TypeError");
    expect_exception(evaluate("Promise.reject(42)") && dyno_run_jobs(vm), "42");
    expect_text(dyno_exception(vm), "42");
}

// relay(f, ...rest) calls f(...rest), and relay(x) gives x.
static DynoValue *relay(DynoVm *host, void *calls, DynoValue *receiver, size_t count,
                        DynoValue *const *arguments) {
    ++*(int *)calls;
    if (count == 0)
        return dyno_throw(host, "100% wrong");
    return count == 1 ? arguments[0]
                      : dyno_call(host, arguments[0], receiver, count - 1, arguments + 1);
}

Test(embedding, native_functions_nest_and_throw) {
    int calls = 0;
    cr_assert(dyno_define(vm, "relay", relay, &calls));
    expect_text(evaluate("relay(relay, (a, b) => relay([a, b]), {}, 2) + relay.name"),
                "[object Object],2relay");
    cr_expect_eq(calls, 3);
    expect_text(evaluate("try { relay(() => relay(), 0) } catch (e) { e.message }"), "100% wrong");
    expect_exception(evaluate("new relay(1)"), "not a constructor");
}

Test(embedding, recursion_through_natives_ends_in_an_exception) {
    int calls = 0;
    dyno_destroy(vm);
    vm = dyno_create(NULL, NULL, 0);
    cr_assert(dyno_define(vm, "relay", relay, &calls));
    expect_exception(evaluate("(function f() { relay(f, 0) })()"), "RangeError");
}

Test(embedding, garbage_of_the_embedder_alone_is_collected) {
    dyno_destroy(vm);
    vm = dyno_create((const char *[]){"--heap=4M", NULL}, NULL, 0);
    char text[1000] = {0};
    memset(text, 'x', sizeof text - 1);
    for (int index = 0; index < 20000; index++)
        dyno_release(dyno_string(vm, text));
    DynoStatistics statistics = dyno_statistics(vm);
    cr_expect(statistics.collections >= 5 && statistics.pauses >= statistics.collections);
    cr_expect(statistics.longest_pause_ns > 0 && statistics.longest_pause_ns < statistics.pause_ns);
    cr_expect(statistics.heap_bytes > 0 && statistics.peak_heap_bytes < 5 << 20);
}

static size_t own_gmp_bytes, own_gmp_calls;

static void *own_reallocate(void *memory, size_t old_bytes, size_t bytes) {
    own_gmp_calls++;
    own_gmp_bytes += bytes - old_bytes;
    return realloc(memory, bytes);
}

static void *own_allocate(size_t bytes) {
    return own_reallocate(NULL, 0, bytes);
}

static void own_free(void *memory, size_t bytes) {
    own_gmp_bytes -= bytes;
    free(memory);
}

Test(gmp, an_embedder_keeps_its_own_allocator) {
    mp_set_memory_functions(own_allocate, own_reallocate, own_free);
    mpz_t number;
    mpz_init_set_ui(number, 3);
    size_t calls = own_gmp_calls;

    DynoVm *other = dyno_create((const char *[]){NULL}, NULL, 0);
    double digits;
    cr_assert(dyno_to_number(other, dyno_evaluate(other, "`${10n ** 200000n}`.length", "big.js"),
                             &digits));
    cr_assert(digits == 200001 && own_gmp_calls == calls);
    mpz_pow_ui(number, number, 10000);
    cr_assert(own_gmp_calls > calls);
    dyno_destroy(other);
    mpz_clear(number);
    cr_assert(own_gmp_bytes == 0);
}
