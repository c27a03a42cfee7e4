/* How low a group of balls reaches, on one frame per lane. For kernels only. */
#pragma once

#include "cleanup/edits.h"
#include "cleanup/solids.h"

/* The vertical, in the frame of a bone with this world rotation. */
HR_INLINE hr_vecs hr_up_in(hr_quats q) {
    return (hr_vecs){2.0f * (q.x * q.y + q.w * q.z), 1.0f - 2.0f * (q.x * q.x + q.z * q.z),
                     2.0f * (q.y * q.z - q.w * q.x)};
}

/* HR_FARTHEST for an empty group. */
static inline hr_lanes hr_underside(const hr_balls *balls, int group, const hr_poses *world) {
    hr_lanes lowest = hr_splat(HR_FARTHEST);
    const hr_ball *ball = balls->ball + balls->start[group],
                  *end = balls->ball + balls->start[group + 1];
    while (ball < end) {
        int32_t slot = ball->centre.slot;
        hr_vecs up = hr_up_in(world[slot].rotation);
        for (; ball < end && ball->centre.slot == slot; ball++) {
            hr_lanes above = hr_vecs_dot(up, hr_vecs_splat(ball->centre.offset)) - ball->radius;
            lowest = hr_min(lowest, world[slot].position.y + above);
        }
    }
    return lowest;
}
