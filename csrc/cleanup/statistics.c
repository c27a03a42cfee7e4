#include "cleanup/statistics.h"

#define SAMPLES_PER_SECOND 30

ptrdiff_t hr_sample_step(const hr_work *work) {
    double useful = fmin(round(work->job->fps / SAMPLES_PER_SECOND), HR_WIDEST_WINDOW);
    return (ptrdiff_t)fmax(useful, ceil((double)work->frames / HR_MOST_SAMPLES));
}
