/* A stance from motion. The trunk is its mean over the most neutral frames. A limb is swung into a
 * T-pose, and rolled until the hinge of its knee or elbow lies as it does in one. A foot is as it
 * is while planted. */
#include "stance/draft.h"
#include "stance/posture.h"

static const struct {
    double neutral_spread; /* degrees; a frame this much less neutral than the best counts 1/e */
    double near_neutral;   /* degrees of lean, skew and bent legs in all */
    double upright_lean;   /* degrees; a trunk that leans more is not standing straight */
    double level_head;     /* degrees of lean up to which people keep their heads level */
    double straight_limb;  /* sine of the bend that may be anatomy, and shows no hinge */
    double half_trusted;   /* the summed bend at which a hinge counts as much as the mean twist */
    double elbow_rise;     /* slope; in a T-pose, elbows bend forward and 0 to 30 degrees upward */
    double planted_shin;   /* cosine of the most that a shin tilts above a flat foot */
    double planted_spread; /* leg lengths; an ankle this much above its lowest counts 1/e */
    double level_foot;     /* a foot with less of its length level than this shows no heading */
    double paired;         /* cosine between the line of two eyes and the way to their middle */
} MOTION = {.neutral_spread = 25,
            .near_neutral = 35,
            .upright_lean = 5,
            .level_head = 45,
            .straight_limb = 0.25,
            .half_trusted = 0.05,
            .elbow_rise = 0.1,
            .planted_shin = 0.8,
            .planted_spread = 0.015,
            .level_foot = 0.4,
            .paired = 0.1};

enum { MOST_HEAD_PARTS = 16 };

typedef struct {
    const hr_samples *samples;
    hr_vec up;
    double weight[HR_STANCE_SAMPLES]; /* 1 for the most neutral frame */
    double lean[HR_STANCE_SAMPLES];   /* degrees */
} evidence;

/* Returns how far from neutral the best frame is, in degrees. */
static double weigh_frames(evidence *seen) {
    double best = INFINITY;
    for (int frame = 0; frame < seen->samples->frames; frame++) {
        hr_posture p = hr_measure_posture(hr_sample(seen->samples, frame), seen->up);
        seen->lean[frame] = p.lean;
        seen->weight[frame] = p.lean + p.skew + (p.thigh_swing + p.knee_bend) / 2;
        best = fmin(best, seen->weight[frame]);
    }
    for (int frame = 0; frame < seen->samples->frames; frame++) {
        seen->weight[frame] = exp((best - seen->weight[frame]) / MOTION.neutral_spread);
    }
    return best;
}

/* Takes the world into the character's axes, given the body's own idea of up. */
static hr_quat character_from_world(hr_posed posed, hr_vec up) {
    hr_vec line = hr_add(hr_leftward(posed), hr_unit(hr_across(posed, HR_UPPER_ARM)));
    hr_vec left = hr_unit(hr_reject(line, up));
    left = hr_length(left) > 0.5 ? left : hr_any_orthogonal(up);
    return hr_inverse(hr_from_axes(left, up, hr_cross(left, up)));
}

/* The vertical, tilted along with a trunk that leans more than `allowed` degrees. */
static hr_vec felt_up(const evidence *seen, int frame, double allowed) {
    hr_vec trunk = hr_trunk(hr_sample(seen->samples, frame));
    hr_vec axis = hr_unit(hr_cross(seen->up, trunk));
    double tilt = fmax(seen->lean[frame] - allowed, 0) * HR_DEGREE;
    return hr_is_zero(axis) ? hr_unit(trunk) : hr_rotate(hr_about(axis, tilt), seen->up);
}

static void average_trunk(hr_draft *draft, const evidence *seen) {
    hr_quat sum[HR_TRUNK_ROLES] = {{0, 0, 0, 0}};
    for (int frame = 0; frame < seen->samples->frames; frame++) {
        hr_posed posed = hr_sample(seen->samples, frame);
        hr_quat trunk = character_from_world(posed, felt_up(seen, frame, MOTION.upright_lean));
        bool standing = seen->lean[frame] < MOTION.level_head;
        hr_quat head = standing ? character_from_world(posed, seen->up) : trunk;
        for (int role = 0; role < HR_TRUNK_ROLES; role++) {
            hr_quat q = hr_mul(role == HR_HEAD ? head : trunk, hr_pose_of(posed, role).rotation);
            hr_accumulate(&sum[role], q, seen->weight[frame]);
        }
    }
    for (int role = 0; role < HR_TRUNK_ROLES; role++) {
        hr_quat mean = hr_normalize(sum[role]);
        hr_vec along = draft->along[role];
        draft->world[role] = hr_aimed(mean, along, hr_reject(hr_rotate(mean, along), HR_AXIS_X));
    }
    hr_vec left = hr_in_bone(draft->typical, HR_HIPS, hr_leftward(draft->typical));
    draft->world[HR_HIPS] = hr_aimed(draft->world[HR_HIPS], left, HR_AXIS_X);
}

