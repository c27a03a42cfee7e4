/* The mean, one quantile and the maximum of a long series, in little more than one pass. */
#ifndef HR_STATISTICS_H
#define HR_STATISTICS_H

#include <stddef.h>

#include "math/backend.h"

/* Has the layout of one row of a float64 array. */
typedef struct {
    double mean;
    double quantile; /* exact, and interpolated between ranks as NumPy's is */
    double maximum;
    double worst_index; /* the first that holds the maximum */
} hr_summary;

/* `count` is positive, `share` is in [0, 1], and `scratch` holds `count` + 1 floats. */
typedef hr_summary hr_summarize_fn(const float *values, ptrdiff_t count, double share,
                                   float *scratch);
HR_DECLARE_KERNEL(hr_summarize_fn, hr_summarize);

#endif
