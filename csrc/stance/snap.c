/* An estimate from motion differs from clip to clip, and is off by the actor's habits. Most rigs
 * are tidy: in a T-pose, the axes of their bones lie along the world's. For those the motion need
 * only choose among 24 rotations, and every clip chooses the same. */
#include "stance/draft.h"

/* Degrees from the estimate. Bones with arbitrary rolls are 22.5 from a permutation on average. */
static const struct {
    double tidy_mean, square_tidy_mean, trunk, head, head_tilt, clavicle, arm, leg, toe, foot;
    double doubtful_foot; /* when it is never seen flat on the floor */
    double hunch;         /* for the spine, when no frame shows it standing straight */
    double lone_arm;      /* when the other arm does not bear it out */
    double posed_arm;     /* when no motion averages its pose out */
    double on_axis;       /* a segment this near to its bone's axis lies along it */
    double sure;          /* a bone that snaps by less vouches for its neighbours */
    double twist;         /* how far habit twists a bone that is not rolled on its parent */
    double leg_like_its_twin, shin_like_its_twin;
} SNAP = {.tidy_mean = 14,
          .square_tidy_mean = 20,
          .trunk = 22,
          .head = 44,
          .head_tilt = 17,
          .clavicle = 22,
          .arm = 38,
          .leg = 20,
          .toe = 12,
          .foot = 8,
          .doubtful_foot = 30,
          .hunch = 32,
          .posed_arm = 44,
          .lone_arm = 6,
          .on_axis = 3,
          .sure = 22,
          .twist = 68,
          .leg_like_its_twin = 45,
          .shin_like_its_twin = 100};

/* The estimate, turned about the role's direction until it is tidy. */
static hr_quat untwisted(const hr_draft *draft, int role) {
    hr_vec direction = hr_neutral_direction(role);
    hr_quat bone = draft->world[role], tidy = hr_nearest_permutation(bone);
    return hr_aimed(tidy, hr_rotate(hr_inverse(bone), direction), direction);
}

static double untidiness(const hr_draft *draft, int role) {
    return hr_degrees_apart(draft->world[role], untwisted(draft, role));
}

static bool lies_on_axis(hr_vec own) {
    return !hr_is_zero(own) &&
           hr_angle_between(own, hr_nearest_axis(own)) < SNAP.on_axis * HR_DEGREE;
}

/* The hip line and the shoulder line are geometry, which no actor's habits can blur. */
static bool has_square_trunk(const hr_draft *draft) {
    int chest = hr_carrying_role(draft->typical.rig, HR_NECK);
    return lies_on_axis(hr_in_bone(draft->typical, HR_HIPS, hr_leftward(draft->typical))) &&
           lies_on_axis(hr_in_bone(draft->typical, chest, hr_across(draft->typical, HR_CLAVICLE)));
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
    return sum < (has_square_trunk(draft) ? SNAP.square_tidy_mean : SNAP.tidy_mean) * count;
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
        snap_to(draft, role, hr_aimed(draft->world[role], left, HR_AXIS_X), tolerance / 2);
    }
}

/* Actors look down or aside for a whole clip, but seldom keep their head tilted. */
static void snap_head(hr_draft *draft) {
    hr_quat head = draft->world[HR_HEAD], tidy = hr_nearest_permutation(head);
    hr_vec ears = hr_rotate(hr_mul(head, hr_inverse(tidy)), HR_AXIS_X);
    if (fabs(ears.y) < sin(SNAP.head_tilt * HR_DEGREE)) {
        snap_to(draft, HR_HEAD, tidy, SNAP.head);
    }
}

static hr_quat straightened(const hr_draft *draft, int role, hr_quat bone) {
    return hr_aimed(bone, draft->along[role], hr_neutral_direction(role));
}

static bool snap_limb(hr_draft *draft, int role, double tolerance) {
    hr_quat tidy = hr_nearest_permutation(draft->world[role]);
    return snap_to(draft, role, straightened(draft, role, tidy), tolerance);
}

/* Gives a bone its parent's axes, which is by far the most common choice along a limb. */
static bool continue_limb(hr_draft *draft, int role, double tolerance) {
    hr_quat parent = hr_nearest_permutation(draft->world[role - 1]);
    hr_vec direction = hr_neutral_direction(role);
    hr_vec pointing = hr_rotate(hr_mul(draft->world[role], hr_inverse(parent)), direction);
    return hr_angle_between(pointing, direction) < SNAP.arm * HR_DEGREE &&
           snap_to(draft, role, straightened(draft, role, parent), tolerance);
}

