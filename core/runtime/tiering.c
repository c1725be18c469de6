// Carries out the tiering policy's decisions.
//
// The countdown in a Bytecode is one slice of the policy's budget. Slices let the mechanism do work
// of its own between the policy's decisions: moving a loop into code that already exists, and
// replacing baseline code that was dropped because its feedback grew stale. To a policy, a function
// that has once reached the baseline tier stays there.
#include "core/runtime/tiering.h"

#include "core/base/file.h"
#include "core/feedback/feedback.h"
#include "core/object/string.h"
#include "core/runtime/compile.h"
#include "core/runtime/compile_queue.h"
#include "core/runtime/decision_log.h"
#include "core/runtime/flags.h"
#include "core/runtime/flushing.h"
#include "core/runtime/tiering_recorder.h"
#include "core/runtime/tiering_rules.h"
#include "core/runtime/tiering_ticker.h"
#include "core/telemetry/counters.h"
#include "core/telemetry/events.h"
#include "core/telemetry/profiles.h"
#include "dyno/collector.h"

#include <errno.h>
#include <sched.h>
#include <stdarg.h>
#include <stdio.h>

enum {
    // Slices, in entries' worth of weight. A frame in a lower tier notices better code this soon.
    LONGEST_SLICE = 256,
    SLICE_BEFORE_REPLACING = 2, // Doubles each time.
    MAX_REPLACING_DOUBLINGS = 12,
    // In bytes of loop. While some loop has code of its own, frames look for it this often.
    SLICE_BYTES_WITH_OSR_CODE = 256,
    // The clock of --predictable: a step is an entry, or a trip around a loop of this size.
    PREDICTABLE_NS_PER_STEP = 20,
    PREDICTABLE_LOOP_BYTES = 128,
    PREDICTABLE_COMPILE_NS_PER_BYTE = 500,
};

typedef struct Tiering {
    const Tier *tiers[TIER_COUNT];
    const Tier *lowest;
    TierLevel started_tiers; // The process may end while they start.
    RunningPolicy policy;
    Ticker *ticker; // If the policy wants samples, and the run is not predictable.
    uint64_t start_ns;
    uint64_t work_ns, next_sample_ns; // On the clock of --predictable.
    CompileQueue *queue;              // Made on first use.
    DecisionWriter *decisions;        // With --record-decisions.
    RunRecorder *recorder;            // With --record-run.
    uint32_t function_count, last_compile_id;
    uint32_t slice_jitter;
} Tiering;

// The content of bytecode->tiering_state.
typedef struct FunctionTiering {
    FunctionFacts facts;
    const void *lowest_entry;
    uint32_t number; // In the order of starting.
    int32_t slice;   // What bytecode->budget was when facts.budget was last right.
    uint8_t cap;
    bool has_new_feedback; // Since facts.sites_run was counted.
    bool is_sampled;       // The policy hears of it at the next entry or back edge.
    uint8_t orders;        // The TieringOrders that stand.
    uint8_t baseline_discards;
    uint16_t optimizations; // Stops at its largest value.
    bool has_reached_baseline;
    _Alignas(8) char policy_state[];
} FunctionTiering;

static FunctionTiering *state_of(const Bytecode *bytecode) {
    return (FunctionTiering *)((ByteArray *)widen(bytecode->tiering_state))->bytes;
}

static bool complain_of_file(const char *path) {
    fprintf(stderr, "dyno: cannot write %s: %s\n", path, strerror(errno));
    return false;
}

static bool start_recording(Vm *vm) {
    Tiering *tiering = vm->tiering;
    const char *decisions = vm->flags->record_decisions, *run = vm->flags->record_run;
    tiering->decisions = decisions ? decision_writer_open(decisions) : NULL;
    if (decisions && !tiering->decisions)
        return complain_of_file(decisions);
    bool compiles = tiering->tiers[TIER_BASELINE] || tiering->tiers[TIER_OPTIMIZING];
    tiering->recorder = run ? run_recorder_new(vm, run, !compiles) : NULL;
    return !run || tiering->recorder || complain_of_file(run);
}

bool tiering_finish_recording(Vm *vm) {
    Tiering *tiering = vm->tiering;
    if (!tiering)
        return true;
    bool is_written =
        decision_writer_close(tiering->decisions) || complain_of_file(vm->flags->record_decisions);
    if (tiering->recorder && !run_recorder_finish(tiering->recorder))
        is_written = complain_of_file(vm->flags->record_run);
    tiering->decisions = NULL;
    tiering->recorder = NULL;
    return is_written;
}

