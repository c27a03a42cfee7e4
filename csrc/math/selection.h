/* Order statistics without sorting. */
#pragma once

#include <assert.h>
#include <stddef.h>
#include <stdint.h>

#include "math/backend.h"

/* A repeatable, evenly spread choice from [0, limit). `*state` may start at any value. */
static inline ptrdiff_t hr_random_below(uint32_t *state, ptrdiff_t limit) {
    *state = *state * 1664525U + 1013904223U;
    return (ptrdiff_t)(*state * 0x1p-32 * (double)limit);
}

/* The value that sorting would put at `rank`, in linear time on average whatever the order.
 * Reorders the values, so that none after `rank` is smaller. */
float hr_select_rank(float *values, ptrdiff_t count, ptrdiff_t rank);

/* The upper one, for an even count. Reorders the values. */
static inline float hr_median(float *values, ptrdiff_t count) {
    return hr_select_rank(values, count, count / 2);
}

/* The values whose ranks lie on either side of a quantile, which is `part` of the way between. */
typedef struct {
    double below, above, part;
} hr_quantile;

/* Leaves the values alone, and takes little more than one pass over a long series. `share` is in
 * [0, 1], and `kept` is scratch for `count` + 1 floats. */
typedef hr_quantile hr_find_quantile_fn(const float *values, ptrdiff_t count, double share,
                                        float *kept);
HR_DECLARE_KERNEL(hr_find_quantile_fn, hr_find_quantile);
