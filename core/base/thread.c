#include "core/base/thread.h"

#include "core/base/base.h"

#include <sched.h>

pthread_t thread_start(const char *name, size_t stack_bytes, void *(*run)(void *), void *argument) {
    pthread_t thread;
    pthread_attr_t attributes;
    CHECK(pthread_attr_init(&attributes) == 0 &&
          pthread_attr_setstacksize(&attributes, stack_bytes) == 0);
    int error = pthread_create(&thread, &attributes, run, argument);
    pthread_attr_destroy(&attributes);
    if (error)
        out_of_memory("cannot start the thread %s: %s (see ulimit -v, -d and -u)", name,
                      strerror(error));
    pthread_setname_np(thread, name);
    return thread;
}

void thread_keep_away(pthread_t helper, int *avoided) {
    int current = sched_getcpu();
    if (current + 1 == *avoided)
        return;
    *avoided = current + 1;
    cpu_set_t others;
    if (sched_getaffinity(0, sizeof others, &others) != 0)
        return;
    CPU_CLR(current, &others);
    if (CPU_COUNT(&others))
        pthread_setaffinity_np(helper, sizeof others, &others);
}

StackBounds thread_stack_bounds(void) {
    pthread_attr_t attributes;
    void *lowest;
    size_t size;
    CHECK(pthread_getattr_np(pthread_self(), &attributes) == 0);
    pthread_attr_getstack(&attributes, &lowest, &size);
    pthread_attr_destroy(&attributes);
    return (StackBounds){(uintptr_t)lowest, (uintptr_t)lowest + size};
}
