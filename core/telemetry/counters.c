// A thread reads only its own event set, and adds the difference to an account under the lock. An
// event that any thread could not start or read has a reason, and from then on no value anywhere.
#include "core/telemetry/counters.h"

#include "core/base/complaint.h"
#include "core/base/vector.h"
#include "core/telemetry/events.h"
#include "core/telemetry/threads.h"

#include <dlfcn.h>
#include <papi.h>
#include <pthread.h>
#include <stdio.h>

enum { MOST_EVENTS_AT_ONCE = 8, NOT_COUNTED = -1 };

// Linking with PAPI would slow every start, so these are looked up when counters are asked for.
// clang-format off
#define PAPI_FUNCTIONS(X)                                                                   \
    X(library_init) X(thread_init) X(unregister_thread) X(set_domain) X(get_component_info) \
    X(strerror) X(create_eventset) X(cleanup_eventset) X(destroy_eventset)                  \
    X(add_named_event) X(remove_named_event) X(start) X(stop) X(read)                       \
    X(enum_event) X(event_code_to_name)
// clang-format on

typedef struct Papi {
#define DECLARE(name) __typeof__(PAPI_##name) *name;
    PAPI_FUNCTIONS(DECLARE)
#undef DECLARE
} Papi;

typedef struct Event {
    const char *name;
    const char *reason; // Why it has no value, or NULL.
    int slot;           // In a Counts, if the first thread started it.
} Event;

typedef long long Counts[MOST_EVENTS_AT_ONCE];

typedef struct Account {
    Activity activity;
    Counts counts;
} Account;

typedef struct Thread {
    Counters *counters;
    pthread_t id;
    char name[16];
    bool has_ended;
    int event_set;
    int slot_count, slots[MOST_EVENTS_AT_ONCE]; // The slot of each event in the set.
    Counts last_reading;                        // In the set's order.
    Activity activity;
    VECTOR(Account) accounts;
} Thread;

struct Counters {
    Papi papi;
    bool has_papi, counts_kernel;
    pthread_key_t own_thread;
    pthread_mutex_t lock; // Of all that follows.
    Arena arena;
    VECTOR(Event) events;
    VECTOR(Thread *) threads;
};

static const char *const kind_names[] = {
    [ACTIVITY_OTHER] = "other",
    [ACTIVITY_PROGRAM] = "program",
    [ACTIVITY_COLLECTION] = "collection",
    [ACTIVITY_COMPILATION] = "compilation",
};

static void give_up_event(Counters *counters, Event *event, const char *what, const char *why) {
    if (event->reason)
        return;
    size_t size = strlen(what) + strlen(why) + sizeof ": ";
    char *reason = arena_allocate(&counters->arena, size);
    snprintf(reason, size, "%s: %s", what, why);
    event->reason = reason;
}

static void give_up_all(Counters *counters, const char *what, const char *why) {
    VECTOR_FOR_EACH (event, &counters->events)
        give_up_event(counters, event, what, why);
}

static const char *describe(const Counters *counters, int error) {
    return counters->papi.strerror(error) ?: "unknown error";
}

