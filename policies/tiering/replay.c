// Imposes the decisions that --record-decisions wrote. Each is made when its function has run as
// far as it had then, and on the JavaScript thread, so no clock and no collector can change them.
#include "core/runtime/decision_log.h"

#include <stdio.h>

typedef struct Config {
    const char *file;
    int64_t retry;
    DecisionLog log;
} Config;

static const Option options[] = {
    {"file", OPTION_STRING, offsetof(Config, file), NULL, "what --record-decisions wrote"},
    {"retry", OPTION_INT, offsetof(Config, retry), "500",
     "calls before optimizing again, after a discard that the recorded run did not have", 1, 1e9},
    {0},
};

typedef struct Progress {
    const FunctionDecisions *recorded; // NULL if that run did not have the function.
    uint32_t compiles, deopts;
} Progress;

static const char *find_conflict(const void *settings) {
    static _Thread_local Complaint complaint;
    complaint.length = 0;
    Config config = *(const Config *)settings;
    if (!config.file)
        return "give file=FILE, as written by --record-decisions=FILE";
    bool is_valid = decision_log_read(&config.log, config.file, &complaint);
    arena_free(&config.log.arena);
    return is_valid ? NULL : complaint.text;
}

static void *load(const void *settings) {
    Config *config = memcpy(checked_malloc(sizeof *config), settings, sizeof *config);
    Complaint complaint = {0};
    if (!decision_log_read(&config->log, config->file, &complaint)) {
        fprintf(stderr, "replay: on reading it again: %s\n", complaint.text);
        exit(EXIT_BAD_USAGE);
    }
    return config;
}

static void unload(void *config) {
    arena_free(&((Config *)config)->log.arena);
    free(config);
}

static int32_t loop_weight(const void *config, uint32_t loop_bytes) {
    const DecisionLog *log = &((const Config *)config)->log;
    return loop_bytes < log->weights.count ? log->weights.items[loop_bytes] : 1;
}

static TieringActions follow(const TieringEvent *event, Progress *progress) {
    const FunctionDecisions *recorded = progress->recorded;
    const Compile *next = &recorded->compiles.items[progress->compiles];
    uint64_t spent = event->function->spent;
    if (next->spent > spent || event->kind == TIERING_DISCARDED ||
        (next->kind == DECIDED_LOOP && !event->is_in_loop))
        return (TieringActions){.budget = MAX((int64_t)(next->spent - spent), 1)};
    progress->compiles++;
    return (TieringActions){.budget = 1,
                            .compile =
                                next->kind == DECIDED_BASELINE ? TIER_BASELINE : TIER_OPTIMIZING,
                            .for_loop = next->kind == DECIDED_LOOP,
                            .reason = "replayed"};
}

// The function has lost code that it kept in the recorded run.
static TieringActions improvise(const TieringEvent *event, int32_t entry_weight) {
    const Config *config = event->config;
    bool is_due = event->kind == TIERING_SPENT_AT_ENTRY || event->kind == TIERING_SPENT_IN_LOOP;
    return (TieringActions){.budget = config->retry * entry_weight,
                            .compile = is_due ? TIER_OPTIMIZING : TIER_INTERPRETER,
                            .for_loop = true,
                            .reason = "not in the record"};
}

static TieringActions decide(const TieringEvent *event) {
    const Config *config = event->config;
    Progress *progress = event->function_state;
    if (event->kind == TIERING_STARTED)
        progress->recorded = decision_log_claim(&config->log, event->function->key);
    const FunctionDecisions *recorded = progress->recorded;
    if (!recorded || event->kind == TIERING_FEEDBACK_CHANGED)
        return (TieringActions){0};
    if (event->kind == TIERING_DEOPTIMIZED) {
        uint32_t index = progress->deopts++;
        return (TieringActions){.discard = index >= recorded->discards.count ||
                                           recorded->discards.items[index]};
    }
    TieringActions actions = {0};
    if (progress->compiles < recorded->compiles.count)
        actions = follow(event, progress);
    else if (event->function->discards > recorded->losses)
        actions = improvise(event, recorded->entry_weight);
    actions.entry_weight = recorded->entry_weight;
    return actions;
}

static const TieringPolicy replay_tiering = {
    {PLUGIN_TIERING_POLICY, "replay", "repeats the decisions of a recorded run", options,
     sizeof(Config), .find_conflict = find_conflict},
    .function_state_size = sizeof(Progress),
    .loop_weight = loop_weight,
    .decide = decide,
    .load = load,
    .unload = unload,
    .starts_functions_once = true,
};
DYNO_PLUGIN(replay_tiering)
