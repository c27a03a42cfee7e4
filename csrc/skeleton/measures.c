#include "skeleton/measures.h"

/* A rest this close to standing, in leg lengths, was authored on its floor: the gap under its
 * lowest joint is then flesh and shoe, which must not sink. */
static const double STANDING_RADIUS = 0.25, DEEPEST_SOLE = -0.05, HIGHEST_TOE = 0.1,
                    HIGHEST_ANKLE = 0.2;

hr_vec hr_mid_hips(const hr_body *body) {
    return hr_midpoint(hr_joint(body, hr_limb_role(HR_LEFT, HR_UPPER_LEG)),
                       hr_joint(body, hr_limb_role(HR_RIGHT, HR_UPPER_LEG)));
}

static double measure_one_leg(const hr_body *body, int side) {
    int knee = hr_limb_role(side, HR_LOWER_LEG), foot = hr_limb_role(side, HR_FOOT);
    hr_vec hip = hr_joint(body, hr_limb_role(side, HR_UPPER_LEG));
    if (hr_has_role(body, knee) && hr_has_role(body, foot)) {
        return hr_distance(hip, hr_joint(body, knee)) +
               hr_distance(hr_joint(body, knee), hr_joint(body, foot));
    }
    if (hr_has_role(body, knee)) {
        return 2 * hr_distance(hip, hr_joint(body, knee));
    }
    return hr_has_role(body, foot) ? hr_distance(hip, hr_joint(body, foot))
                                   : hr_dot(hip, body->rig.up) - hr_lowest_sole(body);
}

double hr_measure_leg(const hr_body *body) {
    double leg = (measure_one_leg(body, HR_LEFT) + measure_one_leg(body, HR_RIGHT)) / 2;
    double size = 0;
    for (int role = 0; role < HR_BODY_ROLES; role++) {
        if (hr_has_role(body, role)) {
            size = fmax(size, hr_distance(hr_mid_hips(body), hr_joint(body, role)));
        }
    }
    return leg > HR_NEGLIGIBLE * size ? leg : size;
}

static bool is_foot_role(int role) {
    return role >= HR_TRUNK_ROLES && role < HR_BODY_ROLES &&
           (role - HR_TRUNK_ROLES) % HR_LIMB_PARTS >= HR_FOOT;
}

double hr_measure_hip_height(const hr_body *body) {
    double lowest_foot = INFINITY, lowest_joint = INFINITY;
    for (int role = 0; role < HR_ROLES; role++) {
        if (hr_has_role(body, role)) {
            double height = hr_dot(hr_joint(body, role), body->up);
            lowest_joint = fmin(lowest_joint, height);
            lowest_foot = is_foot_role(role) ? fmin(lowest_foot, height) : lowest_foot;
        }
    }
    return hr_dot(hr_mid_hips(body), body->up) -
           (isfinite(lowest_foot) ? lowest_foot : lowest_joint);
}

/* Only the foot, the toe and what ends them: controls further down may lie under the floor. */
static bool is_of_sole(const hr_body *body, int32_t bone, int side) {
    int foot = hr_limb_role(side, HR_FOOT);
    int32_t last = hr_last_mapped(body, foot, hr_limb_role(side, HR_TOE));
    if (last < 0) {
        return hr_is_carried_by(body, bone, body->rig.bone[hr_limb_role(side, HR_UPPER_LEG)]);
    }
    return bone == body->rig.bone[foot] || bone == last || body->carrier[bone] == last;
}

double hr_lowest_sole(const hr_body *body) {
    double lowest = INFINITY;
    for (int32_t bone = 0; bone < body->rig.tree.bones; bone++) {
        if (is_of_sole(body, bone, HR_LEFT) || is_of_sole(body, bone, HR_RIGHT)) {
            hr_pose joint = body->rest[bone];
            double tip_rise = hr_dot(hr_rotate(joint.rotation, body->rig.tip[bone]), body->rig.up);
            lowest = fmin(lowest, hr_dot(joint.position, body->rig.up) + fmin(tip_rise, 0));
        }
    }
    return lowest;
}

hr_vec hr_find_standing_shift(const hr_body *body) {
    hr_vec aside = hr_reject(hr_mid_hips(body), body->rig.up);
    double sole = hr_lowest_sole(body), leg = body->leg_length;
    double highest = hr_has_role(body, hr_limb_role(HR_LEFT, HR_TOE)) ? HIGHEST_TOE : HIGHEST_ANKLE;
    if (hr_length(aside) <= STANDING_RADIUS * leg && sole >= DEEPEST_SOLE * leg &&
        sole <= highest * leg) {
        return HR_ORIGIN;
    }
    return hr_scale(hr_add(aside, hr_scale(body->rig.up, sole)), -1);
}
