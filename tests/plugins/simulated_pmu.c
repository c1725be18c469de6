// For LD_PRELOAD: a processor with two counters, on a machine that may have none. Its events are
// the kernel's software events in disguise: cycles are nanoseconds, and all others are page faults.
//
// With SIMULATED_CORE=N only that core has the counters, as one kind has on a hybrid processor.
#include <dlfcn.h>
#include <errno.h>
#include <linux/perf_event.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { COUNTER_COUNT = 2, INTEL_CYCLES = 0x3c };
enum { EVENT, THREAD, CORE, LEADER, ARGUMENT_COUNT = 6 };

static _Thread_local int group_size;

// Returns whether there is a counter for it.
static bool disguise(struct perf_event_attr *event, long *arguments) {
    group_size = (int)arguments[LEADER] < 0 ? 1 : group_size + 1;
    bool is_cycles = event->type == PERF_TYPE_HARDWARE ? event->config == PERF_COUNT_HW_CPU_CYCLES
                                                       : (event->config & 0xffff) == INTEL_CYCLES;
    event->type = PERF_TYPE_SOFTWARE;
    event->config = is_cycles ? PERF_COUNT_SW_TASK_CLOCK : PERF_COUNT_SW_PAGE_FAULTS;
    const char *core = getenv("SIMULATED_CORE");
    if (core)
        arguments[CORE] = strtol(core, NULL, 10);
    return group_size <= COUNTER_COUNT;
}

long syscall(long number, ...) { // NOLINT(readability-inconsistent-declaration-parameter-name)
    long arguments[ARGUMENT_COUNT];
    va_list list;
    va_start(list, number);
    for (int index = 0; index < ARGUMENT_COUNT; index++)
        arguments[index] = va_arg(list, long);
    va_end(list);
    struct perf_event_attr copy, *event = (struct perf_event_attr *)arguments[EVENT];
    if (number == SYS_perf_event_open && event->type != PERF_TYPE_SOFTWARE) {
        copy = *event;
        arguments[EVENT] = (long)&copy;
        if (!disguise(&copy, arguments)) {
            errno = EINVAL;
            return -1;
        }
    }
    long (*real)(long, ...) = dlsym(RTLD_NEXT, "syscall");
    return real(number, arguments[0], arguments[1], arguments[2], arguments[3], arguments[4],
                arguments[5]);
}
