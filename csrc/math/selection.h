/* Order statistics without sorting. */
#ifndef HR_SELECTION_H
#define HR_SELECTION_H

#include <stddef.h>
#include <stdint.h>

/* A repeatable, evenly spread choice from [0, limit). `*state` may start at any value. */
static inline ptrdiff_t hr_random_below(uint32_t *state, ptrdiff_t limit) {
    *state = *state * 1664525U + 1013904223U;
    return (ptrdiff_t)(*state * 0x1p-32 * (double)limit);
}

/* The value that sorting would put at `rank`, in linear time on average whatever the order.
 * Reorders the values; 0 <= rank < count. */
float hr_select_rank(float *values, ptrdiff_t count, ptrdiff_t rank);

#endif
