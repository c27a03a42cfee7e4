/* The mean, one quantile and the maximum of a long series, in little more than one pass. */
#pragma once

#include <stddef.h>

#include "math/backend.h"

/* The quantile is exact, and interpolated between ranks as NumPy's is. The worst frame is the first
 * that holds the maximum. */
enum { HR_MEAN, HR_QUANTILE, HR_MAXIMUM, HR_WORST_FRAME, HR_FIGURES };

/* From `values` [rows][count] to `figures` [rows][HR_FIGURES]. `count` is positive, `share` is in
 * [0, 1], and `scratch` holds `count` + 1 floats. */
typedef void hr_summarize_fn(const float *values, ptrdiff_t rows, ptrdiff_t count, double share,
                             float *scratch, double *figures);
HR_DECLARE_KERNEL(hr_summarize_fn, hr_summarize);
