// HotSpot's rule (compilationPolicy.cpp): calls and back edges are counted apart, checked now and
// then, and compared with thresholds that rise with the length of the compile queue. Baseline code
// takes the numbers of level 3 (C1 with profiling), and optimized code those of level 4 (C2).
#include "dyno/policy.h"

typedef struct Thresholds {
    int64_t calls, min_calls, steps, back_edges, check;
} Thresholds;

typedef struct Config {
    Thresholds baseline, optimize;
    int64_t load, cutoff;
} Config;

#define THRESHOLD(name, field, value, help) \
    {name, OPTION_INT, offsetof(Config, field), value, help, 1, 1e9}

static const Option options[] = {
    THRESHOLD("baseline-calls", baseline.calls, "200", "calls that suffice for baseline"),
    THRESHOLD("baseline-min-calls", baseline.min_calls, "100", "fewer calls that suffice..."),
    THRESHOLD("baseline-steps", baseline.steps, "2000", "...with this many calls and back edges"),
    THRESHOLD("baseline-back-edges", baseline.back_edges, "60000", "back edges that suffice"),
    THRESHOLD("baseline-check", baseline.check, "128",
              "calls between checks, or an eighth of the back edges"),
    THRESHOLD("calls", optimize.calls, "5000", "calls that suffice for optimizing"),
    THRESHOLD("min-calls", optimize.min_calls, "600", "fewer calls that suffice..."),
    THRESHOLD("steps", optimize.steps, "15000", "...with this many calls and back edges"),
    THRESHOLD("back-edges", optimize.back_edges, "40000", "back edges before a loop is optimized"),
    THRESHOLD("check", optimize.check, "1024",
              "calls between checks, or an eighth of the back edges"),
    THRESHOLD("load", load, "3", "the length of queue that doubles the thresholds for optimizing"),
    THRESHOLD("cutoff", cutoff, "400", "discards after which a function is never optimized"),
    {0},
};

enum { BACK_EDGES_PER_CALL = 8 };

// The counts at which profiling began. It begins again after a discard.
typedef struct Profile {
    uint64_t calls, back_edges;
} Profile;

static TieringActions decide(const TieringEvent *event) {
    const Config *config = event->config;
    const FunctionFacts *function = event->function;
    Profile *profile = event->function_state;
    bool is_lower = function->next_tier == TIER_BASELINE;
    const Thresholds *limits = is_lower ? &config->baseline : &config->optimize;
    if (event->kind == TIERING_FEEDBACK_CHANGED)
        return (TieringActions){0};
    if (event->kind == TIERING_DEOPTIMIZED)
        return (TieringActions){.discard = true};
    TieringActions actions = {.budget = limits->check * BACK_EDGES_PER_CALL,
                              .entry_weight = BACK_EDGES_PER_CALL,
                              .cap_tier = function->discards >= config->cutoff,
                              .in_background = true};
    bool begins_profiling = event->kind == TIERING_DISCARDED ||
                            (event->kind == TIERING_COMPILED && function->tier == TIER_BASELINE &&
                             !function->has_loop_code && !profile->calls);
    if (begins_profiling)
        *profile = (Profile){function->calls, function->back_edges};
    // HotSpot's next call would count up to a check before it entered the loop's code. Here it
    // enters that code at once, so the check comes at the call.
    bool has_only_loop_code = function->has_loop_code && function->tier != TIER_OPTIMIZING;
    if (has_only_loop_code)
        actions.entry_weight = (int32_t)MIN(actions.budget, INT32_MAX);
    if (event->kind != TIERING_SPENT_AT_ENTRY && event->kind != TIERING_SPENT_IN_LOOP)
        return actions;

    // Baseline code is compiled on the spot, so it has no queue.
    double scale = is_lower ? 1 : (double)event->queue_length / (double)config->load + 1;
    int64_t calls = (int64_t)((double)(function->calls - profile->calls) / scale);
    int64_t back_edges = (int64_t)((double)(function->back_edges - profile->back_edges) / scale);
    bool is_hot = calls >= limits->calls ||
                  (calls >= limits->min_calls && calls + back_edges >= limits->steps);
    bool has_hot_loops = back_edges >= limits->back_edges;
    // So that later calls need not each start below the top tier (call_event).
    bool follows_loop_code =
        has_only_loop_code && has_hot_loops && function->calls > profile->calls;
    actions.for_loop = event->is_in_loop && has_hot_loops && !follows_loop_code;
    if (is_hot || follows_loop_code || actions.for_loop)
        actions.compile = function->next_tier;
    actions.reason = actions.for_loop ? "back edge count"
                     : is_hot         ? "invocation count"
                                      : "has loop code";
    return actions;
}

static const TieringPolicy hotspot_tiering = {
    {PLUGIN_TIERING_POLICY, "hotspot", "thresholds on calls and back edges, as in HotSpot", options,
     sizeof(Config)},
    .function_state_size = sizeof(Profile),
    .decide = decide,
};
DYNO_PLUGIN(hotspot_tiering)
