/* Gives each quaternion the sign that is nearer to the frame before, or at first to the identity.
 */
#include "cleanup/edits.h"

static void align_bone(float *pose, const float *before, ptrdiff_t stride) {
    for (int lane = 0; lane < HR_LANES; lane++, before = pose, pose += stride) {
        float dot =
            pose[3] * before[3] + pose[4] * before[4] + pose[5] * before[5] + pose[6] * before[6];
        for (int number = 3; dot < 0 && number < HR_POSE_WIDTH; number++) {
            pose[number] = -pose[number];
        }
    }
}

/* Rotations that are all within 90 degrees of the one before the block need no closer look. */
HR_INLINE bool may_flip(const float *pose, const float *before, ptrdiff_t stride) {
    hr_quats last = hr_quats_splat_floats(before + 3);
    return hr_any(hr_less(hr_quats_dot(hr_load_rotations(pose, stride), last), hr_splat(0.71f)));
}

void HR_KERNEL(hr_align_signs)(const void *state, const hr_run *run, hr_block block) {
    (void)state;
    /* A block may be a copy, so the frame before its first row is only in the target. */
    const float *own =
        block.first % HR_MAX_LANES ? block.poses : run->job->target + block.first * block.stride;
    static const float unturned[HR_POSE_WIDTH] = {[HR_POSE_WIDTH - 1] = 1};
    for (ptrdiff_t at = 0; at < block.stride; at += HR_POSE_WIDTH) {
        /* This is the last step on a block, so it fetches the next, a share for each bone. */
        ptrdiff_t ahead = (block.stride * HR_MAX_LANES + at * HR_LANES) * (ptrdiff_t)sizeof(float);
        for (ptrdiff_t line = 0; line < HR_LANES / 2; line++) {
            hr_prefetch(block.poses, ahead + line * HR_ALIGNMENT);
        }
        const float *before = block.first > 0 ? own - block.stride + at : unturned;
        if (may_flip(block.poses + at, before, block.stride)) {
            align_bone(block.poses + at, before, block.stride);
        }
    }
}
