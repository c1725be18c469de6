// Helper threads that share a trace's work with the JavaScript thread. Each thread has a stack of
// its own. One that runs dry takes from a shared stack, which the others top up when they see it
// wait.
#pragma once

#include "collectors/parts/work.h"

#include <pthread.h>

#define MAX_HELPERS 63
#define CACHE_LINE_PAIR 128 // What two threads write should be this far apart.

typedef struct Helper {
    struct Crew *crew;
    void *worker;
    WorkStack *stack;
    pthread_t thread;
    int avoided_processor;
} Helper;

typedef struct Crew {
    // A thread that is draining looks at these now and then.
    _Alignas(CACHE_LINE_PAIR) _Atomic bool wants_work;
    _Atomic bool is_stopping;

    _Atomic uint64_t cpu_ns; // Of the helpers.
    Vm *vm;
    const char *name;
    void (*drain)(void *worker); // Empties the worker's stack, unless the crew is stopping.
    Helper helpers[MAX_HELPERS];
    uint32_t helper_count, started_count;

    pthread_mutex_t lock; // For all that follows.
    pthread_cond_t changed;
    WorkStack shared;
    uint32_t busy_count, waiting_count; // The JavaScript thread is never busy, but may wait.
} Crew;

// Zeroed memory that shares no cache line with any other.
void *allocate_for_thread(size_t bytes);

void crew_initialize(Crew *crew, Vm *vm, const char *thread_name, void (*drain)(void *worker));
// Its thread starts when there is first work for it.
void crew_add_helper(Crew *crew, void *worker, WorkStack *stack);
void crew_destroy(Crew *crew);

// For any thread that sees `wants_work`.
void crew_share(Crew *crew, WorkStack *stack);

// The rest is for the JavaScript thread. These three never wait, not even for the lock, which a
// descheduled helper may hold: they do nothing, or return false, instead.
void crew_try_give(Crew *crew, WorkStack *stack);
bool crew_try_take(Crew *crew, WorkStack *stack);
// While it is idle, the JavaScript thread may use the helpers' workers.
bool crew_is_idle(Crew *crew);

// Has the helpers ask for a share of the work that the JavaScript thread is about to do.
void crew_rally(Crew *crew);
// Waits for work. Returns false once the crew is idle instead.
bool crew_take(Crew *crew, WorkStack *stack);
