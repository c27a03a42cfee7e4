/* Gives each quaternion the sign that is nearer to the frame before. For kernels only.
 *
 * Here a lane is a bone, so a group of bones walks down the frames and no lane waits for another.
 */
#pragma once

#include "math/lanes_transpose.h"
#include "math/prefetch.h"
#include "skeleton/pose_array.h"

/* Edits packed `rows` [frames][bones][7], and fetches those HR_MAX_LANES frames on. `before` is the
 * row before them; without one, they start from the identity. */
HR_INLINE void hr_settle_rows(float *rows, const float *before, ptrdiff_t frames, ptrdiff_t bones) {
    static const float IDENTITY[4] = {0, 0, 0, 1};
    /* With too few bones, every lane holds the same one. The last group overlaps the others. */
    ptrdiff_t group = bones < HR_LANES ? 1 : HR_LANES, step = bones < HR_LANES ? 0 : HR_POSE_WIDTH;
    ptrdiff_t stride = bones * HR_POSE_WIDTH;
    for (ptrdiff_t bone = 0; bone < bones; bone += group) {
        ptrdiff_t at = (bone + group > bones ? bones - group : bone) * HR_POSE_WIDTH;
        hr_quats last =
            before ? hr_load_rotations(before + at, step) : hr_quats_splat_floats(IDENTITY);
        for (ptrdiff_t frame = 0; frame < frames; frame++) {
            float *pose = rows + frame * stride + at;
            /* In the order of memory, which is far quicker to fetch than that of this walk. */
            ptrdiff_t ahead = HR_MAX_LANES * stride + at * frames + frame * group * HR_POSE_WIDTH;
            for (ptrdiff_t line = 0; line < (HR_LANES + 1) / 2; line++) {
                hr_prefetch(rows, ahead * (ptrdiff_t)sizeof(float) + line * HR_ALIGNMENT);
            }
            hr_quats own = hr_load_rotations(pose, step);
            hr_mask flipped = hr_less(hr_quats_dot(own, last), hr_splat(0));
            if (hr_any(flipped)) {
                own = hr_quats_select(flipped, hr_quats_scale(own, hr_splat(-1)), own);
                hr_store_rotations(pose, step, own);
            }
            last = own;
        }
    }
}
