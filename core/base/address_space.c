#include "core/base/address_space.h"

#include <sys/mman.h>

// Strict overcommit ignores MAP_NORESERVE, but counts no private page that cannot be written.
static void *map(uintptr_t place, size_t bytes, int flags) {
    void *start = mmap((void *)place, bytes, PROT_READ,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | flags, -1, 0);
    return start == MAP_FAILED ? NULL : start;
}

void *addresses_reserve(size_t bytes) {
    return map(0, bytes, 0);
}

void *addresses_reserve_at(uintptr_t start, size_t bytes) {
    return map(start, bytes, MAP_FIXED_NOREPLACE);
}

void addresses_unreserve(void *start, size_t bytes) {
    CHECK(munmap(start, bytes) == 0);
}

bool addresses_commit(void *start, size_t bytes) {
    size_t offset = (uintptr_t)start % PAGE_BYTES;
    return mprotect((char *)start - offset, offset + bytes, PROT_READ | PROT_WRITE) == 0;
}

// A lack of addresses is no answer, since what is to be committed has its own already.
bool system_would_commit(size_t bytes) {
    void *trial = addresses_reserve(bytes);
    if (!trial)
        return true;
    bool is_granted = addresses_commit(trial, bytes);
    addresses_unreserve(trial, bytes);
    return is_granted;
}
