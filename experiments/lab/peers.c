// A peer runs the files that it is given in one global scope, as jsc and d8 do, or is made to by a
// script. All that is known of a particular one is its row in `kinds`.
#include "experiments/lab/peers.h"

#include "core/base/complaint.h"
#include "experiments/lab/peer_logs.h"
#include "experiments/lab/process.h"

#include <math.h>

typedef struct PeerKind {
    const char *name; // How the program's name starts.
    const char *package;
    const char *shell_flag, *shell_script; // They follow the user's flags.
    const char *strict_flag;               // Makes an unknown flag an error.
    const char *limits;                    // What its log cannot show.
    void (*start_logging)(Lab *lab, Invocation *invocation, const char *stem);
    bool (*read_log)(Lab *lab, const Invocation *invocation, const char *stem, PeerLog *log);
} PeerKind;

static void insert_argument(Lab *lab, Strings *command, size_t index, const char *argument) {
    ARENA_PUSH(&lab->arena, command, NULL);
    memmove(command->items + index + 1, command->items + index,
            (command->count - 1 - index) * sizeof *command->items);
    command->items[index] = argument;
}

// Node starts another file after every half a million events.
static const char *trace_path(Lab *lab, const char *stem, int part) {
    return lab_format(lab, "%s.trace%d", stem, part);
}

// --trace-gc would leave out the incremental steps.
static void start_v8_log(Lab *lab, Invocation *invocation, const char *stem) {
    for (int part = 1; remove(trace_path(lab, stem, part)) == 0;)
        part++;
    insert_argument(lab, &invocation->command, 1, "--trace-event-categories=v8");
    insert_argument(lab, &invocation->command, 2,
                    lab_format(lab, "--trace-event-file-pattern=%s.trace${rotation}", stem));
}

static bool read_v8_log(Lab *lab, const Invocation *invocation, const char *stem, PeerLog *log) {
    for (int part = 1; part == 1 || lab_is_file(trace_path(lab, stem, part)); part++)
        if (!peer_log_read_v8(lab, trace_path(lab, stem, part), log))
            return false;
    return true;
}

// Its collector's thread writes the log, and would break into the driver's lines.
static void start_javascriptcore_log(Lab *lab, Invocation *invocation, const char *stem) {
    insert_argument(lab, &invocation->command, 1, "--logGC=1");
    invocation->errors_path = lab_format(lab, "%s.log", stem);
}

static void start_bun_log(Lab *lab, Invocation *invocation, const char *stem) {
    ARENA_PUSH(&lab->arena, &invocation->environment, "BUN_JSC_logGC=1");
    invocation->errors_path = lab_format(lab, "%s.log", stem);
}

static bool read_javascriptcore_log(Lab *lab, const Invocation *invocation, const char *stem,
                                    PeerLog *log) {
    return peer_log_read_javascriptcore(lab, invocation->errors_path, log);
}

static void start_spidermonkey_log(Lab *lab, Invocation *invocation, const char *stem) {
    ARENA_PUSH(&lab->arena, &invocation->environment, "JS_GC_PROFILE=0");
    ARENA_PUSH(&lab->arena, &invocation->environment, "JS_GC_PROFILE_NURSERY=0");
}

static bool read_spidermonkey_log(Lab *lab, const Invocation *invocation, const char *stem,
                                  PeerLog *log) {
    return peer_log_read_spidermonkey(lab, invocation->output_path, log);
}

static const PeerKind kinds[] = {
    {"node", "Debian's or conda-forge's nodejs", .shell_script = "node-shell.cjs",
     .limits = "V8's trace has scavenges, marking steps and final pauses, to the microsecond. It "
               "does not show sweeping on allocation, background work or the heap's size.",
     start_v8_log, read_v8_log},
    {"jsc", "Debian's libjavascriptcoregtk-4.0-bin", .strict_flag = "--validateOptions=1",
     .limits = "JavaScriptCore's log has no timestamps, so there is no mutator utilization. It "
               "does not show sweeping on allocation, finalizers or background work. The shell's "
               "clock ticks every 20 microseconds, which limits request latency.",
     start_javascriptcore_log, read_javascriptcore_log},
    {"bun", "npm's @oven/bun-linux-x64", "--no-install", "node-shell.cjs",
     .limits = "Bun's log has no timestamps, so there is no mutator utilization. It does not show "
               "sweeping on allocation, finalizers or background work.",
     start_bun_log, read_javascriptcore_log},
    {"js102", "Debian's libmozjs-102-dev", .shell_script = "js102-shell.js",
     .limits = "SpiderMonkey's log has the slices of a major collection in whole milliseconds, so "
               "a shorter one counts as 0. It does not show background work or the heap's size.",
     start_spidermonkey_log, read_spidermonkey_log},
    {"qjs", "conda-forge's quickjs", "--std", "qjs-shell.js",
     .limits = "QuickJS has no log, so neither the freeing that its reference counts set off nor "
               "its collections of cycles appear as pauses. Request latency does show them."},
    {"", .limits = "The lab cannot read this shell's log, so its pauses are not shown."},
};

