#include "core/base/base.h"

#include "core/base/thread.h"

#include <stdarg.h>
#include <stdio.h>
#include <time.h>

static void report(const char *kind, const char *format, va_list arguments) {
    fflush(stdout);
    fprintf(stderr, "dyno: %s: ", kind);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
}

void fatal(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    report("internal error", format, arguments);
    va_end(arguments);
    abort();
}

void out_of_memory(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    report("out of memory", format, arguments);
    va_end(arguments);
    exit(EXIT_OUT_OF_MEMORY);
}

static void *require_memory(void *memory) {
    if (!memory)
        out_of_memory("the system refused an allocation");
    return memory;
}

void *checked_malloc(size_t bytes) {
    return require_memory(malloc(MAX(bytes, 1)));
}

void *checked_calloc(size_t count, size_t bytes) {
    return require_memory(calloc(MAX(count, 1), MAX(bytes, 1)));
}

void *checked_realloc(void *memory, size_t bytes) {
    return require_memory(realloc(memory, MAX(bytes, 1)));
}

uint64_t clock_ns(clockid_t clock) {
    struct timespec time;
    clock_gettime(clock, &time);
    return (uint64_t)time.tv_sec * 1000000000 + (uint64_t)time.tv_nsec;
}

uint64_t monotonic_ns(void) {
    return clock_ns(CLOCK_MONOTONIC);
}

uint64_t thread_cpu_ns(void) {
    return clock_ns(CLOCK_THREAD_CPUTIME_ID);
}
