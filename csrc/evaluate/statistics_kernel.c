#include "evaluate/statistics.h"

#include "math/lanes.h"
#include "math/selection.h"

enum { CHUNK = 512 };

/* Adds one chunk to `*sum`, and returns its maximum. */
static float add_chunk(const float *values, ptrdiff_t count, double *sum) {
    hr_lanes sums = hr_splat(0), peaks = hr_splat(-INFINITY);
    ptrdiff_t whole = count - count % HR_LANES;
    for (ptrdiff_t i = 0; i < whole; i += HR_LANES) {
        sums += hr_load(values + i);
        peaks = hr_max(hr_load(values + i), peaks);
    }
    float lane_sums[HR_LANES], lane_peaks[HR_LANES], peak = -INFINITY;
    hr_store(lane_sums, sums);
    hr_store(lane_peaks, peaks);
    for (int lane = 0; lane < HR_LANES; lane++) {
        *sum += lane_sums[lane];
        peak = lane_peaks[lane] > peak ? lane_peaks[lane] : peak;
    }
    for (ptrdiff_t i = whole; i < count; i++) {
        *sum += values[i];
        peak = values[i] > peak ? values[i] : peak;
    }
    return peak;
}

static void summarize_row(const float *values, ptrdiff_t count, double share, float *scratch,
                          double *figures) {
    double sum = 0;
    float maximum = -INFINITY;
    ptrdiff_t worst = 0;
    for (ptrdiff_t first = 0; first < count; first += CHUNK) {
        float peak = add_chunk(values + first, count - first < CHUNK ? count - first : CHUNK, &sum);
        if (peak > maximum) {
            maximum = peak;
            worst = first;
        }
    }
    while (values[worst] != maximum && worst + 1 < count) {
        worst++;
    }
    hr_quantile q = HR_KERNEL(hr_find_quantile)(values, count, share, scratch);
    figures[HR_MEAN] = sum / (double)count;
    figures[HR_QUANTILE] = q.below + (q.above - q.below) * q.part;
    figures[HR_MAXIMUM] = maximum;
    figures[HR_WORST_FRAME] = (double)worst;
}

void HR_KERNEL(hr_summarize)(const float *values, ptrdiff_t rows, ptrdiff_t count, double share,
                             float *scratch, double *figures) {
    for (ptrdiff_t row = 0; row < rows; row++) {
        summarize_row(values + row * count, count, share, scratch, figures + row * HR_FIGURES);
    }
}
