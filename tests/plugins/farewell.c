// Plug-ins that say when they are told of the end. tests/cli/shutdown_test.py builds this file.
#include "core/base/registry.h"
#include "dyno/collector.h"
#include "dyno/tier.h"

#include <stdio.h>

static const Collector *stock_collector(void) {
    return (const Collector *)plugin_find(PLUGIN_COLLECTOR, getenv("STOCK_COLLECTOR"));
}

static void (*stock_stop)(void *state);

static void stop_collector(void *state) {
    stock_stop(state);
    puts("collector stopped");
}

static Collector collector;

static TieringActions decide(const TieringEvent *event) {
    return (TieringActions){.budget = 50,
                            .compile = event->function->next_tier,
                            .for_loop = true,
                            .in_background = true};
}

static void unload(void *config) {
    puts("policy unloaded");
}

static const TieringPolicy policy = {
    {PLUGIN_TIERING_POLICY, "farewell", "compiles soon"}, .decide = decide, .unload = unload};
DYNO_PLUGIN(policy)

static void stop_tier(Vm *vm, const void *config) {
    puts("tier stopped");
}

static Tier tier;

// The collector and the tier are stock ones with another name and another `stop`.
__attribute__((constructor)) static void register_copies(void) {
    collector = *stock_collector();
    collector.plugin.name = "farewell";
    collector.plugin.is_default = false;
    stock_stop = collector.stop;
    collector.stop = stop_collector;
    tier = *(const Tier *)plugin_find(PLUGIN_TIER, "baseline");
    tier.plugin.name = "farewell";
    tier.stop = stop_tier;
}

DYNO_PLUGIN(collector)
DYNO_PLUGIN(tier)

__attribute__((destructor)) static void say_last_word(void) {
    puts("destructor ran");
}