bool tiering_review(Vm *vm) {
    const char *failure = vm->tiering ? policy_review(&vm->tiering->policy) : NULL;
    if (failure)
        fprintf(stderr, "dyno: tiering policy %s: %s\n", vm->tiering->policy.rules->plugin.name,
                failure);
    return !failure;
}

void tiering_initialize(Vm *vm) {
    Tiering *tiering = vm->tiering = checked_calloc(1, sizeof *tiering);
    tiering->policy = policy_start(&vm->flags->tiering_policy);
    tiering->start_ns = monotonic_ns();
    tiering->next_sample_ns = tiering->policy.sample_interval_ns;
    if (tiering->policy.sample_interval_ns && !vm->flags->predictable)
        tiering->ticker = ticker_new(vm, tiering->policy.sample_interval_ns);
    for (TierLevel level = 0; level < TIER_COUNT; level++) {
        tiering->tiers[level] = (const Tier *)vm->flags->tiers[level].plugin;
        tiering->policy.has_tier[level] = tiering->tiers[level];
    }
    tiering->lowest = tiering->tiers[TIER_INTERPRETER] ?: tiering->tiers[TIER_BASELINE];
    CHECK(tiering->lowest);
    if (!start_recording(vm))
        telemetry_exit(vm, EXIT_BAD_USAGE);
    for (TierLevel level = 0; level < TIER_COUNT; level++) {
        if (tiering->tiers[level] && tiering->tiers[level]->start)
            tiering->tiers[level]->start(vm, vm->flags->tiers[level].config);
        tiering->started_tiers++;
    }
}

void tiering_destroy(Vm *vm) {
    Tiering *tiering = vm->tiering;
    if (tiering->ticker)
        ticker_destroy(tiering->ticker);
    if (tiering->queue)
        compile_queue_destroy(tiering->queue);
    for (TierLevel level = tiering->started_tiers; level-- > 0;) {
        if (tiering->tiers[level] && tiering->tiers[level]->stop)
            tiering->tiers[level]->stop(vm, vm->flags->tiers[level].config);
    }
    policy_stop(&tiering->policy);
    free(tiering);
    vm->tiering = NULL;
}

const Tier *tiering_tier(const Vm *vm, TierLevel level) {
    return vm->tiering->tiers[level];
}

bool tiering_allows_flushing(const Vm *vm) {
    return !vm->flags->record_decisions && !vm->flags->record_run &&
           !vm->tiering->policy.rules->starts_functions_once;
}

int32_t tiering_loop_weight(const Vm *vm, uint32_t loop_bytes) {
    int32_t weight = policy_loop_weight(&vm->tiering->policy, loop_bytes);
    decision_write_weight(vm->tiering->decisions, loop_bytes, weight);
    return weight;
}

// Traces.

char *tiering_describe_function(Vm *vm, const Bytecode *bytecode) {
    FunctionInfo *info = bytecode_info(bytecode);
    Script *script = widen(info->script);
    char *name = string_to_utf8(vm, function_info_debug_name(info) ?: vm->empty_string, NULL);
    char *file = string_to_utf8(vm, script->name ?: vm->empty_string, NULL);
    SourceLocation location = script_locate(vm, script, info->source_start);
    char *text;
    CHECK(asprintf(&text, "%s (%s:%u:%u)", *name ? name : "<anonymous>", file, location.line,
                   location.column) >= 0);
    free(name);
    free(file);
    return text;
}

// Prints "[what name (file:line:column), details]".
PRINTF_LIKE(4)
static void trace(Vm *vm, const char *what, const Bytecode *bytecode, const char *details, ...) {
    char *function = tiering_describe_function(vm, bytecode);
    printf("[%s %s, ", what, function);
    free(function);
    va_list arguments;
    va_start(arguments, details);
    vprintf(details, arguments);
    va_end(arguments);
    puts("]");
}

static SourceLocation locate(Vm *vm, const Bytecode *bytecode, uint32_t offset) {
    return script_locate(vm, widen(bytecode_info(bytecode)->script),
                         bytecode_source_position(bytecode, offset));
}

// Budgets.

static void advance_predictable_clock(Vm *vm, int64_t calls, int64_t back_edges) {
    vm->tiering->work_ns +=
        PREDICTABLE_NS_PER_STEP * calls +
        PREDICTABLE_NS_PER_STEP * back_edges / tiering_loop_weight(vm, PREDICTABLE_LOOP_BYTES);
}

