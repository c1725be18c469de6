// Turns the flags into sizes. A default gives way to the limit; what the user named never does.
#include "core/heap/sizes.h"

#include "core/base/address_space.h"
#include "core/base/memory_limits.h"
#include "core/heap/heap_state.h"

#include <stdio.h>

// Each space reserves addresses for more than the whole heap. Libraries, stacks and the tables of
// pinned cells need some whatever its size.
#define ADDRESSES_PER_HEAP_BYTE 10
#define OTHER_ADDRESSES (320 * MIB)
// What the engine starts with, and a block of each size class to promote into.
#define LEAST_HEAP_BYTES MIB
#define LEAST_HEAP_BYTES_FOR_HUGE_PAGES (2 * HUGE_PAGE_BYTES)
#define SLACK_DIVISOR 32
#define LEAST_SLACK_BYTES (128 * KIB)
#define DEFAULT_MINIMUM_NURSERY_BYTES (256 * KIB)
#define DEFAULT_MAXIMUM_NURSERY_BYTES (16 * MIB)
#define HEAP_BYTES_PER_NURSERY_BYTE 16
#define LEAST_HEAP_BYTES_PER_NURSERY_BYTE 4

Collector heap_adapted_collector(const Flags *flags) {
    Collector collector = *(const Collector *)flags->collector.plugin;
    if (collector.adapt)
        collector.adapt(&collector, flags->collector.config);
    return collector;
}

static size_t addressable_heap_bytes(void) {
    return excess(address_space_limit(), OTHER_ADDRESSES) / ADDRESSES_PER_HEAP_BYTE;
}

// The default leaves room for what is outside the heap, so that a runaway program meets this limit
// before the kernel's.
size_t heap_limit_of(const Flags *flags) {
    if (flags->heap)
        return flags->heap;
    size_t memory = physical_memory_limit(), addressable = addressable_heap_bytes();
    return MIN(memory / 4 * 3, MAX(addressable, LEAST_DEFAULT_LIMIT_BYTES));
}

// A fixed heap gives an eighth of itself to the two halves of the nursery, or up to a half if the
// user asks.
static void bound_nursery(HeapSizes *sizes, const Flags *flags, size_t fixed_bytes) {
    size_t minimum = fixed_bytes ?: flags->min_semi_space_size;
    size_t maximum = fixed_bytes ?: flags->max_semi_space_size;
    if (!maximum)
        maximum = MAX(minimum, MIN(DEFAULT_MAXIMUM_NURSERY_BYTES,
                                   sizes->limit_bytes / HEAP_BYTES_PER_NURSERY_BYTE));
    sizes->maximum_nursery_bytes =
        MIN(maximum, sizes->limit_bytes / LEAST_HEAP_BYTES_PER_NURSERY_BYTE);
    sizes->minimum_nursery_bytes =
        MIN(minimum ?: DEFAULT_MINIMUM_NURSERY_BYTES, sizes->maximum_nursery_bytes);
}

static size_t slack_for(size_t limit_bytes) {
    return LEAST_SLACK_BYTES + limit_bytes / SLACK_DIVISOR;
}

HeapSizes heap_sizes_within(size_t limit_bytes, const Flags *flags, const Collector *collector) {
    HeapSizes sizes = {limit_bytes, slack_for(limit_bytes)};
    if (collector->resize_nursery)
        bound_nursery(&sizes, flags, collector->nursery_bytes);
    size_t generations = flags->max_old_space_size + 2 * sizes.maximum_nursery_bytes;
    if (flags->max_old_space_size && generations + sizes.slack_bytes < limit_bytes) {
        sizes.slack_bytes = slack_for(generations);
        sizes.limit_bytes = generations + sizes.slack_bytes;
    }
    return sizes;
}

typedef struct SizeText {
    char text[24];
} SizeText;

