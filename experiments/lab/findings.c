// A sentence claims a difference only if it stands after allowing for how many were looked at.
#include "experiments/lab/findings.h"

#include "experiments/lab/busy_machine.h"
#include "experiments/lab/counter_tables.h"
#include "experiments/lab/table.h"

#include <math.h>

#define SAY(sentences, ...) ARENA_PUSH(&lab->arena, sentences, lab_format(lab, __VA_ARGS__))

static const char *describe_ratio(Lab *lab, const Mean *mean) {
    return lab_format(lab, "%s, at %s times (95%% interval %s)", mean->configuration,
                      table_ratio(lab, mean->ratio), table_interval(lab, mean->ratio));
}

static void describe_time(Lab *lab, const Results *results, Strings *findings) {
    const Mean *first = results->means, *end = first + results->configuration_count;
    Numbers p_values = {0};
    for (const Mean *mean = first; mean < end; mean++)
        if (!isnan(mean->ratio.p_value))
            ARENA_PUSH(&lab->arena, &p_values, mean->ratio.p_value);
    if (!p_values.count) {
        if (results->invocations == 1)
            SAY(findings, "One invocation cannot tell a difference in time from noise.");
        return;
    }
    double limit = statistics_significance_limit(&p_values);
    const Mean *fastest = first, *slowest = first;
    const char *baseline = results_baseline_name(results);
    unsigned faster = 0, slower = 0;
    for (const Mean *mean = first; mean < end; mean++) {
        if (!(mean->ratio.p_value <= limit))
            continue;
        faster += mean->ratio.value < 1;
        slower += mean->ratio.value > 1;
        fastest = mean->ratio.value < fastest->ratio.value ? mean : fastest;
        slowest = mean->ratio.value > slowest->ratio.value ? mean : slowest;
    }
    if (faster)
        SAY(findings, "Least time against %s: %s.", baseline, describe_ratio(lab, fastest));
    else if (slower)
        SAY(findings, "Nothing is faster than %s beyond the noise.", baseline);
    else
        SAY(findings, "Every difference in time from %s is within the noise%s.", baseline,
            p_values.count > 1 ? lab_format(lab, " of %u comparisons", p_values.count) : "");
    if (slower)
        SAY(findings, "Most time: %s.", describe_ratio(lab, slowest));
    if (p_values.count > 1 && faster + slower > 0)
        SAY(findings, "Of %u configurations, %u faster than %s, %u slower and %u within the noise.",
            p_values.count, faster, baseline, slower, p_values.count - faster - slower);
}

static void describe_pauses(Lab *lab, const Results *results, Strings *findings) {
    const Mean *best = NULL, *worst = NULL;
    for (const Mean *mean = results->means; mean < results->means + results->configuration_count;
         mean++) {
        if (isnan(mean->longest_pause))
            continue;
        best = !best || mean->longest_pause < best->longest_pause ? mean : best;
        worst = !worst || mean->longest_pause > worst->longest_pause ? mean : worst;
    }
    if (best && worst && best != worst)
        SAY(findings, "The longest pause ranges from %s ms (%s) to %s ms (%s).",
            table_number(lab, best->longest_pause), best->configuration,
            table_number(lab, worst->longest_pause), worst->configuration);
}

static void describe_failures(Lab *lab, const Results *results, Strings *findings) {
    size_t failed = 0;
    for (size_t index = 0; index < results_cell_count(results); index++)
        failed += (size_t)results->cells[index].failed_runs;
    if (!failed)
        return;
    SAY(findings,
        "%zu of %zu runs failed and are in no figure. Means cover only the benchmarks that always "
        "finished: %s.",
        failed, results_cell_count(results) * results->invocations,
        results->common.count ? lab_join(lab, &results->common, ", ") : "none");
    Strings left_out = {0};
    for (size_t index = 0; index < results->configuration_count; index++)
        if (!results->means[index].is_compared)
            ARENA_PUSH(&lab->arena, &left_out, results->means[index].configuration);
    if (left_out.count && results->common.count)
        SAY(findings, "Left out of the means, for failing on every benchmark%s: %s.",
            results_find_varied(results, "heap") == SIZE_MAX ? "" : " or not fitting on one",
            lab_join(lab, &left_out, "; "));
}

Strings findings_list(Lab *lab, const Results *results) {
    Strings findings = {0};
    if (results->common.count && results->configuration_count > 1) {
        describe_time(lab, results, &findings);
        describe_pauses(lab, results, &findings);
    }
    describe_failures(lab, results, &findings);
    return findings;
}

static void describe_warmup(Lab *lab, const Results *results, Strings *caveats) {
    int unsettled = 0;
    Strings benchmarks = {0};
    for (const Cell *cell = results->cells; cell < results->cells + results_cell_count(results);
         cell++) {
        unsettled += cell->unsettled_runs;
        if (cell->unsettled_runs)
            lab_add_once(lab, &benchmarks, cell->benchmark);
    }
    if (unsettled)
        SAY(caveats,
            "Runs that were not steady through the timed iterations: %d, of %s. More warm-up may "
            "help.",
            unsettled, lab_join(lab, &benchmarks, ", "));
}

static void describe_peer(Lab *lab, const Results *results, size_t configuration,
                          Strings *caveats) {
    const char *limits = NULL, *label = results->means[configuration].configuration;
    bool has_log = false;
    for (size_t benchmark = 0; benchmark < results->benchmark_count; benchmark++) {
        const Cell *cell = results_cell(results, benchmark, configuration);
        limits = limits ?: cell->limits;
        has_log |= cell->logged_runs > 0;
    }
    if (limits || !has_log)
        SAY(caveats, "%s: %s", label, limits ?: "Its pauses were not recorded.");
}

Strings findings_caveats(Lab *lab, const Results *results) {
    Strings caveats = {0};
    describe_warmup(lab, results, &caveats);
    const char *busy = busy_machine_warning(lab, &results->loads, results->engine);
    if (busy)
        SAY(&caveats, "%s", busy);
    for (size_t benchmark = 0; benchmark < results->benchmark_count; benchmark++)
        if (results->hosts[benchmark].count > 1)
            SAY(&caveats, "%s ran on more than one machine: %s.",
                results_cell(results, benchmark, 0)->benchmark,
                lab_join(lab, &results->hosts[benchmark], ", "));
    for (size_t configuration = 0; configuration < results->configuration_count; configuration++)
        if (results_cell(results, 0, configuration)->is_peer)
            describe_peer(lab, results, configuration, &caveats);
    Strings notes = lab_strings_of(lab, json_object_get(results->plan, "notes"));
    lab_append(lab, &caveats, &notes);
    counter_add_remarks(lab, results, &caveats);
    return caveats;
}
