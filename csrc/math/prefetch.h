/* A hint for reads that the hardware's prefetcher cannot foresee. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* Asks for the cache line `bytes` past `base`. The address need not be valid. */
static inline void hr_prefetch(const void *base, ptrdiff_t bytes) {
#if defined(__GNUC__)
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    __builtin_prefetch((const void *)((uintptr_t)base + (uintptr_t)bytes));
#else
    (void)base, (void)bytes;
#endif
}
