#include "collectors/parts/cycle.h"

#include "collectors/parts/compactor.h"
#include "collectors/parts/prefaulter.h"
#include "collectors/parts/tracer.h"

#define STRESS_STEP_BYTES (12 * KIB)
#define STEPS_PER_STEP_OF_ALLOCATION 4 // So unaided marking can run at four times the allocation.
#define LEAST_STRIDE_BYTES KIB
#define PREFAULTED_SCAVENGES 8
#define LEAST_BYTES_TO_PREFAULT (2 * MIB)
#define WORK_PER_COUNTED_BLOCK 256
#define RELEASED_BYTES_PER_WORK 4
#define WAIT_NS_PER_LATE_EIGHTH 25000

typedef enum Phase { IDLE, STARTING, MARKING, CLEARING, COUNTING, RELEASING } Phase;

struct Cycle {
    Spaces *spaces;
    Marker *marker;
    Trace *trace;
    Sweeper *sweeper;
    CycleSetup setup;
    size_t stride_bytes; // The allocation between two steps.

    Phase phase;
    bool is_hurried;        // The program is waiting for all of it.
    size_t allocated_bytes; // Since a step was last considered.
    size_t runway_bytes, used_at_start, grown_bytes, last_marked_bytes;
    size_t spare_bytes;
    size_t prefaulted_bytes;  // The most at once since the last cycle. Not worth releasing.
    uint64_t sweeping_cpu_ns; // Of the helper, after the last marking.
    Prefaulter *prefaulter;   // Made on first use.
};

void cycle_attach(Spaces *spaces, CycleSetup setup) {
    Cycle *cycle = spaces->cycle = checked_malloc(sizeof(Cycle));
    Marker *marker = marker_new(spaces, setup.helper_count);
    *cycle = (Cycle){spaces,
                     marker,
                     marker_trace(marker),
                     sweeper_new(spaces, setup.sweeping),
                     setup,
                     setup.step_bytes / STEPS_PER_STEP_OF_ALLOCATION};
    if (setup.step_bytes)
        spaces->copying.stride_bytes = align_up(cycle->stride_bytes, 8);
}

void cycle_free(Cycle *cycle) {
    marker_free(cycle->marker);
    sweeper_free(cycle->sweeper);
    if (cycle->prefaulter)
        prefaulter_free(cycle->prefaulter);
    free(cycle);
}

// Cells in the free lists have the colour that was current when the lists were made.
static void enter(Cycle *cycle, Phase phase) {
    Spaces *spaces = cycle->spaces;
    cycle->phase = phase;
    spaces->marker = phase == MARKING ? cycle->marker : NULL;
    spaces->remembered.never_logs_whole = phase == MARKING;
    if (!cycle->is_hurried &&
        (phase == CLEARING || (phase == MARKING && cycle->setup.colour == BORN_BLACK))) {
        mark_sweep_allocate_marked(&spaces->old);
        mark_sweep_allocate_marked(&spaces->pinned);
    }
    memset(spaces->vm->free_lists, 0, sizeof spaces->vm->free_lists);
    heap_set_marking(spaces->vm, phase == MARKING);
}

static void start_marking(Cycle *cycle) {
    cycle->sweeping_cpu_ns = sweeper_stop(cycle->sweeper);
    cycle->used_at_start = spaces_used_bytes(cycle->spaces);
    cycle->last_marked_bytes = marker_marked_bytes(cycle->marker);
    marker_reset(cycle->marker);
    if (cycle->spaces->compactor)
        compactor_choose_sources(cycle->spaces->compactor, cycle->marker);
    enter(cycle, MARKING);
    heap_visit_roots(cycle->spaces->vm, cycle->trace);
    heap_end_phase(cycle->spaces->vm, "roots");
}

static size_t growth(const Cycle *cycle) {
    return spaces_used_bytes(cycle->spaces) - cycle->used_at_start;
}

// Marking must end within the runway. It is expected to find a little more than the last one did
// and, once it has found more than that, everything that was in use at the start.
static bool is_behind(const Cycle *cycle) {
    size_t marked = marker_marked_bytes(cycle->marker);
    size_t expected = cycle->last_marked_bytes + cycle->last_marked_bytes / 4;
    if (marked >= expected || expected > cycle->used_at_start)
        expected = cycle->used_at_start;
    return (double)marked * (double)cycle->runway_bytes < (double)expected * (double)growth(cycle);
}

static size_t eighths_of_runway_used(const Cycle *cycle) {
    return 8 * growth(cycle) / MAX(cycle->runway_bytes, 1);
}

// Past the runway, the program is held back even if it cannot help, as with one long list. Or else
// it would reach the ceiling, and have to wait for all the rest at once.
static uint64_t wait_ns(const Cycle *cycle) {
    size_t eighths = MIN(MAX(eighths_of_runway_used(cycle), 7) - 7, 8);
    return eighths * WAIT_NS_PER_LATE_EIGHTH;
}

