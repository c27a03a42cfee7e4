#include "skeleton/landmarks.h"

static hr_vec joint(hr_posed posed, int role) {
    return hr_pose_of(posed, role).position;
}

static hr_vec between_sides(hr_posed posed, int part) {
    return hr_midpoint(joint(posed, hr_limb_role(HR_LEFT, part)),
                       joint(posed, hr_limb_role(HR_RIGHT, part)));
}

int hr_next_apart(const hr_pose *world, const int32_t *chain, int at, int end, double least) {
    for (int other = at; chain[at] >= 0 && other != end;) {
        other += end > at ? 1 : -1;
        if (chain[other] >= 0 &&
            hr_distance(world[chain[other]].position, world[chain[at]].position) > least) {
            return other;
        }
    }
    return -1;
}

hr_vec hr_along(const hr_pose *world, const int32_t *chain, int at, int end, double least) {
    int other = hr_next_apart(world, chain, at, end, least);
    if (other < 0) {
        return HR_ORIGIN;
    }
    return hr_scale(hr_sub(world[chain[other]].position, world[chain[at]].position),
                    end > at ? 1 : -1);
}

hr_vec hr_segment(hr_posed posed, int role) {
    if (!hr_maps(posed.rig, role)) {
        return HR_ORIGIN;
    }
    int next = hr_next_apart(posed.world, posed.rig->bone, role, hr_last_of_chain(role), -1);
    if (next >= 0) {
        return hr_sub(joint(posed, next), joint(posed, role));
    }
    hr_vec palm = hr_part_of(role) == HR_HAND ? hr_find_knuckles(posed, hr_side_of(role)).from_wrist
                                              : HR_ORIGIN;
    hr_vec tip = posed.rig->tip[posed.rig->bone[role]];
    return hr_is_zero(palm) ? hr_rotate(hr_pose_of(posed, role).rotation, tip) : palm;
}

hr_vec hr_across(hr_posed posed, int part) {
    if (!hr_maps_both(posed.rig, part)) {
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

hr_vec hr_mid_hips(hr_posed posed) {
    return between_sides(posed, HR_UPPER_LEG);
}

hr_vec hr_trunk(hr_posed posed) {
    for (int part = HR_UPPER_ARM; part >= HR_CLAVICLE; part--) {
        if (hr_maps_both(posed.rig, part)) {
            return hr_sub(between_sides(posed, part), hr_mid_hips(posed));
        }
    }
    for (int role = HR_NECK; role <= HR_HEAD; role++) {
        if (hr_maps(posed.rig, role)) {
            return hr_sub(joint(posed, role), hr_mid_hips(posed));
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

hr_knuckles hr_find_knuckles(hr_posed posed, int side) {
    int hand = hr_limb_role(side, HR_HAND), count = 0;
    hr_vec sum = HR_ORIGIN, first = HR_ORIGIN, last = HR_ORIGIN;
    for (int digit = HR_INDEX; digit < HR_DIGITS; digit++) {
        int knuckle = hr_finger_role(side, digit, HR_PROXIMAL);
        if (hr_maps(posed.rig, knuckle)) {
            last = joint(posed, knuckle);
            first = count++ ? first : last;
            sum = hr_add(sum, hr_sub(last, joint(posed, hand)));
        }
    }
    bool has_palm = count >= 2 && hr_maps(posed.rig, hand);
    return (hr_knuckles){has_palm ? hr_scale(sum, 1.0 / count) : HR_ORIGIN, hr_sub(first, last)};
}