static const PeerKind *kind_of(const char *program) {
    const PeerKind *kind = kinds;
    while (!lab_has_prefix(basename(program), kind->name))
        kind++;
    return kind;
}

// Has the peer load the driver, which also shows that it has `print` and `performance`.
static bool check_flags(Document *document, Node *node, const char *folder,
                        const Configuration *peer) {
    Lab *lab = document->lab;
    const Strings *command = &peer->command;
    Strings trial = {0};
    lab_append(lab, &trial, command);
    const char *strict_flag = kind_of(command->items[0])->strict_flag;
    if (strict_flag)
        insert_argument(lab, &trial, 1, strict_flag);
    ARENA_PUSH(&lab->arena, &trial, lab_format(lab, "%s/lab/driver.js", lab->data_folder));
    Strings with_environment = STRINGS(lab, "env");
    lab_append(lab, &with_environment, &peer->environment);
    lab_append(lab, &with_environment, &trial);
    int status;
    const char *output = process_check(lab, &with_environment, folder, &status);
    if (output)
        document_mistake(document, node, "the peer '%s' does not start: %.*s",
                         document_text(document, node), (int)strcspn(output, "\n"), output);
    return !output;
}

static void complain_of_missing_peer(Document *document, Node *node, const char *name) {
    const char *package = kind_of(name)->package;
    Complaint complaint = {0};
    if (strchr(name, ',')) {
        complain(&complaint, "'%s' is not one peer: write a list, as [A, B]",
                 document_text(document, node));
    } else if (package) {
        complain(&complaint, "the peer '%s' is not installed: it is in %s", name, package);
    } else {
        const char *known[COUNT_OF(kinds)] = {0};
        for (size_t index = 0; kinds[index].package; index++)
            known[index] = kinds[index].name;
        complain(&complaint, "not installed, and an ");
        complain_of_unknown_name(&complaint, "peer", name, known);
    }
    document_mistake(document, node, "%s", complaint.text);
}

bool peer_read(Document *document, Node *node, const char *folder, Configuration *peer) {
    Lab *lab = document->lab;
    *peer = (Configuration){.label = document_text(document, node), .is_peer = true};
    Strings *command = &peer->command;
    char *rest = lab_format(lab, "%s", peer->label);
    const char *name = strtok_r(rest, " ", &rest) ?: "";
    for (; name[strcspn(name, "=/")] == '='; name = strtok_r(rest, " ", &rest) ?: "")
        ARENA_PUSH(&lab->arena, &peer->environment, name);
    const PeerKind *kind = kind_of(name);
    const char *program = *name ? process_find_program(lab, folder, name) : NULL;
    if (!program) {
        complain_of_missing_peer(document, node, name);
        return false;
    }
    for (const char *word = program; word; word = strtok_r(rest, " ", &rest))
        ARENA_PUSH(&lab->arena, command, word);
    if (kind->shell_flag)
        ARENA_PUSH(&lab->arena, command, kind->shell_flag);
    if (kind->shell_script)
        ARENA_PUSH(&lab->arena, command,
                   lab_format(lab, "%s/lab/%s", lab->data_folder, kind->shell_script));
    return check_flags(document, node, folder, peer);
}

// No peer has an exit status for running out of memory, but each says so in these words.
static void recognize_out_of_memory(json_t *outcome) {
    const char *status = lab_text_member(outcome, "status");
    if ((strcmp(status, "crash") == 0 || strcmp(status, "error") == 0) &&
        strcasestr(lab_text_member(outcome, "detail"), "out of memory"))
        json_object_set_new(outcome, "status", json_string("out-of-memory"));
}

json_t *peer_run(Lab *lab, Invocation *invocation, const char *stem) {
    const PeerKind *kind = kind_of(invocation->command.items[0]);
    if (kind->start_logging)
        kind->start_logging(lab, invocation, stem);
    json_t *outcome = invocation_run(lab, invocation);
    recognize_out_of_memory(outcome);
    PeerLog log = {.start = NAN};
    bool is_whole = kind->read_log && kind->read_log(lab, invocation, stem, &log) &&
                    strcmp(lab_text_member(outcome, "status"), "ok") == 0;
    peer_log_write(lab, &log, is_whole, kind->limits, lab_format(lab, "%s.jsonl", stem));
    return outcome;
}
