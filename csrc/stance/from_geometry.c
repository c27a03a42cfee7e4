/* A stance from offsets alone. Each segment swings into place by the shortest way, or about the
 * forward axis when it must turn right round, which is how most riggers lay out their axes. The hip
 * line, the shoulder line, the knuckles and a family's conventions then settle what rolls they can.
 */
#include "stance/draft.h"

static bool is_sole(int role) {
    return hr_is_limb_part(role, HR_FOOT, HR_TOE);
}

static void swing_into_place(hr_draft *draft, int role, const hr_convention *convention) {
    hr_vec direction = hr_neutral_direction(role), along = draft->along[role];
    along = hr_is_zero(convention[role].along) ? along : convention[role].along;
    if (hr_is_zero(along) && role != HR_HEAD) {
        along = draft->along[hr_carrying_role(draft->typical.rig, role)];
    }
    hr_quat aimed = hr_aimed(hr_carried(draft, draft->typical, role), along, direction);
    draft->world[role] = hr_rolled(aimed, direction, convention[role].forward,
                                   is_sole(role) ? HR_AXIS_Y : HR_AXIS_Z);
}

static void place_hips(hr_draft *draft) {
    hr_vec left = hr_in_bone(draft->typical, HR_HIPS, hr_leftward(draft->typical));
    hr_vec up = HR_ORIGIN;
    for (int role = HR_HIPS; role < HR_TRUNK_ROLES && hr_is_zero(up); role++) {
        up = hr_in_bone(draft->typical, HR_HIPS, hr_segment(draft->typical, role));
    }
    hr_quat hips = hr_rolled(hr_aimed(HR_IDENTITY, left, HR_AXIS_X), HR_AXIS_X, up, HR_AXIS_Y);
    draft->world[HR_HIPS] = hr_nearest_permutation(hips);
}

static void square_shoulders(hr_draft *draft) {
    int chest = hr_carrying_role(draft->typical.rig, HR_NECK);
    hr_vec line = hr_across(draft->typical, HR_CLAVICLE);
    if (!hr_drafts(draft, hr_limb_role(HR_LEFT, HR_CLAVICLE))) {
        line = hr_across(draft->typical, HR_UPPER_ARM);
    }
    line = hr_rotate(draft->world[chest], hr_unit(hr_in_bone(draft->typical, chest, line)));
    if (hr_length(hr_reject(line, HR_AXIS_Y)) > 0.5) {
        hr_quat turn = hr_rolled(HR_IDENTITY, HR_AXIS_Y, line, HR_AXIS_X);
        for (int role = HR_SPINE0; role <= chest; role++) {
            draft->world[role] = hr_mul(turn, draft->world[role]);
        }
    }
}

/* An arm at rest is not twisted, so it rolls as its hand does. */
static void roll_arm_with_hand(hr_draft *draft, int side) {
    int hand = hr_limb_role(side, HR_HAND);
    hr_vec forward = hr_rotate(hr_inverse(draft->world[hand]), HR_AXIS_Z);
    if (hr_level_hand(draft, side)) {
        hr_quat roll =
            hr_rolled(HR_IDENTITY, HR_AXIS_X, HR_AXIS_Z, hr_rotate(draft->world[hand], forward));
        for (int role = hr_limb_role(side, HR_CLAVICLE); role < hand; role++) {
            draft->world[role] = hr_mul(roll, draft->world[role]);
        }
    }
}

void hr_draft_from_geometry(hr_draft *draft, const hr_convention convention[HR_ROLES]) {
    draft->tidy = true;
    place_hips(draft);
    for (int role = HR_SPINE0; role < HR_BODY_ROLES; role++) {
        if (role == HR_NECK) {
            square_shoulders(draft);
        }
        if (hr_drafts(draft, role)) {
            swing_into_place(draft, role, convention);
        }
    }
    for (int side = 0; side < HR_SIDES; side++) {
        if (hr_is_zero(convention[hr_limb_role(side, HR_HAND)].forward)) {
            roll_arm_with_hand(draft, side);
        }
    }
    for (int role = 0; role < HR_BODY_ROLES; role++) {
        hr_quat tidy = hr_nearest_permutation(draft->world[role]);
        bool foot = hr_is_limb_part(role, HR_FOOT, HR_FOOT);
        double pitch = foot ? hr_usual_foot_pitch(draft) : convention[role].lean;
        draft->world[role] = hr_mul(hr_about(HR_AXIS_X, pitch), tidy);
    }
}