// Exact, and as a flag would take it.
static SizeText spell(size_t bytes) {
    const char *unit = " KMG";
    for (; bytes && bytes % KIB == 0 && unit[1]; unit++)
        bytes /= KIB;
    SizeText size;
    snprintf(size.text, sizeof size.text, "%zu%.*s", bytes, *unit != ' ', unit);
    return size;
}

static SizeText spell_rounded_down(size_t bytes) {
    size_t unit = bytes >= 16 * MIB ? MIB : KIB;
    return spell(bytes / unit * unit);
}

static bool complain_of_excess(Complaint *complaint, const char *name, size_t bytes,
                               const char *bound, size_t most_bytes) {
    return complain(complaint, "%s=%s is more than %s: the most is %s", name, spell(bytes).text,
                    bound, spell_rounded_down(most_bytes).text);
}

static bool is_at_most(Complaint *complaint, const char *name, size_t bytes, const char *bound,
                       size_t most_bytes) {
    return bytes <= most_bytes || complain_of_excess(complaint, name, bytes, bound, most_bytes);
}

// The lab knows this refusal by its words "is too small".
static bool is_at_least(Complaint *complaint, const char *name, size_t bytes, const char *purpose,
                        size_t least_bytes) {
    return !bytes || bytes >= least_bytes ||
           complain(complaint, "%s=%s is too small for %s: the least is %s", name,
                    spell(bytes).text, purpose, spell(align_up(least_bytes, KIB)).text);
}

// To within a MiB. The system refuses `refused_bytes`.
static size_t most_committed_bytes(size_t refused_bytes) {
    size_t granted = 0;
    while (refused_bytes - granted > MIB) {
        size_t middle = (granted + refused_bytes) / 2;
        *(system_would_commit(middle) ? &granted : &refused_bytes) = middle;
    }
    return granted;
}

static bool system_has_heap(size_t bytes, Complaint *complaint) {
    if (!is_at_most(complaint, "--heap", bytes, "the memory of this machine or control group",
                    physical_memory_limit()))
        return false;
    size_t needed = bytes + LEAST_MARGIN_BYTES;
    return system_would_commit(needed) ||
           complain_of_excess(complaint, "--heap", bytes,
                              "the system would commit (" SYSTEM_LIMIT_HINT ")",
                              excess(most_committed_bytes(needed), LEAST_MARGIN_BYTES));
}

// Only the collector knows how many addresses it needs, so this refusal comes as it starts.
void heap_refuse_if_unaddressable(Vm *vm) {
    Complaint complaint = {0};
    size_t most_bytes = addressable_heap_bytes();
    if (vm->heap->has_barriers || most_bytes < LEAST_HEAP_BYTES ||
        is_at_most(&complaint, "--heap", vm->flags->heap,
                   "the address space allows every collector (see ulimit -v)", most_bytes))
        return;
    fprintf(stderr, "dyno: %s\n", complaint.text);
    telemetry_exit(vm, EXIT_BAD_USAGE);
}

// The most that any flag asks of --heap, so that one refusal names a size that does for all.
typedef struct Need {
    size_t bytes;
    char purpose[128];
} Need;

// Where the option has no size, `option_bytes` is 0.
static void raise_need(Need *need, size_t bytes, const char *option, size_t option_bytes) {
    if (bytes <= need->bytes)
        return;
    need->bytes = bytes;
    snprintf(need->purpose, sizeof need->purpose, option_bytes ? "%s=%s" : "%s", option,
             spell(option_bytes).text);
}

// For an option that can have one byte of the heap in `divisor`.
static bool heap_holds(const Flags *flags, Need *need, Complaint *complaint, const char *name,
                       size_t bytes, size_t divisor) {
    if (!flags->heap)
        return !bytes || is_at_most(complaint, name, bytes, "its share of the default heap",
                                    heap_limit_of(flags) / divisor);
    raise_need(need, MIN(bytes, SIZE_MAX / 2 / divisor) * divisor, name, bytes);
    return true;
}

