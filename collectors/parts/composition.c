#include "collectors/parts/composition.h"

#include "collectors/parts/nursery.h"
#include "collectors/parts/tracer.h"

const char *const young_kind_names[] = {"none", "semispace", NULL};
const char *const old_kind_names[] = {"mark-sweep", "evacuating", NULL};
const char *const marking_names[] = {"stop", "incremental", "concurrent", NULL};
const char *const scavenging_names[] = {"serial", "parallel", NULL};

// BARRIER_NONE if the name, which ends at a `+`, is that of no component.
static BarrierKind barrier_named(const char *name) {
    size_t length = strcspn(name, "+");
    for (BarrierKind kind = BARRIER_NONE; barrier_names[kind]; kind++)
        if (strncmp(barrier_names[kind], name, length) == 0 && !barrier_names[kind][length])
            return kind;
    return BARRIER_NONE;
}

// Returns false unless the text names at most one component for each job.
static bool parse_barriers(const char *text, Barriers *barriers) {
    for (const char *name = text; name; name = *name ? name + 1 : NULL) {
        BarrierKind kind = barrier_named(name);
        BarrierKind *job =
            barrier_is_for_marking(kind) ? &barriers->marking : &barriers->remembering;
        if (kind == BARRIER_NONE || kind == BARRIER_CALL || *job)
            return false;
        *job = kind;
        name = strchrnul(name, '+');
    }
    return true;
}

// Those that the user named, and whichever else the composition needs.
static bool choose_barriers(const Composition *config, Barriers *barriers) {
    *barriers = (Barriers){0};
    if (strcmp(config->barrier, "auto") != 0 && !parse_barriers(config->barrier, barriers))
        return false;
    if (config->young && !barriers->remembering)
        barriers->remembering = BARRIER_OBJECT_LOGGING;
    if (config->marking && !barriers->marking && barriers->remembering != BARRIER_OBJECT_LOGGING)
        barriers->marking = !config->young && config->marking == MARKING_CONCURRENT
                                ? BARRIER_DELETION
                                : BARRIER_INSERTION;
    return true;
}

static const char *find_barrier_conflict(const Composition *config) {
    Barriers barriers;
    if (!choose_barriers(config, &barriers))
        return "barrier= takes auto, or one of object-logging, field-logging and card, or one of "
               "insertion and deletion, or one of each joined by +";
    if (barriers.remembering && !config->young)
        return "that barrier needs young=semispace; --extra-barrier adds one only to measure it";
    if (config->old == OLD_EVACUATING && barriers.remembering != BARRIER_OBJECT_LOGGING)
        return "old=evacuating needs young=semispace and barrier=object-logging, by which it finds "
               "the cells that come to refer into a sparse block";
    if (!config->young && config->marking == MARKING_CONCURRENT &&
        barriers.marking == BARRIER_INSERTION)
        return "marking=concurrent needs barrier=deletion or young=semispace: a helper would miss "
               "the first stores into a new cell, which run no barrier";
    return NULL;
}

const char *composition_find_conflict(const void *settings) {
    const Composition *config = settings;
    if (config->nursery && !config->young)
        return "nursery= needs young=semispace";
    if (config->evacuate && config->evacuate < BLOCK_BYTES)
        return "evacuate must be at least 16384, one block";
    if (config->compact != COMPACT_AUTO && config->old != OLD_EVACUATING)
        return "compact= needs old=evacuating";
    if (!config->threads && config->marking != MARKING_CONCURRENT)
        return "threads= counts the program's own thread unless marking=concurrent, so it cannot "
               "be 0";
    if (config->threads > 1 && config->marking == MARKING_INCREMENTAL &&
        !(config->young && config->scavenging == SCAVENGING_PARALLEL))
        return "marking=incremental has no work for other threads: use marking=concurrent";
    return find_barrier_conflict(config);
}

// Either component may have passed.
static void barrier(void *state, Cell *cell, Value *slots, const Value *values, size_t count) {
    Spaces *spaces = state;
    // With a nursery, a helper may be marking the cell just now, so its colour tells nothing.
    if (spaces->barriers.marking == BARRIER_DELETION)
        cycle_shade_values(spaces, slots, count);
    else if (spaces->barriers.marking &&
             (spaces_has_nursery(spaces) || cycle_has_marked(spaces, cell)))
        cycle_shade_values(spaces, values, count);
    if (spaces->barriers.remembering == BARRIER_OBJECT_LOGGING)
        nursery_barrier(spaces, cell, slots, values, count);
}

