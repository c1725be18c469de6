// Wraps a benchmark in the driver (driver.js), runs it, and reads the driver's lines back.
#include "experiments/lab/invocation.h"

#include "experiments/lab/process.h"

#include <fcntl.h>
#include <signal.h>
#include <sys/statvfs.h>
#include <sys/utsname.h>
#include <unistd.h>

static const char driver_prefix[] = "dyno-lab driver: ";

static const char *script_path(Lab *lab, const char *folder, size_t benchmark, const char *when) {
    return lab_format(lab, "%s/raw/b%zu-%s.js", folder, benchmark, when);
}

void invocation_write_scripts(Lab *lab, const Experiment *experiment, const char *folder,
                              size_t benchmark) {
    const char *driver =
        document_read_file(lab, lab_format(lab, "%s/lab/driver.js", lab->data_folder));
    const Benchmark *described = &experiment->benchmarks.items[benchmark];
    lab_write_text(lab, script_path(lab, folder, benchmark, "before"),
                   lab_format(lab, "%s\n%s", driver, described->adapter));
    lab_write_text(lab, script_path(lab, folder, benchmark, "after"),
                   lab_format(lab,
                              "if (typeof %s === \"function\") dynoLabDrive(%s, %s, %d, %d);\n",
                              described->class_name, described->class_name, described->parameters,
                              experiment->iterations, experiment->warmup));
}

// What the process printed: the driver's last message, and the line that best explains a failure.
typedef struct Output {
    json_t *message;
    const char *explanation;
    bool lost_events;
} Output;

static bool names_failure(const char *line) {
    return strstr(line, "Error: ") || strcasestr(line, "out of memory");
}

static Output read_output(Lab *lab, const char *path) {
    FILE *file = fopen(path, "re");
    if (!file)
        lab_fail(EXIT_LAB_FAILED, "cannot read %s: %m", path);
    Output output = {0};
    char *line = NULL, explanation[300] = "";
    bool names_error = false;
    for (size_t capacity = 0; getline(&line, &capacity, file) > 0;) {
        const char *message = strstr(line, driver_prefix);
        output.lost_events |= strstr(line, "dyno: cannot write the event log") != NULL;
        if (strstr(line, INVOCATION_REQUESTS_PREFIX))
            continue;
        if (message) {
            json_decref(output.message);
            output.message = json_loads(message + strlen(driver_prefix), 0, NULL);
        } else if (line[0] != '\n' && (!names_error || names_failure(line))) {
            names_error = names_failure(line);
            snprintf(explanation, sizeof explanation, "%.*s", (int)strcspn(line, "\n"), line);
        }
    }
    free(line);
    fclose(file);
    output.explanation = lab_format(lab, "%s", explanation);
    return output;
}

typedef struct Verdict {
    const char *status, *detail;
} Verdict;

static Verdict judge(Lab *lab, const ProcessEnd *end, const Output *output, double timeout) {
    if (end->timed_out)
        return (Verdict){"timeout", lab_format(lab, "not finished after %g s", timeout)};
    if (end->signal)
        return (Verdict){"crash",
                         lab_format(lab, "%s. %s", strsignal(end->signal), output->explanation)};
    if (end->exit_status == EXIT_OUT_OF_MEMORY && strcasestr(output->explanation, "out of memory"))
        return (Verdict){"out-of-memory", output->explanation};
    const char *failure = lab_text_member(output->message, "failure");
    if (*failure)
        return (Verdict){lab_format(lab, "%s", failure),
                         lab_format(lab, "%s", lab_text_member(output->message, "detail"))};
    if (end->exit_status != 0)
        return (Verdict){
            "error", lab_format(lab, "exit status %d. %s", end->exit_status, output->explanation)};
    if (output->message && !json_object_get(output->message, "iterations_ms"))
        return (Verdict){"error", "the process ended before its last iteration"};
    return (Verdict){"ok", ""};
}

// Such ends say nothing of the benchmark, so the run is left to be done again.
static void stop_if_disturbed(const Invocation *invocation, const ProcessEnd *end,
                              const Output *output) {
    // Whatever kills a whole job may come to the child first.
    if (end->signal == SIGKILL)
        sleep(1);
    if (end->signal == SIGINT || end->signal == SIGTERM || end->signal == SIGHUP)
        lab_fail(EXIT_LAB_FAILED, "interrupted: the same command resumes");
    struct statvfs disk;
    bool is_full = statvfs(invocation->folder, &disk) == 0 && disk.f_blocks > 0 &&
                   disk.f_bavail * disk.f_frsize < 256 * KIB;
    if (is_full || output->lost_events || end->signal == SIGXFSZ)
        lab_fail(EXIT_LAB_FAILED,
                 "there is no room for a run's data in %s: make some, and the same command resumes",
                 invocation->folder);
}

static int create_output(const char *path) {
    int file = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
    if (file < 0)
        lab_fail(EXIT_LAB_FAILED, "cannot write %s: %m", path);
    return file;
}

json_t *invocation_run(Lab *lab, const Invocation *invocation) {
    const Experiment *experiment = invocation->experiment;
    size_t benchmark = invocation->benchmark;
    Command command = {
        .folder = experiment->folder,
        .timeout = experiment->timeout,
        .output = create_output(invocation->output_path),
        .errors = invocation->errors_path ? create_output(invocation->errors_path) : 0,
        .cpus = *experiment->pin ? &experiment->cpus : NULL,
        .environment = invocation->environment,
    };
    Strings *arguments = &command.arguments;
    lab_append(lab, arguments, &invocation->command);
    ARENA_PUSH(&lab->arena, arguments, script_path(lab, invocation->folder, benchmark, "before"));
    lab_append(lab, arguments, &experiment->benchmarks.items[benchmark].files);
    ARENA_PUSH(&lab->arena, arguments, script_path(lab, invocation->folder, benchmark, "after"));
    double load = 0;
    getloadavg(&load, 1);
    struct utsname system;
    uname(&system);
    ProcessEnd end = process_run(lab, &command);
    close(command.output);
    if (command.errors)
        close(command.errors);

    Output output = read_output(lab, invocation->output_path);
    stop_if_disturbed(invocation, &end, &output);
    Verdict verdict = judge(lab, &end, &output, experiment->timeout);
    json_t *outcome =
        json_pack("{ss so so so sf sf sf sI sO*}", "status", verdict.status, "detail",
                  lab_json_string(verdict.detail), "command", lab_json_strings(arguments), "host",
                  lab_json_string(getenv("SLURMD_NODENAME") ?: system.nodename), "load", load,
                  "wall_ms", end.wall_ms, "cpu_ms", end.cpu_ms, "peak_resident_bytes",
                  (json_int_t)end.peak_resident_bytes, "iterations_ms",
                  json_object_get(output.message, "iterations_ms"));
    json_decref(output.message);
    return outcome;
}
