#include "stance/draft.h"

static const double ANKLE_ABOVE_TOE = 0.07; /* in leg lengths */
static const double STEEPEST_USUAL_FOOT = 35 * HR_DEGREE;

hr_quat hr_nearest_permutation(hr_quat rotation) {
    hr_vec x = hr_nearest_axis(hr_rotate(rotation, HR_AXIS_X));
    hr_vec y = hr_nearest_axis(hr_reject(hr_rotate(rotation, HR_AXIS_Y), x));
    return hr_from_axes(x, y, hr_cross(x, y));
}

double hr_usual_foot_pitch(const hr_draft *draft) {
    double foot = hr_length(hr_segment(draft->typical, hr_limb_role(HR_LEFT, HR_FOOT)));
    double drop = ANKLE_ABOVE_TOE * hr_leg_segments_length(draft->typical);
    return drop < foot * sin(STEEPEST_USUAL_FOOT) ? asin(drop / foot) : STEEPEST_USUAL_FOOT;
}

hr_vec hr_neutral_direction(int role) {
    if (role < HR_TRUNK_ROLES) {
        return HR_AXIS_Y;
    }
    int part = hr_part_of(role);
    if (part <= HR_HAND) { /* an arm or a digit */
        return hr_scale(HR_AXIS_X, hr_side_of(role) == HR_LEFT ? 1 : -1);
    }
    return part < HR_FOOT ? hr_scale(HR_AXIS_Y, -1) : HR_AXIS_Z;
}

int hr_carrying_role(const hr_rig *rig, int role) {
    assert(role > HR_HIPS && role < HR_BODY_ROLES);
    do {
        int part = hr_part_of(role);
        role = part == HR_CLAVICLE ? HR_SPINE4 : part == HR_UPPER_LEG ? HR_HIPS : role - 1;
    } while (role > HR_HIPS && !hr_maps(rig, role));
    return role;
}

bool hr_level_hand(hr_draft *draft, int side) {
    int hand = hr_limb_role(side, HR_HAND);
    hr_vec knuckles = hr_in_bone(draft->typical, hand, hr_find_knuckles(draft->typical, side).line);
    if (!hr_drafts(draft, hand) || hr_is_zero(knuckles) ||
        hr_length(hr_cross(hr_unit(knuckles), draft->along[hand])) < 0.5) {
        return false;
    }
    hr_vec out = hr_neutral_direction(hand);
    hr_quat aimed = hr_aimed(draft->world[hand], draft->along[hand], out);
    draft->world[hand] = hr_rolled(aimed, out, knuckles, HR_AXIS_Z);
    return true;
}
