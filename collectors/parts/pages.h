// Address space from the system. A page takes memory only once it is touched.
#pragma once

#include "core/base/address_space.h"
#include "dyno/collector.h"

#define HUGE_PAGE_BYTES (2 * MIB)

// These end the run as out of memory if the system refuses. The first returns zeroed pages that
// may be written at once. A space that grows takes the second, and commits its pages as it needs
// them: see core/base/address_space.h.
void *pages_reserve(Vm *vm, size_t bytes);
void *pages_reserve_uncommitted(Vm *vm, size_t bytes);
void pages_commit(Vm *vm, void *start, size_t bytes);

// Uncommitted pages below PINNED_LIMIT, at `preferred` if that is free. Sizes and addresses are
// multiples of HUGE_PAGE_BYTES.
void *pages_reserve_low(Vm *vm, uintptr_t preferred, size_t bytes);
// How many bytes of low addresses there are, and how many no VM of the process has reserved.
#define LOW_PAGES_START (16 * MIB)
#define LOW_PAGES_BYTES (PINNED_LIMIT - HUGE_PAGE_BYTES - LOW_PAGES_START)
size_t pages_low_bytes_left(void);

void pages_unreserve(void *start, size_t bytes);

// Asks for huge pages, which spare a large heap most of its TLB misses, but not for the first
// few megabytes, where they would only make a small heap larger.
void pages_prefer_huge(void *start, size_t bytes);

// For memory whose first touch must be quick, even where the system prefers huge pages.
void pages_avoid_huge(void *start, size_t bytes);

// Takes memory now for these committed pages. Any thread may, even while they are in use.
void pages_populate(void *start, size_t bytes);
// Hands the memory back and keeps the addresses.
void pages_release(void *start, size_t bytes);