// Back edges need no counter: they spent whatever the entries did not.
static void settle_budget(Vm *vm, Bytecode *bytecode) {
    FunctionTiering *state = state_of(bytecode);
    int64_t spent = (int64_t)state->slice - bytecode->budget;
    int64_t calls = (uint32_t)(bytecode->entry_count - state->facts.calls);
    int64_t back_edges = MAX(spent - calls * bytecode->entry_weight, 0);
    facts_spend(&state->facts, calls, back_edges, spent);
    state->slice = bytecode->budget;
    if (vm->flags->predictable)
        advance_predictable_clock(vm, calls, back_edges);
}

static bool lacks_baseline_code(const Bytecode *bytecode) {
    return state_of(bytecode)->has_reached_baseline && !bytecode->baseline_code;
}

// How much may be spent before the mechanism wants to look at the function again.
static int64_t longest_slice(Vm *vm, const Bytecode *bytecode) {
    Tiering *tiering = vm->tiering;
    int64_t entry = bytecode->entry_weight;
    if (tiering_has_order(bytecode, ORDER_OPTIMIZE_NEXT_LOOP))
        return 0;
    if (lacks_baseline_code(bytecode))
        return entry * SLICE_BEFORE_REPLACING << state_of(bytecode)->baseline_discards;
    // With no tier above it, baseline code spends nothing: whoever does is running slower code.
    if (bytecode->baseline_code && !tiering->tiers[TIER_OPTIMIZING])
        return 0;
    if (bytecode->osr_code) {
        // Equal slices could end in the same loop every time.
        tiering->slice_jitter = (tiering->slice_jitter + 101) % SLICE_BYTES_WITH_OSR_CODE;
        return tiering_loop_weight(vm, SLICE_BYTES_WITH_OSR_CODE + tiering->slice_jitter);
    }
    // With no timer, samples are taken at the ends of slices.
    if (tiering->policy.sample_interval_ns && !tiering->ticker)
        return entry * LONGEST_SLICE;
    return bytecode->baseline_code ? MAX(entry * LONGEST_SLICE, UINT16_MAX) : INT32_MAX;
}

// The countdown ends below zero, and so one short of what is to be spent.
static void start_slice(Vm *vm, Bytecode *bytecode, int64_t longest) {
    settle_budget(vm, bytecode);
    FunctionTiering *state = state_of(bytecode);
    if (vm->tiering->recorder)
        longest = MIN(longest, run_recorder_longest_slice(vm->tiering->recorder, bytecode));
    int64_t slice = MIN(MIN(state->facts.budget, longest), INT32_MAX);
    state->slice = bytecode->budget = (int32_t)MAX(slice - 1, 0);
}

// Code.

Code *code_new(Vm *vm, const CompileJob *job) {
    Code *code = heap_allocate_pinned(vm, CELL_CODE, NULL, sizeof(Code));
    code->bytecode = narrow(job->bytecode);
    code->id = job->id;
    code->osr_offset = job->osr_offset;
    code->tier = job->tier;
    heap_finalize_later(vm, code);
    return code;
}

void code_set_metadata(Vm *vm, Code *code, void *metadata, size_t bytes) {
    code->metadata = metadata;
    code->metadata_bytes = bytes;
    heap_charge_external(vm, (ptrdiff_t)bytes);
}

void code_finalize(Vm *vm, Cell *cell) {
    Code *code = (Code *)cell;
    heap_charge_external(vm, -(ptrdiff_t)code->metadata_bytes);
    profiles_remove_code(vm, code);
    code->tier->free_code(vm, code);
}

void tiering_update_entry(Bytecode *bytecode) {
    const Code *best = widen(bytecode->optimized_code ?: bytecode->baseline_code);
    bytecode_info(bytecode)->entry = best ? best->entry : state_of(bytecode)->lowest_entry;
    if (bytecode_info(bytecode)->idle_age || tiering_has_order(bytecode, ORDER_OPTIMIZE_NEXT_CALL))
        bytecode_info(bytecode)->entry = stub_compile_entry;
}

static Code *find_osr_code(const Bytecode *bytecode, uint32_t loop_header) {
    Code *code = widen(bytecode->osr_code);
    while (code && code->osr_offset != loop_header)
        code = widen(code->next_osr);
    return code;
}

uint32_t tiering_count_optimizations(const Bytecode *bytecode) {
    return state_of(bytecode)->optimizations;
}

