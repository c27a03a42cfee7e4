#include "stance/figure.h"

static hr_vec joint(hr_posed posed, int role) {
    return hr_pose_of(posed, role).position;
}

static bool maps_both(const hr_figure *figure, int part) {
    return hr_maps(figure, hr_limb_role(HR_LEFT, part)) &&
           hr_maps(figure, hr_limb_role(HR_RIGHT, part));
}

static hr_vec between_sides(hr_posed posed, int part) {
    return hr_midpoint(joint(posed, hr_limb_role(HR_LEFT, part)),
                       joint(posed, hr_limb_role(HR_RIGHT, part)));
}

/* The trunk has eight roles; every limb and digit has four, and starts at a multiple of four. */
static int chain_end(int role) {
    return role < HR_TRUNK_ROLES ? HR_TRUNK_ROLES : (role / HR_DIGIT_JOINTS + 1) * HR_DIGIT_JOINTS;
}

static hr_vec to_knuckles(hr_posed posed, int side) {
    hr_vec wrist = joint(posed, hr_limb_role(side, HR_HAND)), sum = HR_ORIGIN;
    int count = 0;
    for (int digit = HR_INDEX; digit < HR_DIGITS; digit++) {
        int knuckle = hr_finger_role(side, digit, HR_PROXIMAL);
        if (hr_maps(posed.figure, knuckle)) {
            sum = hr_add(sum, hr_sub(joint(posed, knuckle), wrist));
            count++;
        }
    }
    return count >= 2 ? hr_scale(sum, 1.0 / count) : HR_ORIGIN;
}

hr_vec hr_segment(hr_posed posed, int role) {
    if (!hr_maps(posed.figure, role)) {
        return HR_ORIGIN;
    }
    for (int next = role + 1; next < chain_end(role); next++) {
        if (hr_maps(posed.figure, next)) {
            return hr_sub(joint(posed, next), joint(posed, role));
        }
    }
    for (int side = 0; side < HR_SIDES; side++) {
        if (role == hr_limb_role(side, HR_HAND) && !hr_is_zero(to_knuckles(posed, side))) {
            return to_knuckles(posed, side);
        }
    }
    return hr_rotate(hr_pose_of(posed, role).rotation, posed.figure->tip[posed.figure->bone[role]]);
}

hr_vec hr_across(hr_posed posed, int part) {
    if (!maps_both(posed.figure, part)) {
        return HR_ORIGIN;
    }
    return hr_sub(joint(posed, hr_limb_role(HR_LEFT, part)),
                  joint(posed, hr_limb_role(HR_RIGHT, part)));
}

hr_vec hr_leftward(hr_posed posed) {
    static const int parts[] = {HR_UPPER_LEG, HR_LOWER_LEG, HR_UPPER_ARM};
    double least = 1e-3 * hr_length(hr_trunk(posed));
    for (int i = 0; i < 3; i++) {
        hr_vec line = hr_across(posed, parts[i]);
        if (hr_length(line) > least) {
            return hr_unit(line);
        }
    }
    return HR_ORIGIN;
}

hr_vec hr_between_hips(hr_posed posed) {
    return between_sides(posed, HR_UPPER_LEG);
}

hr_vec hr_trunk(hr_posed posed) {
    for (int part = HR_UPPER_ARM; part >= HR_CLAVICLE; part--) {
        if (maps_both(posed.figure, part)) {
            return hr_sub(between_sides(posed, part), hr_between_hips(posed));
        }
    }
    for (int role = HR_NECK; role <= HR_HEAD; role++) {
        if (hr_maps(posed.figure, role)) {
            return hr_sub(joint(posed, role), hr_between_hips(posed));
        }
    }
    return HR_ORIGIN;
}

hr_vec hr_body_axis(hr_posed posed) {
    hr_vec legs = HR_ORIGIN;
    for (int side = 0; side < HR_SIDES; side++) {
        for (int part = HR_UPPER_LEG; part <= HR_LOWER_LEG; part++) {
            legs = hr_add(legs, hr_unit(hr_segment(posed, hr_limb_role(side, part))));
        }
    }
    return hr_unit(hr_sub(hr_unit(hr_trunk(posed)), hr_scale(legs, 1.0 / 8)));
}

double hr_leg_length(hr_posed posed) {
    double sum = 0;
    for (int side = 0; side < HR_SIDES; side++) {
        double thigh = hr_length(hr_segment(posed, hr_limb_role(side, HR_UPPER_LEG)));
        double shin = hr_length(hr_segment(posed, hr_limb_role(side, HR_LOWER_LEG)));
        sum += thigh + (shin > 0 ? shin : thigh);
    }
    return sum / HR_SIDES;
}

hr_vec hr_knuckle_line(hr_posed posed, int side) {
    int first = -1, last = -1;
    for (int digit = HR_INDEX; digit < HR_DIGITS; digit++) {
        int knuckle = hr_finger_role(side, digit, HR_PROXIMAL);
        if (hr_maps(posed.figure, knuckle)) {
            first = first < 0 ? knuckle : first;
            last = knuckle;
        }
    }
    return first < 0 ? HR_ORIGIN : hr_sub(joint(posed, first), joint(posed, last));
}

hr_vec hr_nearest_axis(hr_vec direction) {
    double x = fabs(direction.x), y = fabs(direction.y), z = fabs(direction.z);
    if (y >= x && y >= z) {
        return hr_scale(HR_AXIS_Y, copysign(1, direction.y));
    }
    return z >= x ? hr_scale(HR_AXIS_Z, copysign(1, direction.z))
                  : hr_scale(HR_AXIS_X, copysign(1, direction.x));
}