/* Two children at one distance from the head joint are the eyes, or some other pair. */
static void square_head_to_eyes(hr_draft *draft) {
    const hr_rig *rig = draft->typical.rig;
    hr_vec eye[MOST_HEAD_PARTS], head = hr_pose_of(draft->typical, HR_HEAD).position;
    int count = 0;
    for (int bone = 0; bone < rig->tree.bones && count < MOST_HEAD_PARTS; bone++) {
        if (hr_drafts(draft, HR_HEAD) && rig->tree.parent[bone] == rig->bone[HR_HEAD]) {
            hr_vec offset = hr_sub(draft->typical.world[bone].position, head);
            eye[count++] = hr_in_bone(draft->typical, HR_HEAD, offset);
        }
    }
    for (int first = 0; first < count; first++) {
        for (int second = 0; second < first; second++) {
            hr_vec line = hr_unit(hr_sub(eye[first], eye[second]));
            double leftward = hr_rotate(draft->world[HR_HEAD], line).x;
            if (fabs(hr_dot(line, hr_unit(hr_add(eye[first], eye[second])))) < MOTION.paired &&
                fabs(leftward) > sqrt(0.5)) {
                line = hr_scale(line, leftward);
                draft->world[HR_HEAD] = hr_aimed(draft->world[HR_HEAD], line, HR_AXIS_X);
                return;
            }
        }
    }
}

/* The mean of a bone on its carrier, after `own`, if it is not zero, is swung into place. */
static hr_quat mean_carried(const hr_draft *draft, const hr_samples *samples, const double *weight,
                            int role, hr_vec own) {
    hr_quat sum = {0, 0, 0, 0};
    hr_vec direction = hr_neutral_direction(role);
    for (int frame = 0; frame < samples->frames; frame++) {
        hr_quat carried = hr_carried(draft, hr_sample(samples, frame), role);
        /* The further the swing, the less it says about the roll. */
        double near = 1.001 + hr_dot(hr_rotate(carried, own), direction);
        hr_accumulate(&sum, hr_aimed(carried, own, direction), weight[frame] * near * near);
    }
    return hr_aimed(hr_normalize(sum), own, direction);
}

/* Each points as the mean of itself and the other's mirror image does. */
static void average_clavicles(hr_draft *draft, const evidence *seen) {
    hr_vec shared = HR_ORIGIN;
    for (int side = 0; side < HR_SIDES; side++) {
        int role = hr_limb_role(side, HR_CLAVICLE);
        draft->world[role] = mean_carried(draft, seen->samples, seen->weight, role, HR_ORIGIN);
        hr_vec along = hr_rotate(draft->world[role], draft->along[role]);
        shared = hr_add(shared, (hr_vec){fabs(along.x), along.y, along.z});
    }
    for (int side = 0; side < HR_SIDES; side++, shared.x = -shared.x) {
        int role = hr_limb_role(side, HR_CLAVICLE);
        draft->world[role] = hr_aimed(draft->world[role], draft->along[role], shared);
    }
}

static void roll_onto_hinge(hr_draft *draft, const hr_samples *samples, int role, int upper,
                            hr_vec bends_toward) {
    hr_vec hinge = HR_ORIGIN, direction = hr_neutral_direction(role);
    for (int frame = 0; frame < samples->frames; frame++) {
        hr_posed posed = hr_sample(samples, frame);
        hr_vec axis =
            hr_cross(hr_unit(hr_segment(posed, upper)), hr_unit(hr_segment(posed, upper + 1)));
        double bend = fmax(hr_length(axis) - MOTION.straight_limb, 0);
        hinge = hr_add(hinge, hr_in_bone(posed, role, hr_scale(axis, bend)));
    }
    hinge = hr_rotate(draft->world[role], hinge);
    double roll = hr_angle_about(direction, hinge, hr_cross(direction, bends_toward));
    if (fabs(roll) < HR_PI / 2) { /* or it is a bird's leg */
        roll *= hr_length(hinge) / (hr_length(hinge) + MOTION.half_trusted);
        draft->world[role] = hr_mul(hr_about(direction, roll), draft->world[role]);
    }
}

static void straighten_limb(hr_draft *draft, const evidence *seen, int upper, hr_vec bends_toward) {
    for (int role = upper; role <= upper + 1; role++) {
        draft->world[role] =
            mean_carried(draft, seen->samples, seen->weight, role, draft->along[role]);
        roll_onto_hinge(draft, seen->samples, role, upper, bends_toward);
    }
}