// A late cycle takes its steps more often, and never longer ones: twice as often for each eighth of
// the runway beyond the first half.
static void set_stride(Cycle *cycle) {
    size_t stride = cycle->setup.step_bytes / STEPS_PER_STEP_OF_ALLOCATION;
    if (cycle->phase == MARKING || cycle->phase == CLEARING)
        stride >>= MIN(MAX(eighths_of_runway_used(cycle), 4) - 4, 16);
    cycle->stride_bytes = cycle->spaces->copying.stride_bytes =
        align_up(MAX(stride, LEAST_STRIDE_BYTES), 8);
}

// Ephemerons are resolved only while no helper marks, so none reaches a key unnoticed.
static bool has_marked_everything(Cycle *cycle) {
    return (cycle->is_hurried || marker_is_idle(cycle->marker)) &&
           heap_resolve_ephemerons(cycle->spaces->vm, cycle->trace);
}

// The nursery, if there is one, is empty.
static void try_to_end_marking(Cycle *cycle) {
    Vm *vm = cycle->spaces->vm;
    heap_visit_roots(vm, cycle->trace);
    if (cycle->is_hurried)
        marker_complete(cycle->marker);
    else
        marker_assist(cycle->marker);
    if (!has_marked_everything(cycle))
        return;
    cycle->grown_bytes = growth(cycle);
    enter(cycle, CLEARING);
    heap_begin_clearing(vm, cycle->trace);
}

// Returns true if all that is left is the one pause that a compactor needs.
static bool mark_in_step(Cycle *cycle) {
    bool ends_in_scavenge = spaces_has_nursery(cycle->spaces) && !cycle->spaces->compactor;
    if (!cycle->setup.helper_count || cycle->trace->reports_reached_cells || is_behind(cycle))
        marker_assist(cycle->marker);
    else if (!ends_in_scavenge && marker_needs_assistance(cycle->marker))
        cycle->trace->drain(cycle->trace); // Or the barrier's trickle would never let it be idle.
    if (cycle->trace->work_left > 0 && wait_ns(cycle)) {
        marker_await(cycle->marker, wait_ns(cycle));
        marker_assist(cycle->marker);
    }
    if (!has_marked_everything(cycle))
        return false;
    if (ends_in_scavenge)
        heap_nursery_is_full(cycle->spaces->vm);
    else if (!cycle->spaces->compactor)
        try_to_end_marking(cycle);
    return cycle->spaces->compactor;
}

static void clear_weak_references(Cycle *cycle) {
    Spaces *spaces = cycle->spaces;
    if (!heap_continue_clearing(spaces->vm))
        return;
    heap_verify_trace(spaces->vm, cycle->trace);
    remembered_set_drop_unmarked(&spaces->remembered);
    enter(cycle, COUNTING);
    size_class_space_unmark_unused(&spaces->old.small);
    size_class_space_unmark_unused(&spaces->pinned.small);
    mark_sweep_begin_census(&spaces->old);
    mark_sweep_begin_census(&spaces->pinned);
}

// Returns true when the census is complete.
static bool take_census(Cycle *cycle) {
    if (cycle->setup.sweeping == SWEEPING_EAGER)
        cycle->trace->work_left = PTRDIFF_MAX;
    for (; cycle->trace->work_left > 0; cycle->trace->work_left -= WORK_PER_COUNTED_BLOCK)
        if (!mark_sweep_continue_census(&cycle->spaces->old) &&
            !mark_sweep_continue_census(&cycle->spaces->pinned))
            return true;
    return false;
}

// Does what follows marking, as far as the work allows. Returns true if that ends the cycle.
static bool sweep(Cycle *cycle, CollectionResult *result) {
    Vm *vm = cycle->spaces->vm;
    if (cycle->phase == CLEARING) {
        clear_weak_references(cycle);
        heap_end_phase(vm, "weak");
    }
    if (cycle->phase != COUNTING)
        return false;
    bool has_ended = take_census(cycle);
    heap_end_phase(vm, "sweep");
    if (!has_ended)
        return false;
    cycle->phase = IDLE;
    if (cycle->setup.step_bytes)
        set_stride(cycle);
    size_t used = spaces_used_bytes(cycle->spaces);
    size_t marked = marker_marked_bytes(cycle->marker) / BLOCK_BYTES * CHARGE_PER_BLOCK;
    result->live_bytes = cycle->is_hurried && !cycle->grown_bytes ? used : MIN(marked, used);
    result->floating_bytes = used - result->live_bytes;
    result->background_cpu_ns += marker_background_cpu_ns(cycle->marker) + cycle->sweeping_cpu_ns;
    if (cycle->spaces->compactor)
        result->moved_bytes += compactor_evacuate(cycle->spaces->compactor);
    sweeper_start(cycle->sweeper);
    heap_end_phase(vm, "sweep");
    return true;
}

static void finish(Cycle *cycle, CollectionResult *result) {
    cycle->is_hurried = true;
    cycle->trace->work_left = PTRDIFF_MAX;
    if (cycle->phase <= MARKING && spaces_has_nursery(cycle->spaces))
        trace_nursery(cycle->spaces, 0, result);
    if (cycle->phase == STARTING)
        start_marking(cycle);
    if (cycle->phase == MARKING) {
        try_to_end_marking(cycle);
        heap_end_phase(cycle->spaces->vm, "mark");
    }
    CHECK(sweep(cycle, result));
}

