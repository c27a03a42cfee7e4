#include "text/survey.h"

#include "math/lanes_transpose.h"

static bool is_bad(const float *pose) {
    bool finite = true;
    for (int i = 0; i < HR_POSE_WIDTH; i++) {
        finite = finite && isfinite(pose[i]);
    }
    return !finite || (pose[3] == 0 && pose[4] == 0 && pose[5] == 0 && pose[6] == 0);
}

/* May also be true of very large values. */
HR_INLINE bool may_be_bad(const float *poses) {
    hr_lanes sum = hr_load(poses);
    for (ptrdiff_t i = 1; i < HR_POSE_WIDTH; i++) {
        sum += hr_load(poses + i * HR_LANES);
    }
    hr_quats q = hr_load_rotations(poses, HR_POSE_WIDTH);
    return hr_any(~(hr_is_finite(sum) & hr_less(hr_splat(0), hr_quats_dot(q, q))));
}

ptrdiff_t HR_KERNEL(hr_find_bad_pose)(const float *poses, ptrdiff_t count) {
    ptrdiff_t at = 0;
    while (at + HR_LANES <= count && !may_be_bad(poses + at * HR_POSE_WIDTH)) {
        at += HR_LANES;
    }
    while (at < count && !is_bad(poses + at * HR_POSE_WIDTH)) {
        at++;
    }
    return at;
}

void HR_KERNEL(hr_measure_strays)(const float *poses, ptrdiff_t frames, ptrdiff_t width,
                                  const float *rest, float *farthest) {
    for (ptrdiff_t frame = 0; frame < frames; frame++, poses += width) {
        for (ptrdiff_t i = 0; i < width; i++) {
            float distance = fabsf(poses[i] - rest[i]);
            farthest[i] = distance > farthest[i] ? distance : farthest[i];
        }
    }
}
