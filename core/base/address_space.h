// Addresses from the system. Reserved pages read as zero and cost nothing. Committed pages can be
// written too, and count against `ulimit -d` and strict overcommit. Touched pages take memory.
#pragma once

#include "core/base/base.h"

#define PAGE_BYTES (4 * KIB)
#define HUGE_PAGE_BYTES (2 * MIB)
#define HUGE_PAGE_MODE_FILE "/sys/kernel/mm/transparent_hugepage/enabled"

// NULL, with errno set, if the system refuses.
void *addresses_reserve(size_t bytes);
// The same at one place, which fails with EEXIST if any of it is taken.
void *addresses_reserve_at(uintptr_t start, size_t bytes);
void addresses_unreserve(void *start, size_t bytes);

// Commits each reserved page that the range touches. A signal handler may call it.
bool addresses_commit(void *start, size_t bytes);

// Chooses the size of the pages that the range gets from now on, whatever the system prefers.
void addresses_set_huge(const void *start, size_t bytes, bool is_huge);
// Hands back the memory of the pages that lie wholly in the range. They then read as zero.
void addresses_release(const void *start, size_t bytes);

// Whether a huge page that is asked for now is given.
bool system_grants_huge_page(void);

// False if the system would now refuse to commit this much more.
bool system_would_commit(size_t bytes);
