/* A body that lies or is upside down faces nowhere. Across such frames, its heading turns evenly,
 * the short way, from the last one that it had to the next. */
#include "cleanup/work.h"

static void bridge(float *heading, ptrdiff_t from, ptrdiff_t to) {
    double turn = remainder(heading[to] - heading[from], 2 * HR_PI);
    for (ptrdiff_t i = from + 1; i < to; i++) {
        heading[i] = (float)(heading[from] + turn * (double)(i - from) / (double)(to - from));
    }
}

static void repeat(float *heading, ptrdiff_t first, ptrdiff_t stop, float value) {
    for (ptrdiff_t i = first; i < stop; i++) {
        heading[i] = value;
    }
}

void hr_bridge_heading(const hr_work *work) {
    float *heading = work->tracks.heading, best = 0;
    const float *upright = work->tracks.upright;
    for (ptrdiff_t i = 0; i < work->frames; i++) {
        best = upright[i] > best ? upright[i] : best;
    }
    /* A clip that is never upright goes by its most upright frames. */
    float enough = fminf(HR_UPRIGHT_ENOUGH, 0.9f * best);
    ptrdiff_t known = -1;
    for (ptrdiff_t i = 0; i < work->frames; i++) {
        if (upright[i] >= enough) {
            if (known < 0) {
                repeat(heading, 0, i, heading[i]);
            } else if (i > known + 1) {
                bridge(heading, known, i);
            }
            known = i;
        }
    }
    repeat(heading, known + 1, work->frames, known < 0 ? 0 : heading[known]);
}
