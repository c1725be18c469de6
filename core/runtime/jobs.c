// The queues are lists of records in the heap, so a long queue adds nothing to a collection's
// roots.
#include "core/runtime/promise.h"

#include "core/object/hash_table.h"
#include "core/runtime/call.h"
#include "core/runtime/realm.h"

typedef struct JobQueue {
    Job *first, *last;
} JobQueue;

struct Jobs {
    JobQueue promise_jobs;
    JobQueue finalization_jobs;
    JobQueue rejections;      // These only carry a promise, as their state.
    Collection *kept_objects; // A set that no program sees, or NULL.
    // No references from here on.
    size_t rejection_count, most_rejections;
};

static void visit_jobs(Vm *vm, void *state, Visitor *visitor) {
    for (size_t i = 0; i < offsetof(struct Jobs, rejection_count) / sizeof(Value); i++)
        visitor->visit(visitor, (Value *)state + i);
}

void jobs_initialize(Vm *vm) {
    vm->jobs = checked_calloc(1, sizeof *vm->jobs);
    heap_add_root_provider(vm, visit_jobs, vm->jobs);
}

void jobs_destroy(Vm *vm) {
    heap_remove_root_provider(vm, visit_jobs, vm->jobs);
    free(vm->jobs);
}

Job *job_new(Vm *vm, JobFunction function, Value state, Value argument) {
    Job *job = RECORD_NEW(vm, Job);
    job->function = code_pointer_value(function);
    job->state = state;
    job->argument = argument;
    job->is_rejection = VALUE_FALSE;
    return job;
}

static void queue_add(Vm *vm, JobQueue *queue, Job *job) {
    if (queue->last)
        STORE(vm, queue->last, next, job);
    else
        queue->first = job;
    queue->last = job;
}

// Unlinks the job too, or an old dead one would keep all that follow it through a scavenge.
static Job *queue_take(Vm *vm, JobQueue *queue) {
    Job *job = queue->first;
    if (!job)
        return NULL;
    queue->first = job->next;
    if (!job->next)
        queue->last = NULL;
    STORE(vm, job, next, NULL);
    return job;
}

void jobs_enqueue(Vm *vm, Job *job) {
    queue_add(vm, &vm->jobs->promise_jobs, job);
}

void jobs_enqueue_finalization(Vm *vm, Job *job) {
    queue_add(vm, &vm->jobs->finalization_jobs, job);
}

MAY_COLLECT static Value run_callback(Vm *vm, Value callback, Value argument, bool is_rejection) {
    return CALL(vm, callback, VALUE_UNDEFINED);
}

void jobs_enqueue_callback(Vm *vm, Value callback) {
    jobs_enqueue(vm, job_new(vm, run_callback, callback, VALUE_UNDEFINED));
}

MAY_COLLECT static Maybe run_next(Vm *vm, JobQueue *queue) {
    vm_poll(vm);
    const Job *job = queue_take(vm, queue);
    if (!job)
        return MAYBE_FALSE;
    JobFunction function = as_code_pointer(job->function);
    TRY_MAYBE(function(vm, job->state, job->argument, is_true(job->is_rejection)));
    return MAYBE_TRUE;
}

bool jobs_run_promise_jobs(Vm *vm) {
    while (TRY_BOOL(run_next(vm, &vm->jobs->promise_jobs))) {
    }
    vm->jobs->kept_objects = NULL;
    return true;
}

Maybe jobs_run_finalization_job(Vm *vm) {
    return run_next(vm, &vm->jobs->finalization_jobs);
}

bool jobs_keep_object(Vm *vm, Value target) {
    if (!vm->jobs->kept_objects) {
        Shape *shape = intrinsic_instance_shape(vm, INTRINSIC_SET_PROTOTYPE, CELL_SET);
        vm->jobs->kept_objects = object_allocate(vm, shape, sizeof(Collection));
        vm->jobs->kept_objects->table = hash_table_new(vm, KEYS_ONLY);
    }
    return collection_insert(vm, vm->jobs->kept_objects, target);
}

static Job *take_unhandled(Vm *vm, JobQueue *rejections) {
    for (Job *entry; (entry = queue_take(vm, rejections));) {
        vm->jobs->rejection_count--;
        if (!as_promise(entry->state)->is_handled)
            return entry;
    }
    return NULL;
}

static void add_rejection(Vm *vm, Job *entry) {
    queue_add(vm, &vm->jobs->rejections, entry);
    vm->jobs->rejection_count++;
}

// A task may never end, so those that have been handled are dropped whenever the queue has doubled.
void jobs_track_rejection(Vm *vm, Object *promise) {
    struct Jobs *jobs = vm->jobs;
    if (jobs->rejection_count >= jobs->most_rejections) {
        JobQueue all = jobs->rejections;
        jobs->rejections = (JobQueue){0};
        for (Job *entry; (entry = take_unhandled(vm, &all));)
            add_rejection(vm, entry);
        jobs->most_rejections = 2 * jobs->rejection_count;
    }
    add_rejection(vm, job_new(vm, NULL, cell_value(promise), VALUE_UNDEFINED));
}

Value jobs_take_unhandled_rejection(Vm *vm) {
    vm->jobs->most_rejections = 0;
    const Job *entry = take_unhandled(vm, &vm->jobs->rejections);
    return entry ? as_promise(entry->state)->result : VALUE_HOLE;
}