static void link_code(Vm *vm, Bytecode *bytecode, Code *code) {
    FunctionTiering *state = state_of(bytecode);
    state->optimizations +=
        code->tier->level == TIER_OPTIMIZING && state->optimizations < UINT16_MAX;
    if (code->osr_offset != NO_OSR) {
        STORE_NARROW(vm, code, next_osr, widen(bytecode->osr_code));
        STORE_NARROW(vm, bytecode, osr_code, code);
    } else if (code->tier->level == TIER_BASELINE) {
        STORE_NARROW(vm, bytecode, baseline_code, code);
    } else {
        STORE_NARROW(vm, bytecode, optimized_code, code);
    }
    tiering_update_entry(bytecode);
}

static void unlink_code(Vm *vm, Bytecode *bytecode, Code *code) {
    if (bytecode->baseline_code == narrow(code))
        STORE_NARROW(vm, bytecode, baseline_code, NULL);
    if (bytecode->optimized_code == narrow(code))
        STORE_NARROW(vm, bytecode, optimized_code, NULL);
    if (bytecode->osr_code == narrow(code))
        STORE_NARROW(vm, bytecode, osr_code, widen(code->next_osr));
    for (Code *before = widen(bytecode->osr_code); before; before = widen(before->next_osr)) {
        if (before->next_osr == narrow(code))
            STORE_NARROW(vm, before, next_osr, widen(code->next_osr));
    }
    tiering_update_entry(bytecode);
}

// Compiling.

static void note_decision(const Vm *vm, const FunctionTiering *state, DecisionKind kind) {
    decision_write(vm->tiering->decisions, kind, state->number, &state->facts);
}

// The job is NULL if the tier refuses the function.
static Compilation prepare(Vm *vm, CompileJob request, const char *reason) {
    COUNT_AS(vm, ACTIVITY_COMPILATION, request.tier->plugin.name);
    request.id = ++vm->tiering->last_compile_id;
    uint64_t start_ns = monotonic_ns();
    Frame *frame = request.osr_offset == NO_OSR ? NULL : vm->top_frame;
    CompileJob *job = request.tier->prepare(vm, &request, frame);
    return (Compilation){job, reason, .queued_ns = start_ns,
                         .duration_ns = monotonic_ns() - start_ns};
}

// Records the compilation and frees its job. Returns NULL if the code could not be installed.
static Code *install(Vm *vm, const Compilation *compilation) {
    CompileJob *job = compilation->job;
    Bytecode *bytecode = job->bytecode;
    COUNT_AS(vm, ACTIVITY_COMPILATION, job->tier->plugin.name);
    uint64_t start_ns = monotonic_ns();
    Code *code = job->tier->install(vm, job);
    uint64_t end_ns = monotonic_ns();
    if (code)
        profiles_add_code(vm, code, NULL);
    if (code && vm->tiering->recorder)
        run_recorder_compiled(vm->tiering->recorder, code,
                              compilation->duration_ns + end_ns - start_ns,
                              compilation->detached_ns);
    CompileEvent event = {
        .id = job->id,
        .function = bytecode_info(bytecode),
        .tier = job->tier->plugin.name,
        .reason = compilation->reason,
        .is_osr = job->osr_offset != NO_OSR,
        .queued_ns = compilation->queued_ns,
        .start_ns = compilation->start_ns,
        .duration_ns = compilation->duration_ns + (end_ns - start_ns),
        .installed_ns = code ? end_ns : 0,
        .bytecode_bytes = bytecode_instructions(bytecode)->length,
        .code_bytes = code ? code->size : 0,
    };
    telemetry_compile(vm, &event);
    if (vm->flags->trace_opt || (vm->flags->trace_osr && event.is_osr))
        trace(vm, code ? "compiled" : "abandoned compiling", bytecode,
              "%s%s code %u, reason: %s, %zu bytes from %zu in %.3f ms", event.tier,
              event.is_osr ? " OSR" : "", event.id, event.reason, event.code_bytes,
              event.bytecode_bytes, (double)event.duration_ns / 1e6);
    state_of(bytecode)->facts.compile_ns =
        vm->flags->predictable ? PREDICTABLE_COMPILE_NS_PER_BYTE * event.bytecode_bytes
                               : event.duration_ns;
    job->tier->free_job(vm, job);
    return code;
}

static Code *compile_now(Vm *vm, CompileJob request, const char *reason) {
    Compilation compilation = prepare(vm, request, reason);
    if (!compilation.job)
        return NULL;
    compilation_run(vm, &compilation);
    return install(vm, &compilation);
}

static void compile_baseline(Vm *vm, Bytecode *bytecode, const char *reason) {
    FunctionTiering *state = state_of(bytecode);
    Code *code =
        compile_now(vm, (CompileJob){tiering_tier(vm, TIER_BASELINE), bytecode, NO_OSR}, reason);
    state->has_reached_baseline = code != NULL;
    if (code)
        link_code(vm, bytecode, code);
    else
        state->cap = TIER_INTERPRETER;
}