// A pinned cell is never young, so only marking cares, and there is no need to log.
static void barrier_narrow(void *state, Cell *cell, Narrow old_reference, Narrow new_reference) {
    Spaces *spaces = state;
    if (spaces->barriers.marking == BARRIER_DELETION)
        cycle_shade_narrow(spaces, old_reference);
    else if (spaces_has_nursery(spaces) || cycle_has_marked(spaces, cell))
        cycle_shade_narrow(spaces, new_reference);
}

static void describe_barriers(FastPaths *paths, const Composition *config) {
    Barriers barriers;
    CHECK(choose_barriers(config, &barriers));
    // With no barrier of its own, marking has logged cells scanned again, for pinned values too.
    bool logs_for_marking = config->marking && !barriers.marking;
    if (barriers.remembering)
        paths->barriers[paths->barrier_count++] = (BarrierComponent){
            barriers.remembering, barriers.remembering == BARRIER_CARD ? 0 : UNLOGGED,
            ELIDE_NON_CELL_VALUE | (logs_for_marking ? 0 : ELIDE_PINNED_VALUE)};
    if (barriers.marking)
        paths->barriers[paths->barrier_count++] = (BarrierComponent){
            barriers.marking, 0, barriers.marking == BARRIER_INSERTION ? ELIDE_NON_CELL_VALUE : 0};
}

void composition_adapt(Collector *collector, const void *settings) {
    const Composition *config = settings;
    collector->fast_paths.allocator = config->young ? ALLOCATOR_BUMP : ALLOCATOR_FREE_LIST;
    describe_barriers(&collector->fast_paths, config);
    bool only_logs = collector->fast_paths.barrier_count == 1 && config->young;
    collector->barrier = only_logs ? nursery_barrier : barrier;
    collector->barrier_narrow = barrier_narrow;
    if (config->young) {
        collector->nursery_bytes = config->nursery;
        collector->allocate = spaces_allocate_by_bumping;
        collector->allocate_old = spaces_allocate_old;
        collector->resize_nursery = nursery_resize;
        collector->log_fields = nursery_log_fields;
        collector->end_initialization = nursery_end_initialization;
        collector->edge_is_recorded = nursery_edge_is_recorded;
    }
    if (config->old == OLD_EVACUATING)
        collector->share = (HeapShare){"evacuate", config->evacuate, HEAP_BYTES_PER_EVACUATED_BYTE};
    if (config->marking) {
        collector->begin_cycle = cycle_begin;
        collector->step = cycle_step;
        collector->weak_load_barrier = cycle_shade_cell;
    }
}

void *composition_start(Vm *vm, const CollectorSetup *setup) {
    const Composition *config = setup->config;
    Spaces *spaces = spaces_new(vm, setup);
    CHECK(choose_barriers(config, &spaces->barriers));
    bool may_have_threads = !setup->is_predictable;
    uint32_t helper_count =
        may_have_threads ? (uint32_t)config->threads - (config->marking != MARKING_CONCURRENT) : 0;
    if (config->young)
        nursery_attach(spaces, setup);
    if (config->young && config->scavenging == SCAVENGING_PARALLEL && helper_count)
        scavengers_attach(spaces, helper_count);
    if (config->old == OLD_EVACUATING)
        spaces->compactor = compactor_new(spaces, setup, config->compact, config->evacuate);
    // Cards and compaction find cells by their size classes.
    spaces->can_bypass =
        !spaces->compactor && spaces->barriers.remembering == BARRIER_OBJECT_LOGGING;
    bool is_born_black = config->young || spaces->barriers.marking == BARRIER_DELETION;
    bool sweeps_lazily = config->sweeping == SWEEPING_CONCURRENT && !may_have_threads;
    cycle_attach(spaces,
                 (CycleSetup){
                     .helper_count = config->marking == MARKING_INCREMENTAL ? 0 : helper_count,
                     .step_bytes = config->marking ? config->step : 0,
                     .colour = is_born_black ? BORN_BLACK : BORN_WHITE,
                     .sweeping = sweeps_lazily ? SWEEPING_LAZY : config->sweeping,
                     .prefaults = config->prefault && may_have_threads,
                 });
    return spaces;
}
