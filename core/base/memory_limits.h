// How much memory the process may use. Each function gives SIZE_MAX if there is no limit.
#pragma once

#include "core/base/base.h"

// The least limit of the control group, of version 1 or 2, and of the groups above it.
// `membership` has the form of /proc/self/cgroup, and the hierarchies are mounted under `mount`.
size_t control_group_memory_limit(const char *membership, const char *mount);

// The machine's memory, or the container's if that is less.
size_t physical_memory_limit(void);

// What `ulimit -v` allows. Reserved addresses count, whether used or not.
size_t address_space_limit(void);