static void consult(Vm *vm, Bytecode *bytecode, TieringEventKind kind, uint32_t loop_header,
                    Code *code);

static void finish_optimizing(Vm *vm, const Compilation *compilation) {
    Bytecode *bytecode = compilation->job->bytecode;
    FunctionTiering *state = state_of(bytecode);
    state->facts.is_compiling = false;
    Code *code = install(vm, compilation);
    if (code)
        link_code(vm, bytecode, code);
    else
        state->facts.discards++;
    consult(vm, bytecode, TIERING_COMPILED, NO_OSR, NULL);
}

static void optimize(Vm *vm, Bytecode *bytecode, uint32_t loop_header,
                     const TieringActions *actions) {
    Tiering *tiering = vm->tiering;
    FunctionTiering *state = state_of(bytecode);
    if (loop_header == NO_OSR ? bytecode->optimized_code : !!find_osr_code(bytecode, loop_header))
        return;
    note_decision(vm, state, loop_header == NO_OSR ? DECIDED_OPTIMIZE : DECIDED_LOOP);
    CompileJob request = {tiering->tiers[TIER_OPTIMIZING], bytecode, loop_header};
    Compilation compilation = prepare(vm, request, actions->reason);
    if (!compilation.job) {
        state->cap = TIER_BASELINE;
    } else if (actions->in_background && !vm->flags->predictable) {
        if (!tiering->queue)
            tiering->queue = compile_queue_new(vm);
        state->facts.is_compiling = true;
        compile_queue_add(tiering->queue, compilation);
    } else {
        compilation_run(vm, &compilation);
        finish_optimizing(vm, &compilation);
    }
}

void tiering_install_finished_jobs(Vm *vm) {
    CompileQueue *queue = vm->tiering->queue;
    for (Compilation compilation; queue && compile_queue_take(queue, &compilation);)
        finish_optimizing(vm, &compilation);
}

// The policy.

static void update_sites_run(const Bytecode *bytecode) {
    FunctionTiering *state = state_of(bytecode);
    if (!state->has_new_feedback)
        return;
    state->has_new_feedback = false;
    FeedbackVector *vector = bytecode_feedback(bytecode);
    uint32_t count = 0;
    for (uint32_t i = 0; i < vector->counts.properties; i++)
        count += vector->properties[i].flags || vector->properties[i].case_count;
    for (uint32_t i = 0; i < vector->counts.calls; i++)
        count += feedback_call_site(vector, i)->target != 0;
    state->facts.sites_run = count;
}

static void update_facts(Vm *vm, Bytecode *bytecode, TieringEventKind kind) {
    FunctionTiering *state = state_of(bytecode);
    FunctionFacts *facts = &state->facts;
    settle_budget(vm, bytecode);
    if (kind == TIERING_SPENT_AT_ENTRY || kind == TIERING_SPENT_IN_LOOP || kind == TIERING_SAMPLED)
        update_sites_run(bytecode);
    facts->has_loop_code = bytecode->osr_code;
    facts->tier = bytecode->optimized_code      ? TIER_OPTIMIZING
                  : state->has_reached_baseline ? TIER_BASELINE
                                                : TIER_INTERPRETER;
}

static _Noreturn void fail_for_policy(Vm *vm, const Bytecode *bytecode, const char *failure) {
    fflush(stdout);
    fprintf(stderr, "dyno: tiering policy %s: %s %s\n", vm->tiering->policy.rules->plugin.name,
            tiering_describe_function(vm, bytecode), failure);
    telemetry_exit(vm, EXIT_BAD_USAGE);
}

