/* An estimate from motion differs from clip to clip, and is off by the actor's habits. Most rigs
 * are tidy: in a T-pose, the axes of their bones lie along the world's. For those the motion need
 * only choose among 24 rotations, and every clip chooses the same. */
#include "stance/draft.h"

/* Degrees from the estimate. Bones with arbitrary rolls are 22.5 from a permutation on average. */
static const struct {
    double tidy_mean;
    double trunk, head, clavicle, arm, leg, toe;
    double foot, doubtful_foot; /* after many flat-footed frames, and after none */
    double on_axis;             /* a segment this near to its bone's axis lies along it */
} SNAP = {14, 22, 25, 22, 35, 20, 25, 8, 30, 3};

static bool is_straightened(int role) {
    return hr_is_limb_part(role, HR_UPPER_ARM, HR_LOWER_LEG);
}

/* The roll about the role's direction that the nearest permutation would add. */
static double untidiness(const hr_draft *draft, int role) {
    hr_vec direction = hr_neutral_direction(role);
    hr_quat tidy = hr_nearest_permutation(draft->world[role]);
    hr_quat aimed = hr_aimed(draft->world[role], hr_rotate(hr_inverse(tidy), direction), direction);
    return hr_degrees_apart(aimed, tidy);
}

static bool is_tidy(const hr_draft *draft) {
    double sum = 0, count = 0;
    for (int role = 0; role < HR_BODY_ROLES; role++) {
        if (hr_drafts(draft, role) && !hr_is_limb_part(role, HR_FOOT, HR_TOE)) {
            /* The rolls of the arms are the least certain. */
            double weight = hr_is_limb_part(role, HR_UPPER_ARM, HR_HAND) ? 0.25 : 1;
            sum += weight * untidiness(draft, role);
            count += weight;
        }
    }
    return sum < SNAP.tidy_mean * count;
}

static bool snap_to(hr_draft *draft, int role, hr_quat candidate, double tolerance) {
    bool near = hr_degrees_apart(draft->world[role], candidate) < tolerance;
    draft->world[role] = near ? candidate : draft->world[role];
    return near;
}

/* A bone that leans too far keeps its lean, but is still made square to the body. */
static void snap_or_square(hr_draft *draft, int role, double tolerance) {
    hr_quat tidy = hr_nearest_permutation(draft->world[role]);
    if (!snap_to(draft, role, tidy, tolerance)) {
        hr_vec left = hr_rotate(hr_inverse(tidy), HR_AXIS_X);
        snap_to(draft, role, hr_aimed(draft->world[role], left, HR_AXIS_X), tolerance);
    }
}

static void snap_roll(hr_draft *draft, int role) {
    hr_quat tidy = hr_nearest_permutation(draft->world[role]);
    bool is_leg = hr_is_limb_part(role, HR_UPPER_LEG, HR_LOWER_LEG);
    snap_to(draft, role, hr_aimed(tidy, draft->along[role], hr_neutral_direction(role)),
            is_leg ? SNAP.leg : SNAP.arm);
}

static double foot_pitch(const hr_draft *draft, int side) {
    int foot = hr_limb_role(side, HR_FOOT);
    hr_vec along = hr_rotate(draft->world[foot], draft->along[foot]);
    return atan2(-along.y, along.z);
}

static void snap_feet(hr_draft *draft) {
    double doubt = 1 / (1 + draft->flat_footed_frames / 4);
    double tolerance = SNAP.foot + (SNAP.doubtful_foot - SNAP.foot) * doubt;
    double pitch = (foot_pitch(draft, HR_LEFT) + foot_pitch(draft, HR_RIGHT)) / 2;
    double usual = hr_usual_foot_pitch(draft);
    pitch = fabs(pitch - usual) < tolerance * HR_DEGREE ? usual : pitch;
    for (int side = 0; side < HR_SIDES; side++) {
        int foot = hr_limb_role(side, HR_FOOT);
        hr_vec along = draft->along[foot];
        if (hr_is_zero(along) ||
            hr_angle_between(along, hr_nearest_axis(along)) > SNAP.on_axis * HR_DEGREE) {
            snap_or_square(draft, foot, tolerance);
            continue;
        }
        draft->world[foot] = hr_aimed(draft->world[foot], along, HR_AXIS_Z);
        snap_to(draft, foot, hr_nearest_permutation(draft->world[foot]), tolerance);
        draft->world[foot] = hr_mul(hr_about(HR_AXIS_X, pitch), draft->world[foot]);
    }
}

void hr_snap_draft(hr_draft *draft) {
    if (!is_tidy(draft)) {
        return;
    }
    for (int role = 0; role < HR_BODY_ROLES; role++) {
        hr_quat tidy = hr_nearest_permutation(draft->world[role]);
        if (role < HR_TRUNK_ROLES) {
            snap_or_square(draft, role, role == HR_HEAD ? SNAP.head : SNAP.trunk);
        } else if (is_straightened(role)) {
            snap_roll(draft, role);
        } else if (hr_is_limb_part(role, HR_CLAVICLE, HR_CLAVICLE)) {
            snap_to(draft, role, tidy, SNAP.clavicle);
        } else if (hr_is_limb_part(role, HR_TOE, HR_TOE)) {
            snap_to(draft, role, tidy, SNAP.toe);
        }
    }
    snap_feet(draft);
}
