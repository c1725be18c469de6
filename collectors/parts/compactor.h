// Empties the sparsest blocks of the old space, in the pause that ends a marking.
//
// Its sources are chosen before marking and withdrawn from allocation. The marker then shows it
// each cell that it scans, and it dirties the card of those that refer into a source. So the pause
// looks at no other small cell.
#pragma once

#include "collectors/parts/marker.h"

typedef enum CompactWhen { COMPACT_AUTO, COMPACT_ALWAYS } CompactWhen;

extern const char *const compact_when_names[];

#define HEAP_BYTES_PER_EVACUATED_BYTE 16 // At least.

typedef struct Compactor Compactor;

// A compaction moves about `budget_bytes` at most; zero leaves that to the size of the heap.
Compactor *compactor_new(Spaces *spaces, const CollectorSetup *setup, CompactWhen when,
                         size_t budget_bytes);
void compactor_free(Compactor *compactor);

// Before marking begins.
void compactor_choose_sources(Compactor *compactor, Marker *marker);

// After the census, with the nursery empty and nothing allocated since marking ended. Returns how
// many bytes moved.
size_t compactor_evacuate(Compactor *compactor);