/* An ankle hardly turns about the shin, whereas solvers of motion capture let a knee do so. */
static void roll_shin_onto_foot(hr_draft *draft, int side) {
    int shin = hr_limb_role(side, HR_LOWER_LEG), foot = hr_limb_role(side, HR_FOOT);
    hr_vec toward = hr_in_bone(draft->typical, shin, hr_unit(hr_segment(draft->typical, foot)));
    if (hr_length(hr_reject(toward, draft->along[shin])) > MOTION.level_foot) {
        draft->world[shin] = hr_rolled(draft->world[shin], HR_AXIS_Y, toward, HR_AXIS_Z);
    }
}

/* Weighs each frame by how surely the foot is flat on the floor, and returns the sum. */
static double weigh_planted(const evidence *seen, int side, double *weight) {
    int foot = hr_limb_role(side, HR_FOOT), other = hr_limb_role(HR_SIDES - 1 - side, HR_FOOT);
    double spread = MOTION.planted_spread * hr_leg_segments_length(hr_sample(seen->samples, 0)),
           lowest = INFINITY;
    for (int frame = 0; frame < seen->samples->frames; frame++) {
        hr_posed posed = hr_sample(seen->samples, frame);
        hr_vec shin = hr_unit(hr_segment(posed, hr_limb_role(side, HR_LOWER_LEG)));
        double height = hr_dot(hr_pose_of(posed, foot).position, seen->up);
        double above_other = height - hr_dot(hr_pose_of(posed, other).position, seen->up);
        bool may_stand = -hr_dot(shin, seen->up) > MOTION.planted_shin && above_other < 3 * spread;
        weight[frame] = may_stand ? height : INFINITY;
        lowest = fmin(lowest, weight[frame]);
    }
    double sum = 0;
    for (int frame = 0; frame < seen->samples->frames && lowest < INFINITY; frame++) {
        weight[frame] = exp((lowest - weight[frame]) / spread);
        sum += weight[frame];
    }
    return sum;
}

static void flatten_foot(hr_draft *draft, const evidence *seen, int side) {
    int foot = hr_limb_role(side, HR_FOOT), toe = hr_limb_role(side, HR_TOE);
    double planted[HR_STANCE_SAMPLES], frames = weigh_planted(seen, side, planted);
    const double *weight = frames > 0 ? planted : seen->weight;
    hr_quat flat = mean_carried(draft, seen->samples, weight, foot, HR_ORIGIN);
    if (frames > 0) {
        hr_vec up = HR_ORIGIN;
        for (int frame = 0; frame < seen->samples->frames; frame++) {
            hr_vec own = hr_in_bone(hr_sample(seen->samples, frame), foot, seen->up);
            up = hr_add(up, hr_scale(own, weight[frame]));
        }
        flat = hr_aimed(flat, up, HR_AXIS_Y);
        draft->flat_footed_frames += frames;
    }
    bool points_down =
        hr_length(hr_reject(hr_rotate(flat, draft->along[foot]), HR_AXIS_Y)) < MOTION.level_foot;
    draft->world[foot] =
        points_down ? flat : hr_rolled(flat, HR_AXIS_Y, draft->along[foot], HR_AXIS_Z);
    draft->world[toe] =
        mean_carried(draft, seen->samples, weight, toe, frames > 0 ? HR_ORIGIN : draft->along[toe]);
}

void hr_draft_from_motion(hr_draft *draft, const hr_samples *samples, hr_vec up) {
    evidence seen = {.samples = samples, .up = up};
    draft->stands_straight = weigh_frames(&seen) < MOTION.near_neutral;
    average_trunk(draft, &seen);
    square_head_to_eyes(draft);
    average_clavicles(draft, &seen);
    for (int side = 0; side < HR_SIDES; side++) {
        int hand = hr_limb_role(side, HR_HAND);
        straighten_limb(draft, &seen, hr_limb_role(side, HR_UPPER_ARM),
                        (hr_vec){0, MOTION.elbow_rise, 1});
        draft->world[hand] = mean_carried(draft, samples, seen.weight, hand, draft->along[hand]);
        hr_level_hand(draft, side);
        straighten_limb(draft, &seen, hr_limb_role(side, HR_UPPER_LEG), hr_scale(HR_AXIS_Z, -1));
        roll_shin_onto_foot(draft, side);
        flatten_foot(draft, &seen, side);
    }
}

void hr_keep_upper_body(hr_draft *draft, hr_posed posed, hr_vec up) {
    hr_quat turn = character_from_world(posed, up);
    for (int role = 0; role < HR_BODY_ROLES; role++) {
        if (!hr_is_limb_part(role, HR_UPPER_LEG, HR_TOE)) {
            draft->world[role] = hr_mul(turn, hr_pose_of(posed, role).rotation);
        }
    }
}
