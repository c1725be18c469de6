#include "core/base/memory_limits.h"

#include "core/base/file.h"

#include <limits.h>
#include <stdio.h>
#include <sys/resource.h>
#include <unistd.h>

// Version 2 writes "max" for no limit.
static size_t read_limit(const char *path) {
    char *text = file_read(path, &(size_t){0});
    size_t limit = text ? strtoull(text, NULL, 10) : 0;
    free(text);
    return limit ?: SIZE_MAX;
}

// A container may have its own group mounted as the root, so a missing folder is no error.
static size_t least_limit_from(char *group, const char *mount, const char *hierarchy,
                               const char *file) {
    for (size_t least = SIZE_MAX;;) {
        char path[PATH_MAX];
        snprintf(path, sizeof path, "%s%s%s/%s", mount, hierarchy, group, file);
        size_t limit = read_limit(path);
        least = MIN(least, limit);
        char *slash = strrchr(group, '/');
        if (!slash)
            return least;
        *slash = '\0';
    }
}

static bool lists_memory(char *controllers) {
    for (const char *name; (name = strsep(&controllers, ","));)
        if (strcmp(name, "memory") == 0)
            return true;
    return false;
}

// A line is "number:controllers:group", and that of version 2 names no controllers.
static size_t limit_of_line(char *line, const char *mount) {
    strsep(&line, ":");
    char *controllers = strsep(&line, ":");
    if (!line)
        return SIZE_MAX;
    if (!*controllers)
        return least_limit_from(line, mount, "", "memory.max");
    return lists_memory(controllers)
               ? least_limit_from(line, mount, "/memory", "memory.limit_in_bytes")
               : SIZE_MAX;
}

size_t control_group_memory_limit(const char *membership, const char *mount) {
    char *text = file_read(membership, &(size_t){0}), *rest = text;
    size_t least = SIZE_MAX;
    for (char *line; (line = strsep(&rest, "\n"));) {
        size_t limit = limit_of_line(line, mount);
        least = MIN(least, limit);
    }
    free(text);
    return least;
}

size_t physical_memory_limit(void) {
    size_t machine = (size_t)sysconf(_SC_PHYS_PAGES) * (size_t)sysconf(_SC_PAGESIZE);
    size_t container = control_group_memory_limit("/proc/self/cgroup", "/sys/fs/cgroup");
    return MIN(machine, container);
}

size_t address_space_limit(void) {
    struct rlimit limit;
    CHECK(getrlimit(RLIMIT_AS, &limit) == 0);
    return limit.rlim_cur;
}
