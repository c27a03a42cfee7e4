#include "edit/signs.h"

#include "skeleton/lanes_signs.h"

static void settle_doubles(double (*poses)[HR_POSE_WIDTH], ptrdiff_t frames, ptrdiff_t bones) {
    static const double IDENTITY[4] = {0, 0, 0, 1};
    for (ptrdiff_t at = 0; at < frames * bones; at++) {
        double *own = poses[at] + 3;
        const double *last = at < bones ? IDENTITY : poses[at - bones] + 3;
        if (own[0] * last[0] + own[1] * last[1] + own[2] * last[2] + own[3] * last[3] < 0) {
            for (int part = 0; part < 4; part++) {
                own[part] = -own[part];
            }
        }
    }
}

void HR_KERNEL(hr_settle_signs)(void *poses, ptrdiff_t frames, ptrdiff_t bones, bool is_double) {
    if (is_double) {
        settle_doubles(poses, frames, bones);
        return;
    }
    for (ptrdiff_t first = 0, stride = bones * HR_POSE_WIDTH; first < frames;
         first += HR_MAX_LANES) {
        float *rows = (float *)poses + first * stride;
        ptrdiff_t count = frames - first < HR_MAX_LANES ? frames - first : HR_MAX_LANES;
        hr_settle_rows(rows, first ? rows - stride : NULL, count, bones);
    }
}
