/* Rest normalisation: swings each limb, with all that it carries, onto the character's axes.
 * Pelvis, spine, neck, head and clavicles stay, because their rest is anatomy and not pose. */
#include "skeleton/rest.h"

#include "skeleton/landmarks.h"

static const double STRAIGHT_LEG = 15 * HR_DEGREE;
/* A smaller bend is anatomy, and says nothing about the elbow's hinge. */
static const double BENT_ELBOW = 25 * HR_DEGREE;
/* An arm nearer than this to the forward axis was not lowered about it. */
static const double REACHING_ARM = 45 * HR_DEGREE;

static void turn_subtree(hr_body *body, int32_t top, hr_quat turn) {
    hr_vec pivot = body->rest[top].position;
    hr_pose motion = {hr_sub(pivot, hr_rotate(turn, pivot)), turn};
    for (int32_t bone = 0; bone < body->rig.tree.bones; bone++) {
        if (hr_is_carried_by(body, bone, top)) {
            body->rest[bone] = hr_compose(motion, body->rest[bone]);
        }
    }
}

static void swing_onto(hr_body *body, int role, hr_vec from, hr_vec to) {
    if (hr_has_role(body, role)) {
        turn_subtree(body, body->rig.bone[role], hr_swing(from, to, body->forward));
    }
}

static void roll_onto(hr_body *body, int role, hr_vec axis, hr_vec from, hr_vec to) {
    turn_subtree(body, body->rig.bone[role], hr_about(axis, hr_angle_about(axis, from, to)));
}

static hr_vec forearm(const hr_body *body, int side) {
    int elbow = hr_limb_role(side, HR_LOWER_ARM), hand = hr_limb_role(side, HR_HAND);
    if (hr_has_role(body, elbow) && !hr_has_role(body, hand)) {
        return hr_bone_extent(body, body->rig.bone[elbow]);
    }
    return hr_rest_segment(body, elbow, hand);
}

static void raise_arm(hr_body *body, int side, hr_vec outward, bool rolls) {
    int shoulder = hr_limb_role(side, HR_UPPER_ARM), hand = hr_limb_role(side, HR_HAND);
    hr_vec upper = hr_rest_segment(body, shoulder, hand);
    rolls = rolls && hr_length(upper) > 0;
    /* Raising about the forward axis first undoes an A-pose exactly. The shortest swing alone
     * would leave a roll on any arm that also points a little forward. */
    if (rolls && fabs(hr_dot(hr_unit(upper), body->forward)) < cos(REACHING_ARM)) {
        roll_onto(body, shoulder, body->forward, upper, outward);
    }
    swing_onto(body, shoulder, hr_rest_segment(body, shoulder, hand), outward);
    if (rolls && hr_angle_between(forearm(body, side), outward) > BENT_ELBOW) {
        roll_onto(body, shoulder, outward, forearm(body, side), body->forward);
    }
    swing_onto(body, hr_limb_role(side, HR_LOWER_ARM), forearm(body, side), outward);
}

static void level_hand(hr_body *body, int side, hr_vec outward, hr_vec bare_turn) {
    int hand = hr_limb_role(side, HR_HAND);
    hr_vec palm = hr_find_knuckles(hr_at_rest(body), side).from_wrist;
    if (hr_length(palm) > HR_NEGLIGIBLE * body->leg_length) {
        swing_onto(body, hand, palm, outward);
        hr_vec back = hr_cross(hr_find_knuckles(hr_at_rest(body), side).line, body->left);
        if (hr_length(back) > HR_NEGLIGIBLE * body->leg_length) {
            roll_onto(body, hand, outward, back, body->up);
        }
    } else if (hr_has_role(body, hand) && !hr_is_zero(bare_turn)) {
        double sign = side == HR_LEFT ? 1 : -1;
        hr_vec axis =
            hr_rotate(body->frame, (hr_vec){bare_turn.x, sign * bare_turn.y, sign * bare_turn.z});
        turn_subtree(body, body->rig.bone[hand], hr_about(hr_unit(axis), hr_length(axis)));
    }
}

static void straighten_leg(hr_body *body, int side, bool keeps_foot_flat) {
    int hip = hr_limb_role(side, HR_UPPER_LEG), knee = hr_limb_role(side, HR_LOWER_LEG);
    int foot = hr_limb_role(side, HR_FOOT);
    hr_vec down = hr_scale(body->up, -1), thigh = hr_rest_segment(body, hip, foot);
    if (hr_length(thigh) == 0 || hr_angle_between(thigh, down) <= STRAIGHT_LEG) {
        return;
    }
    int32_t ankle = body->rig.bone[foot];
    hr_quat flat = ankle < 0 ? HR_IDENTITY : body->rest[ankle].rotation;
    swing_onto(body, hip, thigh, down);
    swing_onto(body, knee, hr_rest_segment(body, knee, foot), down);
    if (ankle >= 0 && keeps_foot_flat) {
        turn_subtree(body, ankle, hr_mul(flat, hr_inverse(body->rest[ankle].rotation)));
    }
}

void hr_normalize_rest(hr_body *body, hr_rest_rules rules) {
    for (int side = 0; side < HR_SIDES; side++) {
        hr_vec outward = hr_scale(body->left, side == HR_LEFT ? 1 : -1);
        raise_arm(body, side, outward, rules.rolls_arms);
        level_hand(body, side, outward, rules.bare_hand_turn);
        straighten_leg(body, side, rules.keeps_feet_flat);
    }
}
