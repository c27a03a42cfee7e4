/* A skinned head, which nods away from the floor when the arms are too short to hold it clear. For
 * kernels only. */
#pragma once

#include "cleanup/filters.h"
#include "cleanup/parts.h"
#include "cleanup/undersides.h"

typedef struct {
    hr_vec_track axis; /* in the head's frame; its length is the radians that raise it by 1 */
    float *give;       /* how far a nod may raise it */
    float *depth;      /* under the floor; once decided, how far it does rise */
} hr_nods;

static inline hr_point hr_middle_of_skull(const hr_balls *balls) {
    hr_point middle = {0, HR_ORIGIN};
    int first = balls->start[HR_SKULL], end = balls->start[HR_SKULL + 1];
    for (const hr_ball *ball = balls->ball + first; ball < balls->ball + end; ball++) {
        middle.slot = ball->centre.slot;
        middle.offset = hr_add(middle.offset, hr_scale(ball->centre.offset, 1.0 / (end - first)));
    }
    return middle;
}

/* Returns the give. A head that hangs straight down has none. */
HR_INLINE hr_lanes hr_measure_nod(const hr_nods *nods, hr_point middle, const hr_poses *world,
                                  hr_lanes depth, ptrdiff_t frame) {
    hr_vecs axis =
        hr_vecs_cross(hr_vecs_splat(middle.offset), hr_up_in(world[middle.slot].rotation));
    hr_lanes squared_lever = hr_vecs_dot(axis, axis) + 1e-12f;
    hr_lanes give = HR_LARGEST_NOD * squared_lever / (float)(hr_length(middle.offset) + 1e-6);
    hr_store_vecs(nods->axis, frame, hr_vecs_scale(axis, 1.0f / squared_lever));
    hr_store(nods->give + frame, give);
    hr_store(nods->depth + frame, depth);
    return give;
}

static inline void hr_decide_nods(const hr_nods *nods, const hr_run *run, const float *lift) {
    for (ptrdiff_t i = 0; i < run->frames; i += HR_LANES) {
        hr_store(nods->depth + i,
                 hr_max(hr_load(nods->depth + i) - hr_load(lift + i), hr_splat(0)));
    }
    hr_smooth_in_place(run, nods->depth, HR_SUPPORT_BLEND_S);
}

static inline void hr_nod(const hr_nods *nods, hr_block block, int32_t bone) {
    hr_lanes rise = hr_min(hr_load(nods->depth + block.first), hr_load(nods->give + block.first));
    if (hr_any(hr_less(hr_splat(0), rise))) {
        hr_vecs half = hr_vecs_scale(hr_load_vecs(nods->axis, block.first), rise * 0.5f);
        hr_turn_locally(block, bone,
                        hr_quats_normalize((hr_quats){half.x, half.y, half.z, hr_splat(1)}));
    }
}
