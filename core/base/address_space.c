#include "core/base/address_space.h"

#include "core/base/file.h"

#include <pthread.h>
#include <sys/mman.h>
#include <sys/resource.h>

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

// A kernel without huge pages refuses both, and has small ones anyway.
void addresses_set_huge(const void *start, size_t bytes, bool is_huge) {
    size_t offset = (uintptr_t)start % PAGE_BYTES;
    madvise((char *)start - offset, offset + bytes, is_huge ? MADV_HUGEPAGE : MADV_NOHUGEPAGE);
}

void addresses_release(const void *start, size_t bytes) {
    uintptr_t first = align_up((uintptr_t)start, PAGE_BYTES);
    uintptr_t end = ((uintptr_t)start + bytes) / PAGE_BYTES * PAGE_BYTES;
    if (first < end)
        CHECK(madvise((void *)first, end - first, MADV_DONTNEED) == 0);
}

// Touching the first byte of a huge page makes its last part resident too.
bool system_grants_huge_page(void) {
    void *trial = addresses_reserve(2 * HUGE_PAGE_BYTES);
    if (!trial)
        return false;
    char *page = (char *)align_up((uintptr_t)trial, HUGE_PAGE_BYTES);
    unsigned char residency = 0;
    if (addresses_commit(page, HUGE_PAGE_BYTES)) {
        addresses_set_huge(page, HUGE_PAGE_BYTES, true);
        *(volatile char *)page = 1;
        CHECK(mincore(page + HUGE_PAGE_BYTES - PAGE_BYTES, PAGE_BYTES, &residency) == 0);
    }
    addresses_unreserve(trial, 2 * HUGE_PAGE_BYTES);
    return residency & 1;
}

static bool may_have_strict_overcommit;

static void read_overcommit_mode(void) {
    char *mode = file_read("/proc/sys/vm/overcommit_memory", &(size_t){0});
    may_have_strict_overcommit = !mode || *mode == '2';
    free(mode);
}

static bool system_may_refuse(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, read_overcommit_mode);
    struct rlimit data;
    CHECK(getrlimit(RLIMIT_DATA, &data) == 0);
    return may_have_strict_overcommit || data.rlim_cur != RLIM_INFINITY;
}

// A trial waits for any thread that is faulting pages in, so it is made only if it could fail. A
// lack of addresses is no answer, since what is to be committed has its own already.
bool system_would_commit(size_t bytes) {
    if (!system_may_refuse())
        return true;
    void *trial = addresses_reserve(bytes);
    if (!trial)
        return true;
    bool is_granted = addresses_commit(trial, bytes);
    addresses_unreserve(trial, bytes);
    return is_granted;
}
