/* A skinned head, which nods away from the floor when the arms are too short to hold it clear. For
 * kernels only. */
#pragma once

#include "cleanup/filters.h"
#include "cleanup/parts.h"
#include "cleanup/undersides.h"

typedef struct {
    hr_vec_track turn; /* half the rotation vector of the largest nod, in the head's frame */
    float *give;       /* how far that raises its underside */
    float *depth;      /* under the floor; once decided, the share of that nod */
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

HR_INLINE hr_quats hr_nod_by(hr_vecs half_turn) {
    return hr_quats_normalize((hr_quats){half_turn.x, half_turn.y, half_turn.z, hr_splat(1)});
}

/* Nods the head in `world`, and returns the give. A head that hangs straight down has none. */
HR_INLINE hr_lanes hr_try_nod(const hr_nods *nods, const hr_balls *balls, hr_point middle,
                              hr_poses *world, hr_lanes underside, ptrdiff_t frame) {
    hr_quats *head = &world[middle.slot].rotation;
    hr_vec lever = hr_scale(hr_unit(middle.offset), HR_LARGEST_NOD / 2);
    hr_vecs turn = hr_vecs_cross(hr_vecs_splat(lever), hr_up_in(*head));
    *head = hr_quats_mul(*head, hr_nod_by(turn));
    hr_lanes give = hr_max(hr_underside(balls, HR_SKULL, world) - underside, hr_splat(0));
    hr_store_vecs(nods->turn, frame, turn);
    hr_store(nods->give + frame, give);
    return give;
}

static inline void hr_decide_nods(const hr_nods *nods, const hr_run *run, const float *lift) {
    for (ptrdiff_t i = 0; i < run->frames; i += HR_LANES) {
        hr_lanes left = hr_load(nods->depth + i) - hr_load(lift + i);
        hr_store(nods->depth + i, hr_clamp(left / (hr_load(nods->give + i) + HR_FLESH_GIVE), 0, 1));
    }
    hr_smooth_in_place(run, nods->depth, HR_SUPPORT_BLEND_S);
}

static inline void hr_nod(const hr_nods *nods, hr_block block, int32_t bone) {
    hr_lanes share = hr_load(nods->depth + block.first);
    if (hr_any(hr_less(hr_splat(0), share))) {
        hr_vecs turn = hr_load_vecs(nods->turn, block.first);
        hr_turn_locally(block, bone, hr_nod_by(hr_vecs_scale(turn, share)));
    }
}
