#include "cleanup/statistics.h"

#define SAMPLES_PER_SECOND 30

ptrdiff_t hr_sample_step(const hr_work *work) {
    double useful = fmin(round(work->job->fps / SAMPLES_PER_SECOND), HR_WIDEST_WINDOW);
    return (ptrdiff_t)fmax(useful, ceil((double)work->frames / HR_MOST_SAMPLES));
}

/* Moves the values under `limit` to the front, without a branch to mispredict, and counts them. */
static ptrdiff_t partition(float *values, ptrdiff_t count, float limit) {
    ptrdiff_t under = 0;
    for (ptrdiff_t i = 0; i < count; i++) {
        float value = values[i];
        values[i] = values[under];
        values[under] = value;
        under += value < limit;
    }
    return under;
}

float hr_ranked(float *values, ptrdiff_t count, ptrdiff_t rank) {
    while (count > 1) {
        float pivot = values[count / 2];
        ptrdiff_t under = partition(values, count, pivot);
        if (rank < under) {
            count = under;
            continue;
        }
        if (under == 0) { /* the pivot is the least, and may be repeated */
            under = partition(values, count, nextafterf(pivot, INFINITY));
            if (rank < under || under == 0) {
                return pivot;
            }
        }
        values += under;
        count -= under;
        rank -= under;
    }
    return values[0];
}