// Returns why PAPI cannot be used, or NULL.
static const char *load_papi(Counters *counters) {
    Papi *papi = &counters->papi;
    char file[32];
    snprintf(file, sizeof file, "libpapi.so.%d.%d", PAPI_VERSION_MAJOR(PAPI_VERSION),
             PAPI_VERSION_MINOR(PAPI_VERSION));
    void *library = dlopen(file, RTLD_NOW);
    if (!library)
        return dlerror();
#define FIND(name)                              \
    papi->name = dlsym(library, "PAPI_" #name); \
    if (!papi->name)                            \
        return dlerror();
    PAPI_FUNCTIONS(FIND)
#undef FIND
    int status = papi->library_init(PAPI_VER_CURRENT);
    if (status == PAPI_VER_CURRENT)
        status = papi->thread_init(pthread_self);
    if (status != PAPI_OK)
        return describe(counters, status);
    const PAPI_component_info_t *processor = papi->get_component_info(0);
    if (processor->disabled)
        return processor->disabled_reason;
    counters->counts_kernel = papi->set_domain(PAPI_DOM_USER | PAPI_DOM_KERNEL) == PAPI_OK;
    return NULL;
}

// PAPI's error does not tell a misspelt preset from one that this machine lacks, but it lists the
// same presets on every machine.
static void give_up_if_misspelt(Counters *counters, Event *event) {
    static const char prefix[] = "PAPI_";
    if (strncasecmp(event->name, prefix, strlen(prefix)) != 0)
        return;
    VECTOR(const char *) presets = {0};
    int code = PAPI_PRESET_MASK;
    do {
        char *name = arena_allocate(&counters->arena, PAPI_MAX_STR_LEN);
        if (counters->papi.event_code_to_name(code, name) != PAPI_OK ||
            strcmp(name, event->name) == 0)
            return;
        ARENA_PUSH(&counters->arena, &presets, name);
    } while (counters->papi.enum_event(&code, PAPI_ENUM_EVENTS) == PAPI_OK);
    ARENA_PUSH(&counters->arena, &presets, NULL);
    Complaint complaint = {0};
    complain_of_unknown_name(&complaint, "preset", event->name, presets.items);
    give_up_event(counters, event, "misspelt", complaint.text);
}

// PAPI may accept an event that the machine then refuses, so each is tried with those before it.
static void add_event(Thread *thread, Event *event) {
    Counters *counters = thread->counters;
    const Papi *papi = &counters->papi;
    if (thread->slot_count == MOST_EVENTS_AT_ONCE) {
        give_up_event(counters, event, "cannot be added", "too many events for one run");
        return;
    }
    int status = papi->add_named_event(thread->event_set, event->name);
    if (status != PAPI_OK) {
        give_up_if_misspelt(counters, event);
        give_up_event(counters, event, "cannot be added", describe(counters, status));
        return;
    }
    status = papi->start(thread->event_set);
    if (status != PAPI_OK) {
        papi->remove_named_event(thread->event_set, event->name);
        give_up_event(counters, event, "cannot be started", describe(counters, status));
        return;
    }
    papi->stop(thread->event_set, NULL);
    if (event->slot == NOT_COUNTED)
        event->slot = thread->slot_count;
    thread->slots[thread->slot_count++] = event->slot;
}

static void start_counting(Thread *thread) {
    Counters *counters = thread->counters;
    const Papi *papi = &counters->papi;
    int status = papi->create_eventset(&thread->event_set);
    VECTOR_FOR_EACH (event, &counters->events)
        if (status == PAPI_OK && !event->reason)
            add_event(thread, event);
    if (thread->slot_count)
        status = papi->start(thread->event_set);
    if (thread->slot_count && status == PAPI_OK)
        status = papi->read(thread->event_set, thread->last_reading);
    if (status != PAPI_OK)
        give_up_all(counters, "cannot be started", describe(counters, status));
}

static Thread *own_thread(Counters *counters) {
    Thread *thread = pthread_getspecific(counters->own_thread);
    if (thread)
        return thread;
    pthread_mutex_lock(&counters->lock);
    thread = ARENA_ARRAY(&counters->arena, Thread, 1);
    *thread = (Thread){counters, pthread_self(), .event_set = PAPI_NULL};
    ARENA_PUSH(&counters->arena, &counters->threads, thread);
    if (counters->has_papi)
        start_counting(thread);
    pthread_mutex_unlock(&counters->lock);
    pthread_setspecific(counters->own_thread, thread);
    return thread;
}

// A thread is often named after it has begun to work, so the name is taken as late as can be.
static const char *thread_name(Thread *thread) {
    if (!thread->has_ended)
        pthread_getname_np(thread->id, thread->name, sizeof thread->name);
    return thread == thread->counters->threads.items[0] ? "main" : thread->name;
}

static void stop_counting(void *argument) {
    Thread *thread = argument;
    Counters *counters = thread->counters;
    pthread_mutex_lock(&counters->lock);
    thread_name(thread);
    thread->has_ended = true;
    if (counters->has_papi) {
        counters->papi.stop(thread->event_set, NULL);
        counters->papi.cleanup_eventset(thread->event_set);
        counters->papi.destroy_eventset(&thread->event_set);
        if (thread != counters->threads.items[0])
            counters->papi.unregister_thread();
    }
    pthread_mutex_unlock(&counters->lock);
}

static void read_event_names(Counters *counters, const char *list) {
    char *rest = strcpy(arena_allocate(&counters->arena, strlen(list) + 1), list);
    for (const char *name; (name = strtok_r(rest, ", ", &rest));) {
        bool is_new = true;
        VECTOR_FOR_EACH (event, &counters->events)
            is_new &= strcmp(event->name, name) != 0;
        if (is_new)
            ARENA_PUSH(&counters->arena, &counters->events, (Event){name, .slot = NOT_COUNTED});
    }
}

Counters *counters_new(const char *list) {
    Counters *counters = checked_calloc(1, sizeof *counters);
    CHECK(pthread_key_create(&counters->own_thread, stop_counting) == 0);
    pthread_mutex_init(&counters->lock, NULL);
    read_event_names(counters, list);
    const char *failure = load_papi(counters);
    if (failure)
        give_up_all(counters, "PAPI is not usable", failure);
    counters->has_papi = !failure;
    own_thread(counters)->activity = (Activity){ACTIVITY_PROGRAM};
    return counters;
}

void counters_destroy(Counters *counters) {
    stop_counting(own_thread(counters));
    pthread_key_delete(counters->own_thread);
    pthread_mutex_destroy(&counters->lock);
    arena_free(&counters->arena);
    free(counters);
}

static Account *account_of(Thread *thread, Activity activity) {
    VECTOR_FOR_EACH (account, &thread->accounts)
        if (account->activity.kind == activity.kind &&
            strcmp(account->activity.phase ?: "", activity.phase ?: "") == 0)
            return account;
    ARENA_PUSH(&thread->counters->arena, &thread->accounts, (Account){activity});
    return &VECTOR_LAST(&thread->accounts);
}

static void charge(Thread *thread, Activity activity) {
    Counters *counters = thread->counters;
    if (!thread->slot_count)
        return;
    Counts reading = {0};
    int status = counters->papi.read(thread->event_set, reading);
    pthread_mutex_lock(&counters->lock);
    if (status != PAPI_OK)
        give_up_all(counters, "cannot be read", describe(counters, status));
    Account *account = account_of(thread, activity);
    for (int index = 0; index < thread->slot_count; index++) {
        account->counts[thread->slots[index]] += reading[index] - thread->last_reading[index];
        thread->last_reading[index] = reading[index];
    }
    pthread_mutex_unlock(&counters->lock);
}

_Thread_local volatile ActivityKind thread_activity = ACTIVITY_PROGRAM;

Activity counters_switch(const Vm *vm, Activity activity) {
    Counters *counters = telemetry_counters(vm);
    ActivityKind kind_left = thread_activity;
    thread_activity = activity.kind;
    if (!counters)
        return (Activity){kind_left};
    Thread *thread = own_thread(counters);
    Activity left = thread->activity;
    charge(thread, left);
    thread->activity = activity;
    return left;
}

ActivityScope counters_enter_scope(const Vm *vm, Activity activity) {
    threads_adopt(vm, activity.kind);
    return (ActivityScope){vm, activity, counters_switch(vm, activity), telemetry_begin_task(vm)};
}

void counters_leave_scope(const ActivityScope *scope) {
    if (scope->task_start_ns)
        telemetry_end_task(scope->vm, scope->task_start_ns, kind_names[scope->own.kind],
                           scope->own.phase);
    counters_switch(scope->vm, scope->outer);
}

void counters_end_phase(const Vm *vm, const char *phase) {
    Counters *counters = telemetry_counters(vm);
    if (!counters)
        return;
    Thread *thread = own_thread(counters);
    charge(thread, (Activity){thread->activity.kind, phase});
}

// Brings the calling thread's accounts up to date, and locks everyone's.
static void settle_and_lock(Counters *counters) {
    Thread *thread = own_thread(counters);
    charge(thread, thread->activity);
    pthread_mutex_lock(&counters->lock);
}

static void write_counts(const Counters *counters, JsonWriter *writer, const Counts counts) {
    json_writer_open(writer, "counters", '{');
    VECTOR_FOR_EACH (event, &counters->events) {
        if (event->reason)
            json_writer_string(writer, event->name, NULL);
        else
            json_writer_integer(writer, event->name, counts[event->slot]);
    }
    json_writer_close(writer, '}');
}

static void write_accounts(Thread *thread, uint32_t number, JsonWriter *writer, Counts totals) {
    VECTOR_FOR_EACH (account, &thread->accounts) {
        json_writer_open(writer, NULL, '{');
        json_writer_integer(writer, "thread", number);
        json_writer_string(writer, "thread_name", thread_name(thread));
        json_writer_string(writer, "activity", kind_names[account->activity.kind]);
        json_writer_string(writer, "phase", account->activity.phase);
        write_counts(thread->counters, writer, account->counts);
        json_writer_close(writer, '}');
        for (int slot = 0; slot < MOST_EVENTS_AT_ONCE; slot++)
            totals[slot] += account->counts[slot];
    }
}

void counters_write(const Vm *vm, JsonWriter *writer) {
    Counters *counters = telemetry_counters(vm);
    json_writer_string(writer, "counters_reason", counters ? NULL : "none were asked for");
    if (!counters) {
        json_writer_string(writer, "counters", NULL);
        return;
    }
    settle_and_lock(counters);
    Counts totals = {0};
    json_writer_open(writer, "counters_by_activity", '[');
    for (uint32_t number = 0; number < counters->threads.count; number++)
        write_accounts(counters->threads.items[number], number, writer, totals);
    json_writer_close(writer, ']');
    write_counts(counters, writer, totals);
    json_writer_boolean(writer, "counters_include_kernel", counters->counts_kernel);
    json_writer_open(writer, "counters_unavailable", '{');
    VECTOR_FOR_EACH (event, &counters->events)
        if (event->reason)
            json_writer_string(writer, event->name, event->reason);
    json_writer_close(writer, '}');
    pthread_mutex_unlock(&counters->lock);
}

static void print_event(const Counters *counters, const Event *event) {
    fprintf(stderr, "%s\n", event->name);
    VECTOR_FOR_EACH (thread, &counters->threads)
        VECTOR_FOR_EACH (account, &(*thread)->accounts)
            fprintf(stderr, "  %-15s %-11s %-14s %15lld\n", thread_name(*thread),
                    kind_names[account->activity.kind], account->activity.phase ?: "",
                    account->counts[event->slot]);
}

void counters_print(const Vm *vm) {
    Counters *counters = telemetry_counters(vm);
    if (!counters)
        return;
    settle_and_lock(counters);
    VECTOR_FOR_EACH (event, &counters->events) {
        if (event->reason)
            fprintf(stderr, "%s is unavailable (%s)\n", event->name, event->reason);
        else
            print_event(counters, event);
    }
    pthread_mutex_unlock(&counters->lock);
}