/* Both snap or neither does, or one shoulder would hang lower. Their rolls always may. */
static void snap_clavicles(hr_draft *draft) {
    double apart = 0;
    for (int side = 0; side < HR_SIDES; side++) {
        hr_quat bone = draft->world[hr_limb_role(side, HR_CLAVICLE)];
        apart += hr_degrees_apart(bone, hr_nearest_permutation(bone)) / HR_SIDES;
    }
    for (int side = 0; side < HR_SIDES; side++) {
        int role = hr_limb_role(side, HR_CLAVICLE);
        hr_vec along = hr_rotate(draft->world[role], draft->along[role]);
        hr_quat tidy = hr_nearest_permutation(straightened(draft, role, draft->world[role]));
        tidy = apart < SNAP.clavicle ? tidy : hr_aimed(tidy, draft->along[role], along);
        snap_to(draft, role, tidy, SNAP.arm);
    }
}

/* Degrees about X from the estimate to the nearest tidy roll. */
static double roll_of_arm(const hr_draft *draft, int side) {
    int role = hr_limb_role(side, HR_UPPER_ARM);
    hr_quat roll = hr_mul(untwisted(draft, role), hr_inverse(draft->world[role]));
    return hr_angle_about(HR_AXIS_X, HR_AXIS_Y, hr_rotate(roll, HR_AXIS_Y)) / HR_DEGREE;
}

static void snap_arm(hr_draft *draft, int side, double tolerance) {
    int upper = hr_limb_role(side, HR_UPPER_ARM), lower = upper + 1, hand = upper + 2;
    if (!snap_limb(draft, upper, tolerance)) {
        return;
    }
    bool continued = continue_limb(draft, lower, SNAP.twist);
    if (!continued) {
        snap_limb(draft, lower, SNAP.arm);
    }
    bool has_knuckles = !hr_is_zero(draft->along[hand]);
    if (!has_knuckles && !(continued && continue_limb(draft, hand, SNAP.twist))) {
        snap_limb(draft, hand, SNAP.arm);
    }
}

/* Rigs are symmetric, so a leg that is plainly tidy vouches for the other. */
static void snap_legs(hr_draft *draft) {
    bool tidy_thigh = false, plain_shin = false;
    for (int side = 0; side < HR_SIDES; side++) {
        tidy_thigh |= untidiness(draft, hr_limb_role(side, HR_UPPER_LEG)) < SNAP.sure / 2;
    }
    for (int side = 0; side < HR_SIDES; side++) {
        int thigh = hr_limb_role(side, HR_UPPER_LEG);
        plain_shin |= snap_limb(draft, thigh, tidy_thigh ? SNAP.leg_like_its_twin : SNAP.leg) &&
                      continue_limb(draft, thigh + 1, SNAP.sure);
    }
    for (int side = 0; side < HR_SIDES; side++) {
        int shin = hr_limb_role(side, HR_LOWER_LEG);
        if (!plain_shin || !continue_limb(draft, shin, SNAP.shin_like_its_twin)) {
            snap_limb(draft, shin, SNAP.leg);
        }
    }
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
        snap_or_square(draft, hr_limb_role(side, HR_TOE), fmax(tolerance, SNAP.toe));
        if (!lies_on_axis(along)) {
            snap_or_square(draft, foot, tolerance);
            continue;
        }
        draft->world[foot] = hr_aimed(draft->world[foot], along, HR_AXIS_Z);
        snap_to(draft, foot, hr_nearest_permutation(draft->world[foot]), tolerance);
        draft->world[foot] = hr_mul(hr_about(HR_AXIS_X, pitch), draft->world[foot]);
    }
}

/* Without tidy axes, a spine can still stand straight. The clavicles follow the chest. */
static void snap_trunk(hr_draft *draft, bool from_one_pose) {
    int chest = hr_carrying_role(draft->typical.rig, HR_NECK);
    hr_quat chest_before = draft->world[chest];
    bool may_hunch = from_one_pose || !draft->stands_straight;
    for (int role = 0; role < HR_HEAD; role++) {
        double tolerance = may_hunch && role != HR_HIPS ? SNAP.hunch : SNAP.trunk;
        if (draft->tidy) {
            snap_or_square(draft, role, tolerance);
        } else if (role != HR_HIPS) {
            snap_to(draft, role, straightened(draft, role, draft->world[role]), tolerance);
        }
    }
    for (int side = 0; side < HR_SIDES; side++) {
        int clavicle = hr_limb_role(side, HR_CLAVICLE);
        draft->world[clavicle] =
            hr_mul3(draft->world[chest], hr_inverse(chest_before), draft->world[clavicle]);
    }
}

void hr_snap_draft(hr_draft *draft, bool from_one_pose) {
    draft->tidy = is_tidy(draft);
    snap_trunk(draft, from_one_pose);
    if (!draft->tidy) {
        return;
    }
    snap_head(draft);
    snap_clavicles(draft);
    /* Habits are symmetric. If the arms disagree on the roll to undo, one is not tidy. */
    bool agree = fabs(roll_of_arm(draft, HR_LEFT) - roll_of_arm(draft, HR_RIGHT)) < SNAP.sure;
    for (int side = 0; side < HR_SIDES; side++) {
        snap_arm(draft, side, from_one_pose ? SNAP.posed_arm : agree ? SNAP.arm : SNAP.lone_arm);
    }
    snap_legs(draft);
    snap_feet(draft);
}