static void prefault_for_promotion(Cycle *cycle, size_t promoted_bytes) {
    Spaces *spaces = cycle->spaces;
    if (!cycle->setup.prefaults || spaces_used_bytes(spaces) < LEAST_BYTES_TO_PREFAULT)
        return;
    if (!cycle->prefaulter)
        cycle->prefaulter = prefaulter_new(&spaces->old.pool);
    prefault_free_blocks(cycle->prefaulter, &spaces->old.pool,
                         PREFAULTED_SCAVENGES * promoted_bytes);
    cycle->prefaulted_bytes = MAX(cycle->prefaulted_bytes, PREFAULTED_SCAVENGES * promoted_bytes);
}

static void scavenge(Cycle *cycle, CollectionResult *result) {
    Spaces *spaces = cycle->spaces;
    bool may_end = cycle->phase == MARKING && !spaces->compactor && marker_is_idle(cycle->marker);
    bool promotes_all = may_end || cycle->phase == STARTING;
    size_t bypassed_bytes = spaces->copying.is_bypassed ? spaces->copying.forgone_bytes : 0;
    // The program's stores must be visible to a helper before we see that it has not marked a cell.
    atomic_thread_fence(memory_order_seq_cst);
    trace_nursery(spaces, promotes_all ? 0 : heap_survivor_bytes(spaces->vm), result);
    if (cycle->phase == STARTING) {
        start_marking(cycle);
    } else if (may_end) {
        cycle->trace->work_left = (ptrdiff_t)cycle->setup.step_bytes / 2;
        try_to_end_marking(cycle);
        heap_end_phase(spaces->vm, "mark");
    }
    if (cycle->phase == MARKING)
        marker_hand_over(cycle->marker);
    prefault_for_promotion(cycle, result->promoted_bytes + bypassed_bytes);
}

void cycle_collect(void *state, CollectionKind kind, CollectionResult *result) {
    Cycle *cycle = ((Spaces *)state)->cycle;
    if (kind == COLLECTION_YOUNG) {
        scavenge(cycle, result);
    } else {
        cycle->phase = STARTING;
        finish(cycle, result);
    }
}

void cycle_begin(void *state, size_t runway_bytes) {
    Spaces *spaces = state;
    Cycle *cycle = spaces->cycle;
    cycle->phase = STARTING;
    cycle->is_hurried = false;
    cycle->runway_bytes = runway_bytes;
    if (spaces_has_nursery(spaces))
        heap_nursery_is_full(spaces->vm);
    else
        heap_request_step(spaces->vm);
}

bool cycle_step(void *state, StepKind kind, CollectionResult *result) {
    Spaces *spaces = state;
    Cycle *cycle = spaces->cycle;
    if (kind == STEP_FINISH) {
        finish(cycle, result);
        return true;
    }
    size_t work = kind == STEP_STRESS ? STRESS_STEP_BYTES : cycle->setup.step_bytes;
    cycle->trace->work_left = (ptrdiff_t)work;
    if (cycle->phase == RELEASING) {
        if (spaces_trim(spaces, cycle->spare_bytes,
                        MAX(work * RELEASED_BYTES_PER_WORK, BLOCK_BYTES)))
            cycle->phase = IDLE;
    } else if (cycle->phase == STARTING && !spaces_has_nursery(spaces)) {
        start_marking(cycle);
    } else if (cycle->phase == MARKING) {
        bool is_ready_to_finish = mark_in_step(cycle);
        heap_end_phase(spaces->vm, "mark");
        if (is_ready_to_finish) {
            finish(cycle, result);
            cycle->is_hurried = false; // Memory can go back in later steps.
            return true;
        }
    }
    if (cycle->phase == MARKING)
        marker_hand_over(cycle->marker);
    return sweep(cycle, result);
}

static bool has_work_for_step(Cycle *cycle) {
    if (cycle->phase != MARKING)
        return cycle->phase != IDLE;
    return !cycle->setup.helper_count || marker_needs_assistance(cycle->marker) || wait_ns(cycle) ||
           (is_behind(cycle) && marker_take_work(cycle->marker)) || marker_is_idle(cycle->marker);
}

void cycle_note_allocation(Cycle *cycle, size_t bytes) {
    cycle->allocated_bytes += bytes;
    if (cycle->phase == IDLE || cycle->allocated_bytes < cycle->stride_bytes)
        return;
    cycle->allocated_bytes = 0;
    set_stride(cycle);
    if (has_work_for_step(cycle))
        heap_request_step(cycle->spaces->vm);
}

void cycle_release_memory(Cycle *cycle, size_t spare_bytes) {
    cycle->spare_bytes = spare_bytes + cycle->prefaulted_bytes;
    cycle->prefaulted_bytes = 0;
    if (cycle->is_hurried)
        spaces_trim(cycle->spaces, spare_bytes, SIZE_MAX);
    else
        cycle->phase = RELEASING;
}

void cycle_shade_cell(void *state, Cell *cell) {
    cycle_shade_values(state, &(Value){(uintptr_t)cell}, 1);
}
