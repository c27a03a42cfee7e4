/* The tip of a skinned foot, which bends against the floor. For kernels only. */
#pragma once

#include "cleanup/parts.h"
#include "cleanup/undersides.h"

typedef struct {
    int32_t slot; /* of the foot's last bone */
    int side;
    bool is_toe;
    hr_vec up, ahead; /* in that bone's frame */
} hr_tip;

typedef struct {
    hr_lanes upward, downward; /* radians; neither is negative */
} hr_tip_bend;

static inline hr_tip hr_plan_tip(hr_bone_set *set, const hr_planning *planning, int side) {
    const hr_body *body = planning->request->target;
    hr_quat back = hr_inverse(hr_rest_in_space(body, hr_tip_bone(body, side)).rotation);
    return (hr_tip){hr_include(set, hr_tip_bone(body, side)), side,
                    planning->plan->foot[side].has_toe, hr_rotate(back, HR_AXIS_Y),
                    hr_rotate(back, HR_AXIS_Z)};
}

HR_INLINE hr_quats hr_tip_turn(const hr_tip *tip, hr_lanes upward) {
    return hr_turn_about(hr_vecs_splat(hr_cross(tip->ahead, tip->up)), upward);
}

/* Toes bend up. On an upturned foot, as in kneeling, they curl instead. Bends them in `world`. */
static inline hr_tip_bend hr_bend_tip(const hr_tip *tip, const hr_balls *balls, hr_poses *world,
                                      hr_lanes floor) {
    int group = HR_TIPS + tip->side;
    hr_tip_bend bend = {hr_splat(0), hr_splat(0)};
    if (!hr_any(hr_less(hr_underside(balls, group, world), floor))) {
        return bend;
    }
    hr_poses *bone = &world[tip->slot];
    hr_lanes room = bone->position.y - floor;
    hr_vecs up = hr_up_in(bone->rotation);
    hr_lanes flat = hr_vecs_dot(up, hr_vecs_splat(tip->up));
    hr_lanes steep = -hr_vecs_dot(up, hr_vecs_splat(tip->ahead));
    hr_lanes size = hr_max(hr_sqrt(flat * flat + steep * steep), hr_splat(0.3f));
    hr_lanes pitch = hr_atan2(steep, flat);
    for (int i = balls->start[group]; i < balls->start[group + 1]; i++) {
        const hr_ball *ball = &balls->ball[i];
        float ahead = (float)hr_dot(ball->centre.offset, tip->ahead);
        float above = (float)hr_dot(ball->centre.offset, tip->up);
        hr_lanes aside =
            hr_vecs_dot(up, hr_vecs_splat(ball->centre.offset)) - flat * above + steep * ahead;
        hr_lanes sine =
            hr_clamp((room + aside - ball->radius) / (size * hypotf(ahead, above)), -1, 1);
        hr_lanes allowed = hr_atan2(sine, hr_sqrt(1.0f - sine * sine));
        hr_lanes slope = pitch - atan2f(above, ahead);
        hr_lanes meets = 1.0f - hr_faded(sine, HR_TIP_CLEAR);
        bend.upward = hr_max(bend.upward, (slope - allowed) * meets);
        bend.downward = hr_max(bend.downward, (HR_PI_F - hr_abs(slope) - allowed) * meets);
    }
    hr_lanes sole_down = hr_faded(flat, HR_SOLE_DOWN);
    float most = tip->is_toe ? HR_LARGEST_TOE_BEND : HR_LARGEST_TOE_CURL;
    bend.upward = hr_clamp(bend.upward, 0, most) * sole_down;
    bend.downward = hr_clamp(bend.downward, 0, HR_LARGEST_TOE_CURL) * (1.0f - sole_down);
    bone->rotation = hr_quats_mul(bone->rotation, hr_tip_turn(tip, bend.upward - bend.downward));
    return bend;
}
