#include "skeleton/measures.h"

#include "skeleton/landmarks.h"

/* A rest this close to standing, in leg lengths, was authored on its floor: the gap under its
 * lowest joint is then flesh and shoe, which must not sink. */
static const double STANDING_RADIUS = 0.25, DEEPEST_SOLE = -0.05, HIGHEST_TOE = 0.1,
                    HIGHEST_ANKLE = 0.2;
static const double TALLEST_PELVIS = 0.15; /* leg lengths above mid-hips */

double hr_leg_segments_length(hr_posed posed) {
    double sum = 0;
    for (int side = 0; side < HR_SIDES; side++) {
        double thigh = hr_length(hr_segment(posed, hr_limb_role(side, HR_UPPER_LEG)));
        double shin = hr_length(hr_segment(posed, hr_limb_role(side, HR_LOWER_LEG)));
        sum += thigh + (shin > 0 ? shin : thigh);
    }
    return sum / HR_SIDES;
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
                                   : hr_dot(hip, body->vertical) - hr_lowest_sole(body);
}

double hr_leg_length(const hr_body *body) {
    double leg = (measure_one_leg(body, HR_LEFT) + measure_one_leg(body, HR_RIGHT)) / 2;
    double size = 0;
    for (int role = 0; role < HR_BODY_ROLES; role++) {
        if (hr_has_role(body, role)) {
            size = fmax(size, hr_distance(hr_mid_hips(hr_at_rest(body)), hr_joint(body, role)));
        }
    }
    return leg > HR_NEGLIGIBLE * size ? leg : size;
}

double hr_hip_height(const hr_body *body) {
    double lowest_foot = INFINITY, lowest_joint = INFINITY;
    for (int role = 0; role < HR_ROLES; role++) {
        if (hr_has_role(body, role)) {
            double height = hr_dot(hr_joint(body, role), body->up);
            lowest_joint = fmin(lowest_joint, height);
            lowest_foot =
                hr_is_limb_part(role, HR_FOOT, HR_TOE) ? fmin(lowest_foot, height) : lowest_foot;
        }
    }
    return hr_dot(hr_mid_hips(hr_at_rest(body)), body->up) -
           (isfinite(lowest_foot) ? lowest_foot : lowest_joint);
}

double hr_standing_pelvis_height(const hr_body *body) {
    hr_vec offset = hr_sub(hr_joint(body, HR_HIPS), hr_mid_hips(hr_at_rest(body)));
    double rise = fmax(hr_dot(offset, body->vertical), 0);
    return body->standing_height + fmin(rise, TALLEST_PELVIS * body->leg_length);
}

hr_limb_angles hr_measure_limb_angles(const hr_body *body) {
    static const int parts[] = {HR_UPPER_ARM, HR_LOWER_ARM, HR_UPPER_LEG, HR_LOWER_LEG};
    hr_limb_angles most = {0, 0};
    for (int i = 0; i < 4; i++) {
        int left_role = hr_limb_role(HR_LEFT, parts[i]),
            right_role = hr_limb_role(HR_RIGHT, parts[i]);
        hr_vec left = hr_rest_segment(body, left_role, hr_last_of_chain(left_role));
        hr_vec right = hr_rest_segment(body, right_role, hr_last_of_chain(right_role));
        if (hr_is_zero(left) || hr_is_zero(right)) {
            continue;
        }
        hr_vec mirrored = hr_sub(right, hr_scale(body->left, 2 * hr_dot(right, body->left)));
        double apart = hr_angle_between(left, mirrored);
        if (parts[i] <= HR_LOWER_ARM) {
            /* How far an arm is lowered sideways must change no result. */
            apart = fabs(hr_angle_between(left, body->forward) -
                         hr_angle_between(right, body->forward));
            most.off_t_pose = fmax(most.off_t_pose, fmax(hr_angle_between(left, body->left),
                                                         hr_angle_between(mirrored, body->left)));
        }
        most.asymmetry = fmax(most.asymmetry, apart);
    }
    return most;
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
            double tip_rise =
                hr_dot(hr_rotate(joint.rotation, body->rig.tip[bone]), body->vertical);
            lowest = fmin(lowest, hr_dot(joint.position, body->vertical) + fmin(tip_rise, 0));
        }
    }
    return lowest;
}

hr_vec hr_find_standing_shift(const hr_body *body) {
    hr_vec aside = hr_reject(hr_mid_hips(hr_at_rest(body)), body->vertical);
    double sole = hr_lowest_sole(body), leg = body->leg_length;
    double highest = hr_has_role(body, hr_limb_role(HR_LEFT, HR_TOE)) ? HIGHEST_TOE : HIGHEST_ANKLE;
    if (hr_length(aside) <= STANDING_RADIUS * leg && sole >= DEEPEST_SOLE * leg &&
        sole <= highest * leg) {
        return HR_ORIGIN;
    }
    return hr_scale(hr_add(aside, hr_scale(body->vertical, sole)), -1);
}
