#include "cleanup/parts.h"

#include "cleanup/tuning.h"

hr_limb hr_plan_bearing_limb(hr_bone_set *set, const hr_cleanup_request *request, int limb) {
    int side = limb % HR_SIDES;
    if (!hr_has_limb(request->source, side, hr_first_part(limb))) {
        return (hr_limb){.usable = false};
    }
    hr_vec bends_toward = {0, 0, hr_is_leg(limb) ? -1 : 1};
    return hr_plan_limb(set, request->target, side, hr_first_part(limb), bends_toward);
}

/* A ball on a limb belongs to the joint that it lies at. Returns -1 for none. */
static int group_of(const hr_body *body, hr_resting_ball ball, bool bends) {
    int part = ball.role < HR_BODY_ROLES ? hr_part_of(ball.role) : HR_HAND;
    if (part <= HR_CLAVICLE) {
        return bends && ball.role == HR_HEAD && hr_is_skinned(body) ? HR_SKULL : HR_TORSO;
    }
    int side = hr_side_of(ball.role), limb = side + (part < HR_UPPER_LEG ? HR_SIDES : 0);
    if (!hr_has_limb(body, side, hr_first_part(limb))) {
        return -1;
    }
    hr_vec joint = hr_rest_in_space(body, ball.bone).position;
    if (bends && ball.bone == hr_tip_bone(body, side) &&
        ball.centre.z - joint.z > HR_SHORTEST_TIP) {
        return HR_TIPS + side;
    }
    int step = part - hr_first_part(limb);
    if (step < 2) {
        hr_vec next = hr_rest_in_space(body, hr_limb_bone(body, side, part + 1)).position;
        double before = hr_distance(ball.centre, joint), after = hr_distance(ball.centre, next);
        if (fmin(before, after) > HR_AT_A_JOINT * (before + after)) {
            return -1;
        }
        step += after < before;
    }
    return step == 0 ? HR_TORSO : (step == 1 ? HR_JOINTS : HR_ENDS) + limb;
}

void hr_gather_bearers(hr_balls *balls, hr_bone_set *set, const hr_body *body, bool bends) {
    bool every_finger = bends && hr_is_skinned(body);
    for (int group = 0; group < HR_BALL_GROUPS; group++) {
        for (int number = 0; number < hr_ball_count(body); number++) {
            hr_resting_ball ball = hr_ball_of(body, number, every_finger);
            if (ball.role >= 0 && group_of(body, ball, bends) == group) {
                hr_add_ball(balls, set, body, ball);
            }
        }
        balls->start[group + 1] = balls->count;
    }
}
