// Arrays of bits.
#pragma once

#include "core/base/base.h"

static inline bool bitmap_get(const uint64_t *bitmap, size_t index) {
    return bitmap[index / 64] >> (index % 64) & 1;
}

static inline void bitmap_put(uint64_t *bitmap, size_t index, bool bit) {
    uint64_t mask = UINT64_C(1) << (index % 64);
    bitmap[index / 64] = bit ? bitmap[index / 64] | mask : bitmap[index / 64] & ~mask;
}

// Sets a bit that other threads may set too. Returns false if it was set already.
static inline bool bitmap_claim(uint64_t *bitmap, size_t index) {
    uint64_t *word = &bitmap[index / 64], mask = UINT64_C(1) << (index % 64);
    return !(__atomic_load_n(word, __ATOMIC_RELAXED) & mask) &&
           !(__atomic_fetch_or(word, mask, __ATOMIC_SEQ_CST) & mask);
}

// Sets the bits from `start` up to `end`. Other threads may set those around them.
static inline void bitmap_claim_range(uint64_t *bitmap, size_t start, size_t end) {
    for (size_t index = start; index < end; index = (index | 63) + 1) {
        size_t count = MIN(end - index, 64 - index % 64);
        uint64_t mask = UINT64_MAX >> (64 - count) << (index % 64);
        if (count == 64)
            __atomic_store_n(&bitmap[index / 64], mask, __ATOMIC_RELAXED);
        else
            __atomic_fetch_or(&bitmap[index / 64], mask, __ATOMIC_SEQ_CST);
    }
}

// The first index from `start` whose bit is `bit`, or `end` if there is none before it.
static inline size_t bitmap_find(const uint64_t *bitmap, size_t start, size_t end, bool bit) {
    for (size_t index = start; index < end; index = (index | 63) + 1) {
        uint64_t word = (bit ? bitmap[index / 64] : ~bitmap[index / 64]) >> (index % 64);
        if (word)
            return MIN(index + (size_t)__builtin_ctzl(word), end);
    }
    return end;
}