// Tells the policy of an event and does as it says. `code` is the one that a frame left, if any.
static void consult(Vm *vm, Bytecode *bytecode, TieringEventKind kind, uint32_t loop_header,
                    Code *code) {
    Tiering *tiering = vm->tiering;
    FunctionTiering *state = state_of(bytecode);
    update_facts(vm, bytecode, kind);
    TieringEvent event = {
        .kind = kind,
        .is_in_loop = loop_header != NO_OSR,
        .queue_length = tiering->queue ? compile_queue_length(tiering->queue) : 0,
        .now_ns = vm->flags->predictable ? tiering->work_ns : monotonic_ns() - tiering->start_ns,
        .function_state = state->policy_state,
    };
    TieringActions actions = policy_decide(&tiering->policy, event, &state->facts, &state->cap);
    if (actions.failure)
        fail_for_policy(vm, bytecode, actions.failure);
    if (actions.entry_weight)
        bytecode->entry_weight = actions.entry_weight;
    if (kind == TIERING_STARTED)
        decision_write_start(tiering->decisions, &state->facts, bytecode->entry_weight);
    else if (kind == TIERING_DEOPTIMIZED)
        note_decision(vm, state, actions.discard ? DECIDED_DISCARD : DECIDED_KEEP);
    else if (kind == TIERING_DISCARDED)
        note_decision(vm, state, DECIDED_NOTHING_BUT_LOST_CODE);
    // Feedback changes often, and must not put off the mechanism's own work.
    start_slice(vm, bytecode,
                kind == TIERING_FEEDBACK_CHANGED ? (int64_t)bytecode->budget + 1
                                                 : longest_slice(vm, bytecode));

    if (actions.discard && code)
        tiering_invalidate(vm, code, "deoptimized");
    if (state->facts.is_compiling)
        return;
    if (actions.compile == TIER_OPTIMIZING) {
        optimize(vm, bytecode, actions.for_loop ? loop_header : NO_OSR, &actions);
    } else if (actions.compile == TIER_BASELINE && !state->has_reached_baseline) {
        note_decision(vm, state, DECIDED_BASELINE);
        compile_baseline(vm, bytecode, actions.reason);
        consult(vm, bytecode, TIERING_COMPILED, NO_OSR, NULL);
    }
}

// Orders.

bool tiering_has_order(const Bytecode *bytecode, TieringOrder order) {
    return state_of(bytecode)->orders & order;
}

bool tiering_is_compiling(const Bytecode *bytecode) {
    return state_of(bytecode)->facts.is_compiling;
}

uint32_t tiering_deoptimization_count(const Bytecode *bytecode) {
    return state_of(bytecode)->facts.deopts;
}

// What the policy has asked for must not be installed over what an order brings about.
static void await_background_job(Vm *vm, const Bytecode *bytecode) {
    for (; tiering_is_compiling(bytecode); sched_yield())
        tiering_install_finished_jobs(vm);
}

static void optimize_by_order(Vm *vm, Bytecode *bytecode, uint32_t loop_header) {
    bool is_for_call = loop_header == NO_OSR;
    state_of(bytecode)->orders &=
        ~(is_for_call ? ORDER_OPTIMIZE_NEXT_CALL : ORDER_OPTIMIZE_NEXT_LOOP);
    tiering_update_entry(bytecode);
    await_background_job(vm, bytecode);
    if (!tiering_has_order(bytecode, ORDER_NEVER_OPTIMIZE))
        optimize(vm, bytecode, loop_header,
                 &(TieringActions){.reason = is_for_call ? "%OptimizeFunctionOnNextCall"
                                                         : "%OptimizeOsr"});
}

void tiering_optimize_as_ordered(Vm *vm, Bytecode *bytecode) {
    optimize_by_order(vm, bytecode, NO_OSR);
}

void tiering_order(Vm *vm, Bytecode *bytecode, TieringOrder order) {
    FunctionTiering *state = state_of(bytecode);
    function_keep_bytecode(vm, bytecode_info(bytecode));
    if (order == ORDER_COMPILE_BASELINE) {
        if (tiering_tier(vm, TIER_BASELINE) && !bytecode->baseline_code)
            compile_baseline(vm, bytecode, "%CompileBaseline");
    } else if (order == ORDER_DEOPTIMIZE) {
        await_background_job(vm, bytecode);
        for (Code *code; (code = widen(bytecode->optimized_code ?: bytecode->osr_code));)
            tiering_invalidate(vm, code, "%DeoptimizeFunction");
    } else if (order <= ORDER_NEVER_OPTIMIZE) {
        state->orders |= order;
        state->cap = MIN(state->cap, TIER_BASELINE);
        await_background_job(vm, bytecode);
    } else if (tiering_tier(vm, TIER_OPTIMIZING) && !(state->orders & ORDER_NEVER_OPTIMIZE) &&
               (order == ORDER_OPTIMIZE_NEXT_LOOP || !bytecode->optimized_code)) {
        state->orders |= order;
        tiering_update_entry(bytecode);
    }
    start_slice(vm, bytecode, longest_slice(vm, bytecode));
}

// Events.

