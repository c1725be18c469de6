// Addresses from the system. Reserved pages read as zero and cost nothing. Committed pages can be
// written too, and count against `ulimit -d` and strict overcommit. Touched pages take memory.
#pragma once

#include "core/base/base.h"

#define PAGE_BYTES (4 * KIB)

// NULL, with errno set, if the system refuses.
void *addresses_reserve(size_t bytes);
// The same at one place, which fails with EEXIST if any of it is taken.
void *addresses_reserve_at(uintptr_t start, size_t bytes);
void addresses_unreserve(void *start, size_t bytes);

// Commits each reserved page that the range touches. A signal handler may call it.
bool addresses_commit(void *start, size_t bytes);

// False if the system would now refuse to commit this much more.
bool system_would_commit(size_t bytes);
