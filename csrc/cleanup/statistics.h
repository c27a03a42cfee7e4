/* Robust figures from a sample of a clip's frames. */
#ifndef HR_CLEANUP_STATISTICS_H
#define HR_CLEANUP_STATISTICS_H

#include "cleanup/work.h"
#include "math/selection.h"

/* Sampling every this many frames gives at most HR_MOST_SAMPLES, and no more than are useful. */
ptrdiff_t hr_sample_step(const hr_work *work);

/* One of three buffers, each with room for two values per sampled frame. */
static inline float *hr_sample_buffer(const hr_work *work, int number) {
    return work->samples + (ptrdiff_t)number * 2 * HR_MOST_SAMPLES;
}

static inline float hr_median(float *values, ptrdiff_t count) {
    return hr_select_rank(values, count, count / 2);
}

#endif