static const void *ready_lowest_tier(Vm *vm, Bytecode *bytecode) {
    const Tier *tier = vm->tiering->lowest;
    if (tier->interpret)
        return tier->interpret(vm, bytecode);
    Code *code =
        compile_now(vm, (CompileJob){tier, bytecode, NO_OSR, .is_general = true}, "first call");
    if (!code)
        heap_out_of_memory(vm, "no room for machine code");
    STORE_NARROW(vm, bytecode, interpreter_copy, code);
    return code->entry;
}

// Nothing in it depends on a path or an address.
static uint64_t function_key(const Bytecode *bytecode) {
    const FunctionInfo *info = bytecode_info(bytecode);
    const Script *script = widen(info->script);
    uint32_t parts[] = {info->source_start, info->source_end, script->source->length,
                        bytecode_instructions(bytecode)->length};
    return contents_hash((const char *)parts, sizeof parts);
}

// It takes a pass over the text, so only runs that record or replay have it.
static uint32_t file_hash_of(Vm *vm, const Bytecode *bytecode) {
    const Script *script = widen(bytecode_info(bytecode)->script);
    return script->parent || tiering_allows_flushing(vm) ? 0 : string_hash(vm, script->source);
}

void tiering_start_function(Vm *vm, Bytecode *bytecode, uint32_t loop_depth) {
    size_t bytes = sizeof(FunctionTiering) + vm->tiering->policy.rules->function_state_size;
    STORE_NARROW(vm, bytecode, tiering_state, byte_array_new_pinned(vm, NULL, bytes));
    FunctionTiering *state = state_of(bytecode);
    const SiteCounts *sites = &bytecode_feedback(bytecode)->counts;
    state->facts = (FunctionFacts){.key = function_key(bytecode),
                                   .file_hash = file_hash_of(vm, bytecode),
                                   .bytecode_bytes = bytecode_instructions(bytecode)->length,
                                   .loop_depth = loop_depth,
                                   .sites = sites->properties + sites->calls};
    state->number = vm->tiering->function_count++;
    if (vm->tiering->recorder)
        run_recorder_start_function(vm->tiering->recorder, bytecode, &state->facts);
    state->cap = TIER_OPTIMIZING;
    bytecode->entry_weight = 1;
    profiles_add_function(vm, bytecode);
    state->lowest_entry = ready_lowest_tier(vm, bytecode);
    tiering_update_entry(bytecode);
    consult(vm, bytecode, TIERING_STARTED, NO_OSR, NULL);
}

static const void *enter_loop(Vm *vm, Bytecode *bytecode, uint32_t loop_header,
                              bool is_in_lowest_tier) {
    Code *code = find_osr_code(bytecode, loop_header);
    if (!code && is_in_lowest_tier)
        code = widen(bytecode->baseline_code);
    if (!code)
        return NULL;
    if (vm->flags->trace_osr)
        trace(vm, "entering a loop of", bytecode, "%s code %u, bytecode offset %u, line %u",
              code->tier->plugin.name, code->id, loop_header,
              locate(vm, bytecode, loop_header).line);
    if (code->osr_offset == NO_OSR)
        return code->tier->resume(vm, vm->top_frame, bytecode, loop_header);
    return code->entry;
}

void tiering_take_sample(Vm *vm) {
    Cell *running = vm->top_frame ? frame_code(vm->top_frame) : NULL;
    const Code *code = running && running->kind == CELL_CODE ? (Code *)running : NULL;
    if (!running || (code && code->tier->level == TIER_OPTIMIZING))
        return;
    Bytecode *bytecode = code ? widen(code->bytecode) : (Bytecode *)running;
    settle_budget(vm, bytecode);
    state_of(bytecode)->is_sampled = true;
    state_of(bytecode)->slice = bytecode->budget = -1;
}

static bool has_sample(Vm *vm, FunctionTiering *state) {
    Tiering *tiering = vm->tiering;
    if (tiering->next_sample_ns && tiering->work_ns >= tiering->next_sample_ns) {
        tiering->next_sample_ns += tiering->policy.sample_interval_ns;
        return true;
    }
    bool is_sampled = state->is_sampled;
    state->is_sampled = false;
    return is_sampled;
}

