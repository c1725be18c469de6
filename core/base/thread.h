// Starting, placing and asking about threads.
#pragma once

#include <pthread.h>
#include <stdint.h>
#include <time.h>

// A thread's stack is committed as a whole, so only one that recurs should have a deep one.
enum { SHALLOW_STACK_BYTES = 1 << 20, DEEP_STACK_BYTES = 8 << 20 };

// The name has at most 15 bytes. If the system refuses, the process ends as out of memory.
// A thread that works for a VM is started with vm_thread_start instead, which gives it a role.
pthread_t thread_start(const char *name, size_t stack_bytes, void *(*run)(void *), void *argument);

// Before waking a helper: keeps it off the caller's processor, where it would take the caller's
// turn for milliseconds. `*avoided` remembers that processor, and is zero at first.
void thread_keep_away(pthread_t helper, int *avoided);

typedef struct StackBounds {
    uintptr_t lowest, end;
} StackBounds;

// Of the calling thread's C stack.
StackBounds thread_stack_bounds(void);

uint64_t clock_ns(clockid_t clock);

// A deadline or an interval, in the form that waits and timers take.
static inline struct timespec timespec_from_ns(uint64_t time_ns) {
    enum { NS_PER_SECOND = 1000000000 };
    return (struct timespec){(time_t)(time_ns / NS_PER_SECOND), (long)(time_ns % NS_PER_SECOND)};
}
