#include "stance/posture.h"

/* Early BVH files end a flat foot on the floor under the ankle, which shows no direction. */
static const double HIGHEST_ANKLE = 0.13; /* leg lengths */
static const double PLUMB = 10;           /* degrees */

/* Zero if either vector is. */
static double degrees(hr_vec a, hr_vec b) {
    return hr_is_zero(a) || hr_is_zero(b) ? 0 : hr_angle_between(a, b) / HR_DEGREE;
}

static double degrees_off_plane(hr_vec v, hr_vec normal) {
    return atan2(fabs(hr_dot(v, normal)), hr_length(hr_reject(v, normal))) / HR_DEGREE;
}

static void raise_to(double *measure, double value) {
    *measure = fmax(*measure, value);
}

static double asymmetry(hr_posed posed, hr_vec left, int part) {
    hr_vec right = hr_segment(posed, hr_limb_role(HR_RIGHT, part));
    hr_vec mirrored = hr_sub(right, hr_scale(left, 2 * hr_dot(right, left)));
    return degrees(hr_segment(posed, hr_limb_role(HR_LEFT, part)), mirrored);
}

static void measure_side(hr_posed posed, hr_vec left, int side, hr_posture *posture) {
    hr_vec segment[HR_LIMB_PARTS];
    for (int part = HR_UPPER_ARM; part <= HR_FOOT; part++) {
        segment[part] = hr_segment(posed, hr_limb_role(side, part));
    }
    hr_vec down = hr_scale(posture->up, -1), out = hr_scale(left, side == HR_LEFT ? 1 : -1);
    raise_to(&posture->thigh_swing, degrees(hr_reject(segment[HR_UPPER_LEG], left), down));
    raise_to(&posture->thigh_splay, degrees_off_plane(segment[HR_UPPER_LEG], left));
    raise_to(&posture->knee_bend, degrees(segment[HR_UPPER_LEG], segment[HR_LOWER_LEG]));
    raise_to(&posture->elbow_bend, degrees(segment[HR_UPPER_ARM], segment[HR_LOWER_ARM]));
    /* Some rigs put the toe joint right under the ankle. */
    hr_vec to_tip = hr_add(segment[HR_FOOT], hr_segment(posed, hr_limb_role(side, HR_TOE)));
    bool is_ankle_height =
        hr_length(to_tip) < HIGHEST_ANKLE * posture->leg_length && degrees(to_tip, down) < PLUMB;
    raise_to(&posture->foot_swing, is_ankle_height ? 0 : degrees(to_tip, posture->facing));
    raise_to(&posture->arm_lift, degrees(segment[HR_UPPER_ARM], down));

    hr_vec line = hr_segment(posed, hr_limb_role(HR_LEFT, HR_UPPER_LEG));
    for (int part = HR_UPPER_ARM; part <= HR_FOOT; part++) {
        double angle = part == HR_HAND ? 0 : degrees(segment[part], line);
        raise_to(&posture->limb_spread, fmin(angle, 180 - angle));
        if (part <= HR_LOWER_ARM) {
            raise_to(&posture->arm_swing, degrees(segment[part], out));
        }
    }
}

/* Sums lengths, not distances, so that it is the same in any pose. */
static double trunk_length(hr_posed posed) {
    double length = 0;
    hr_vec below = hr_mid_hips(posed);
    for (int role = HR_HIPS; role <= HR_HEAD; role++) {
        if (hr_maps(posed.rig, role)) {
            hr_vec joint = hr_pose_of(posed, role).position;
            length += hr_distance(below, joint);
            below = joint;
        }
    }
    return fmax(length, hr_length(hr_trunk(posed)));
}

hr_posture hr_measure_posture(hr_posed posed, hr_vec up) {
    hr_posture posture = {.up = hr_is_zero(up) ? hr_nearest_axis(hr_body_axis(posed)) : up};
    hr_vec hip_line = hr_leftward(posed), trunk = hr_trunk(posed);
    hr_vec left = hr_unit(hr_reject(hip_line, posture.up));
    posture.facing = hr_cross(left, posture.up);
    posture.leg_length = hr_leg_segments_length(posed);
    posture.size = posture.leg_length + trunk_length(posed);
    posture.lean = degrees(trunk, posture.up);
    posture.skew = fmax(degrees_off_plane(trunk, left), degrees_off_plane(hip_line, posture.up));
    raise_to(&posture.skew, degrees(hr_across(posed, HR_UPPER_ARM), hip_line));
    for (int side = 0; side < HR_SIDES; side++) {
        measure_side(posed, left, side, &posture);
    }
    for (int part = HR_UPPER_LEG; part <= HR_FOOT; part++) {
        raise_to(&posture.leg_asymmetry, asymmetry(posed, left, part));
    }
    for (int part = HR_UPPER_ARM; part <= HR_LOWER_ARM; part++) {
        raise_to(&posture.arm_asymmetry, asymmetry(posed, left, part));
    }
    return posture;
}

double hr_measure_step(hr_posed from, hr_posed to) {
    double sum = 0, joints = 0;
    for (int role = HR_HIPS + 1; role < HR_BODY_ROLES; role++) {
        int bone = from.rig->bone[role];
        if (bone >= 0 && from.rig->tree.parent[bone] >= 0) {
            sum += hr_degrees_apart(hr_local_rotation(from, bone), hr_local_rotation(to, bone));
            joints++;
        }
    }
    return sum / fmax(joints, 1);
}
