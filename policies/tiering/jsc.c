// JavaScriptCore's rule (CodeBlock.cpp): calls and iterations score points, and the threshold for
// optimizing grows with the square root of the function's size. Optimized code survives many exits.
// Dyno's optimizing tier takes the DFG's numbers.
#include "dyno/policy.h"

#include <math.h>

typedef struct Config {
    int64_t entry, baseline, optimize, exits, loop_exits, delays, doublings;
    double coverage, unit;
} Config;

static const Option options[] = {
    {"entry", OPTION_INT, offsetof(Config, entry), "15", "points for a call; an iteration scores 1",
     1, 1e6},
    {"baseline", OPTION_INT, offsetof(Config, baseline), "500", "points before baseline", 1, 1e9},
    {"optimize", OPTION_INT, offsetof(Config, optimize), "1000",
     "points before optimizing, for a small function", 1, 1e9},
    {"exits", OPTION_INT, offsetof(Config, exits), "100", "exits before code is discarded", 1, 1e6},
    {"loop-exits", OPTION_INT, offsetof(Config, loop_exits), "5",
     "the same, if exits leave the function in a hot loop", 1, 1e6},
    {"doublings", OPTION_INT, offsetof(Config, doublings), "21",
     "how many discards each double the thresholds", 0, 24},
    {"coverage", OPTION_DOUBLE, offsetof(Config, coverage), "0.75",
     "the share of sites that should have run before optimizing", 0, 1},
    {"delays", OPTION_INT, offsetof(Config, delays), "5", "how often to wait for that", 0, 1000},
    {"unit", OPTION_DOUBLE, offsetof(Config, unit), "2",
     "bytes of bytecode that count as one of JavaScriptCore's", 0.1, 100},
    {0},
};

typedef struct History {
    uint32_t delays, earlier_exits;
    bool is_stuck_in_loop;
} History;

static int64_t warm_up(const Config *config, const FunctionFacts *function) {
    if (function->next_tier == TIER_BASELINE)
        return config->baseline;
    double scale = 0.825914 + 0.061504 * sqrt(function->bytecode_bytes / config->unit + 1.02406);
    return (int64_t)fmin(ldexp((double)config->optimize * scale,
                               (int)MIN(function->discards, config->doublings)),
                         INT32_MAX) +
           1;
}

static TieringActions decide(const TieringEvent *event) {
    const Config *config = event->config;
    const FunctionFacts *function = event->function;
    History *history = event->function_state;
    if (event->kind == TIERING_FEEDBACK_CHANGED)
        return (TieringActions){0};
    if (event->kind == TIERING_DEOPTIMIZED) {
        int64_t limit = history->is_stuck_in_loop ? config->loop_exits : config->exits;
        return (TieringActions){.discard = function->deopts - history->earlier_exits >=
                                           limit << MIN(function->discards, config->doublings)};
    }
    TieringActions actions = {.budget = warm_up(config, function),
                              .entry_weight = (int32_t)config->entry};
    if (event->kind == TIERING_DISCARDED)
        *history = (History){history->delays, function->deopts};
    // What the DFG compiles in a loop also serves the next call. Here that takes a second job.
    bool has_only_loop_code = function->has_loop_code && function->tier != TIER_OPTIMIZING;
    if (has_only_loop_code)
        actions.entry_weight = (int32_t)MIN(actions.budget, INT32_MAX);
    if (event->kind != TIERING_SPENT_AT_ENTRY && event->kind != TIERING_SPENT_IN_LOOP)
        return actions;
    history->is_stuck_in_loop = event->is_in_loop && function->deopts > history->earlier_exits;
    bool is_profiled = function->sites_run >= config->coverage * function->sites;
    if (function->next_tier == TIER_OPTIMIZING && !is_profiled && !has_only_loop_code &&
        history->delays < config->delays) {
        history->delays++;
        return actions;
    }
    actions.compile = function->next_tier;
    actions.for_loop = actions.in_background = true;
    actions.reason = "counter crossed its threshold";
    return actions;
}

static const TieringPolicy jsc_tiering = {
    {PLUGIN_TIERING_POLICY, "jsc", "points for calls and iterations, as in JavaScriptCore", options,
     sizeof(Config)},
    .function_state_size = sizeof(History),
    .decide = decide,
};
DYNO_PLUGIN(jsc_tiering)
