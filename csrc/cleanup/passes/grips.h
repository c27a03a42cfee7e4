/* A hand that bears on the floor is anchored like a foot, so it slides only as the source's does.
 * For kernels only. */
#pragma once

#include "cleanup/limb.h"
#include "cleanup/passes/anchor.h"
#include "cleanup/passes/outputs.h"

HR_INLINE hr_lanes hr_wrist_speed(const hr_run *run, const hr_clearances_output *source, int side,
                                  ptrdiff_t frame) {
    hr_lanes x = hr_change(source->wrist_x[side], frame),
             z = hr_change(source->wrist_z[side], frame);
    return hr_sqrt(x * x + z * z) * (float)run->job->fps;
}

/* Returns whether the hand ever bears. */
static inline bool hr_find_grips(const hr_run *run, const hr_clearances_output *source,
                                 const hr_supports_output *target, int side, float *pin) {
    hr_lanes most = hr_splat(0);
    for (ptrdiff_t i = 0; i < run->frames; i += HR_LANES) {
        hr_lanes low = hr_faded(hr_load(source->of[HR_ENDS + HR_SIDES + side] + i), HR_PIN_HEIGHT);
        hr_lanes firm = low * hr_faded(hr_wrist_speed(run, source, side, i), HR_PIN_SPEED) *
                        hr_load(target->limb[HR_SIDES + side].contact + i);
        hr_store(pin + i, firm);
        most = hr_max(most, firm);
    }
    return hr_any(hr_less(hr_splat(0), most));
}

/* An arm's `shift_x` and `shift_z` go in as the path of its wrist. Uses five spare tracks. */
static inline void hr_grip_floor(const hr_run *run, const hr_clearances_output *source,
                                 const hr_supports_output *target, int side) {
    const hr_arm_measures *arm = &target->arm[side];
    hr_anchoring hand = {run->spare[2], run->spare[3], run->spare[4]};
    float *pin = run->spare[1], scale = run->plan->travel_scale;
    if (scale == 0 || !hr_find_grips(run, source, target, side, pin)) {
        hr_clear(run, arm->shift_x);
        hr_clear(run, arm->shift_z);
        return;
    }
    hr_envelop(run, pin, HR_PIN_BLEND_S);
    hr_extend(run, arm->shift_x, 1);
    hr_extend(run, arm->shift_z, 1);
    for (ptrdiff_t i = 0; i < run->frames; i += HR_LANES) {
        hr_lanes cut = hr_faded(hr_wrist_speed(run, source, side, i), HR_CUT_SPEED);
        hr_lanes firm = hr_load(pin + i) * (1.0f - cut);
        hr_lanes x = hr_change(source->wrist_x[side], i) * scale - hr_change(arm->shift_x, i);
        hr_lanes z = hr_change(source->wrist_z[side], i) * scale - hr_change(arm->shift_z, i);
        hr_store(hand.x + i, firm * x);
        hr_store(hand.z + i, firm * z);
        hr_store(hand.slack + i, (1.0f - firm) * (1.0f - firm) + HR_PINNED_SLACK);
    }
    hr_anchor_hand(hand, run->frames, run->job->fps);
    for (ptrdiff_t i = 0; i < run->frames; i += HR_LANES) {
        hr_vecs span = hr_vecs_add(hr_load_vecs(arm->upper, i), hr_load_vecs(arm->lower, i));
        hr_vecs shift = {hr_load(hand.x + i), hr_splat(0), hr_load(hand.z + i)};
        shift = hr_at_most(shift, hr_vecs_length(span) * HR_LARGEST_GRIP);
        hr_store(arm->shift_x + i, shift.x);
        hr_store(arm->shift_z + i, shift.z);
    }
}