static bool heap_holds_nursery(const Flags *flags, Need *need, Complaint *complaint,
                               const char *name, size_t bytes) {
    return is_at_least(complaint, name, bytes, "a nursery", SMALLEST_NURSERY_BYTES) &&
           heap_holds(flags, need, complaint, name, bytes, LEAST_HEAP_BYTES_PER_NURSERY_BYTE);
}

static bool nursery_fits(const Flags *flags, Need *need, const Collector *collector,
                         Complaint *complaint) {
    return !collector->resize_nursery ||
           (heap_holds_nursery(flags, need, complaint, "nursery", collector->nursery_bytes) &&
            heap_holds_nursery(flags, need, complaint, "--min-semi-space-size",
                               flags->min_semi_space_size) &&
            heap_holds_nursery(flags, need, complaint, "--max-semi-space-size",
                               flags->max_semi_space_size));
}

static size_t old_bytes_within(size_t limit_bytes, const Flags *flags, const Collector *collector) {
    HeapSizes sizes = heap_sizes_within(limit_bytes, flags, collector);
    return excess(sizes.limit_bytes, sizes.slack_bytes + 2 * sizes.maximum_nursery_bytes);
}

// The other sizes have been accepted.
static bool old_generation_fits(const Flags *flags, Need *need, const Collector *collector,
                                Complaint *complaint, const char *name, size_t bytes) {
    if (!bytes)
        return true;
    size_t limit = heap_limit_of(flags), room = old_bytes_within(limit, flags, collector);
    if (!flags->heap || bytes > physical_memory_limit())
        return is_at_most(complaint, name, bytes, "the heap leaves to the old generation", room);
    if (room >= bytes && need->bytes <= limit)
        return true;
    for (limit = MAX(limit, need->bytes);
         (room = old_bytes_within(limit, flags, collector)) < bytes;)
        limit += align_up(bytes - room, KIB);
    raise_need(need, limit, name, bytes);
    return true;
}

static bool old_sizes_fit(const Flags *flags, Need *need, const Collector *collector,
                          Complaint *complaint) {
    size_t initial = flags->initial_old_space_size, maximum = flags->max_old_space_size;
    return is_at_least(complaint, "--max-old-space-size", maximum, "the engine",
                       LEAST_HEAP_BYTES) &&
           is_at_most(complaint, "--initial-old-space-size", initial, "--max-old-space-size",
                      maximum ?: SIZE_MAX) &&
           old_generation_fits(flags, need, collector, complaint, "--max-old-space-size",
                               maximum) &&
           old_generation_fits(flags, need, collector, complaint, "--initial-old-space-size",
                               initial);
}

static bool huge_pages_are_granted(Complaint *complaint) {
    return system_grants_huge_page() ||
           complain(complaint,
                    "--huge-pages: the system grants this process none (see " HUGE_PAGE_MODE_FILE
                    ", and THP_enabled in /proc/self/status)");
}

bool heap_flags_can_be_honoured(const Flags *flags, Complaint *complaint) {
    Collector collector = heap_adapted_collector(flags);
    HeapShare share = collector.share;
    Need need = {LEAST_HEAP_BYTES, "the engine"};
    if (flags->huge_pages)
        raise_need(&need, LEAST_HEAP_BYTES_FOR_HUGE_PAGES, "--huge-pages", 0);
    return (!flags->heap || system_has_heap(flags->heap, complaint)) &&
           nursery_fits(flags, &need, &collector, complaint) &&
           (!share.bytes ||
            heap_holds(flags, &need, complaint, share.option, share.bytes, share.divisor)) &&
           old_sizes_fit(flags, &need, &collector, complaint) &&
           is_at_least(complaint, "--heap", flags->heap, need.purpose, need.bytes) &&
           (!flags->huge_pages || huge_pages_are_granted(complaint));
}