const void *tiering_budget_spent(Vm *vm, Bytecode *bytecode, uint32_t loop_header) {
    Cell *running = frame_code(vm->top_frame);
    bool is_in_lowest_tier =
        running == &bytecode->cell || running == widen(bytecode->interpreter_copy);
    settle_budget(vm, bytecode);
    if (vm->tiering->recorder) {
        update_sites_run(bytecode);
        run_recorder_end_slice(vm->tiering->recorder, bytecode, &state_of(bytecode)->facts,
                               loop_header);
    }
    if (loop_header != NO_OSR && tiering_has_order(bytecode, ORDER_OPTIMIZE_NEXT_LOOP))
        optimize_by_order(vm, bytecode, loop_header);
    if (lacks_baseline_code(bytecode) && !find_osr_code(bytecode, loop_header))
        compile_baseline(vm, bytecode, "feedback changed");
    if (state_of(bytecode)->facts.budget <= 0)
        consult(vm, bytecode,
                loop_header == NO_OSR ? TIERING_SPENT_AT_ENTRY : TIERING_SPENT_IN_LOOP, loop_header,
                NULL);
    if (has_sample(vm, state_of(bytecode)))
        consult(vm, bytecode, TIERING_SAMPLED, loop_header, NULL);
    start_slice(vm, bytecode, longest_slice(vm, bytecode));
    return loop_header == NO_OSR ? NULL : enter_loop(vm, bytecode, loop_header, is_in_lowest_tier);
}

void tiering_inlined(Vm *vm, const Bytecode *caller, const Bytecode *callee) {
    if (vm->tiering->recorder)
        run_recorder_inlined(vm->tiering->recorder, caller, callee);
}

void tiering_feedback_changed(Vm *vm, Bytecode *bytecode) {
    state_of(bytecode)->has_new_feedback = true;
    if (vm->tiering->recorder) {
        settle_budget(vm, bytecode);
        run_recorder_feedback_changed(vm->tiering->recorder, bytecode, &state_of(bytecode)->facts);
    }
    if (tiering_tier(vm, TIER_OPTIMIZING))
        consult(vm, bytecode, TIERING_FEEDBACK_CHANGED, NO_OSR, NULL);
}

void tiering_invalidate(Vm *vm, Code *code, const char *reason) {
    if (code->is_invalid)
        return;
    code->is_invalid = true;
    Bytecode *bytecode = widen(code->bytecode);
    FunctionInfo *info = bytecode_info(bytecode);
    unlink_code(vm, bytecode, code);
    for (FrameCursor cursor = frame_cursor(vm); cursor.frame; cursor = frame_cursor_next(cursor)) {
        if (frame_code(cursor.frame) == &code->cell)
            code->tier->deoptimize_lazily(vm, cursor);
    }
    telemetry_deopt(vm, &(DeoptEvent){true, code->id, info, info->source_start, reason});
    if (vm->flags->trace_deopt)
        trace(vm, "discarding", bytecode, "%s code %u, reason: %s", code->tier->plugin.name,
              code->id, reason);
    FunctionTiering *state = state_of(bytecode);
    if (code->tier->level == TIER_BASELINE) {
        start_slice(vm, bytecode, longest_slice(vm, bytecode));
        state->baseline_discards = MIN(state->baseline_discards + 1, MAX_REPLACING_DOUBLINGS);
        return;
    }
    state->facts.discards++;
    consult(vm, bytecode, TIERING_DISCARDED, NO_OSR, NULL);
}

void tiering_deoptimized(Vm *vm, Code *code, Bytecode *function, uint32_t offset,
                         const char *reason, bool is_lazy) {
    telemetry_deopt(vm, &(DeoptEvent){false, code->id, bytecode_info(function),
                                      bytecode_source_position(function, offset), reason});
    if (vm->flags->trace_deopt) {
        SourceLocation location = locate(vm, function, offset);
        trace(vm, "deoptimizing", function, "%s, code %u, bytecode offset %u at %u:%u, reason: %s",
              is_lazy ? "lazy" : "eager", code->id, offset, location.line, location.column, reason);
    }
    if (is_lazy)
        return;
    Bytecode *bytecode = widen(code->bytecode);
    state_of(bytecode)->facts.deopts++;
    if (!code->is_invalid)
        consult(vm, bytecode, TIERING_DEOPTIMIZED, NO_OSR, code);
}

const void *tiering_resume_in_lowest(Vm *vm, Frame *frame, Bytecode *bytecode, uint32_t offset) {
    // The next back edge goes back to baseline code.
    if (bytecode->baseline_code)
        start_slice(vm, bytecode, 0);
    const Tier *tier = vm->tiering->lowest;
    return (tier->resume_general ?: tier->resume)(vm, frame, bytecode, offset);
}

const void *tiering_resume(Vm *vm, Frame *frame, Bytecode *bytecode, uint32_t offset) {
    const Code *code = widen(bytecode->baseline_code);
    const void *address = code ? code->tier->resume(vm, frame, bytecode, offset) : NULL;
    return address ?: tiering_resume_in_lowest(vm, frame, bytecode, offset);
}
