/* Fingers, one digit at a time and outward from the solved hand. Digits with as many phalanges
 * pair up; the others share out the source's total curl and splay. */
#include "solve/planner.h"

static const double SAME_REST = 1e-6; /* radians */

typedef struct {
    const hr_canonical *canonical;
    int32_t hand, metacarpal; /* the metacarpal is -1 if there is none */
    int phalanges;
    int32_t phalanx[HR_DIGIT_JOINTS];
    int role[HR_DIGIT_JOINTS];
} finger;

static finger find_finger(const hr_canonical *canonical, int side, int digit) {
    const hr_body *body = canonical->body;
    int first = hr_finger_role(side, digit, HR_METACARPAL);
    finger found = {.canonical = canonical,
                    .hand = hr_finger_base(body, side),
                    .metacarpal = body->rig.bone[first]};
    for (int role = first + HR_PROXIMAL; role <= first + HR_DISTAL; role++) {
        if (hr_has_role(body, role)) {
            found.role[found.phalanges] = role;
            found.phalanx[found.phalanges++] = body->rig.bone[role];
        }
    }
    return found;
}

static bool same_joints_and_rest(const hr_planner *planner, int first_role) {
    bool same = true;
    for (int role = first_role; same && role <= first_role + HR_DISTAL; role++) {
        int32_t from = planner->source.body->rig.bone[role],
                to = planner->target.body->rig.bone[role];
        same = (from < 0) == (to < 0);
        if (same && from >= 0) {
            hr_vec mapped = hr_rotate(planner->target_from_source,
                                      hr_frame_axis(&planner->source, from, HR_AXIS_X));
            same = hr_angle_between(mapped, hr_frame_axis(&planner->target, to, HR_AXIS_X)) <
                   SAME_REST;
        }
    }
    return same;
}

/* A target bone's canonical frame, as its parent's motion alone carries it. */
static hr_term carried_frame(const hr_planner *planner, int32_t bone) {
    return hr_times(hr_target_world(planner, bone), hr_bone_from_canonical(&planner->target, bone));
}

static void turn_in_canonical_frame(hr_planner *planner, int32_t bone, hr_op turn) {
    hr_term turned = hr_append(&planner->compiler, carried_frame(planner, bone),
                               hr_emit(&planner->compiler, turn));
    hr_drive_bone(planner, bone,
                  hr_times(turned, hr_inverse(hr_bone_from_canonical(&planner->target, bone))));
}

static void pair_joint(hr_planner *planner, int role, int32_t from, bool without_twist) {
    int32_t to = planner->target.body->rig.bone[role];
    hr_mode mode = hr_choose_mode(planner, role);
    hr_term world = hr_transfer(planner, mode, from, to);
    if (!without_twist || mode != HR_ABSOLUTE) {
        hr_drive_bone(planner, to, world);
        return;
    }
    hr_term aim = hr_times(world, hr_bone_from_canonical(&planner->target, to));
    hr_value turn = hr_relative(&planner->compiler, carried_frame(planner, to), aim);
    turn_in_canonical_frame(
        planner, to, (hr_op){.code = HR_OP_SWING, .a = hr_emit_value(&planner->compiler, turn)});
    planner->plan->reason[role] = HR_BY_FINGER_DIRECTION;
}

/* The first phalanx's dip below the palm, plus the bend at each later joint. */
static double rest_curl(const finger *digit) {
    hr_vec previous = hr_frame_axis(digit->canonical, digit->phalanx[0], HR_AXIS_X);
    double curl = hr_angle_between(previous, digit->canonical->body->up) - HR_PI / 2;
    for (int at = 1; at < digit->phalanges; at++) {
        hr_vec x = hr_frame_axis(digit->canonical, digit->phalanx[at], HR_AXIS_X);
        curl += hr_angle_about(hr_frame_axis(digit->canonical, digit->phalanx[at], HR_AXIS_Y),
                               previous, x);
        previous = x;
    }
    return curl;
}

/* Adds a source joint's change from its parent, seen in its canonical frame, to the two angles. */
static int32_t add_joint_angles(hr_planner *planner, int32_t angles, int32_t parent, int32_t joint,
                                bool splays) {
    const hr_canonical *source = &planner->source;
    hr_quat parent_from_canonical =
        hr_mul(hr_inverse(source->body->rest[parent].rotation), source->frame[joint].rotation);
    hr_value change =
        hr_relative(&planner->compiler, (hr_term){HR_IDENTITY, parent, parent_from_canonical},
                    (hr_term){HR_IDENTITY, joint, hr_bone_from_canonical(source, joint)});
    hr_op op = {HR_OP_ADD_ANGLES,
                hr_emit_value(&planner->compiler, change),
                angles,
                {splays ? 1.0f : 0.0f}};
    return hr_emit(&planner->compiler, op);
}

static int32_t sum_angles(hr_planner *planner, const finger *source, double initial_curl) {
    int32_t angles = hr_emit_vector(&planner->compiler, (hr_vec){initial_curl, 0, 0});
    int32_t parent = source->hand;
    if (source->metacarpal >= 0) {
        angles = add_joint_angles(planner, angles, parent, source->metacarpal, true);
        parent = source->metacarpal;
    }
    for (int at = 0; at < source->phalanges; at++) {
        angles = add_joint_angles(planner, angles, parent, source->phalanx[at], at == 0);
        parent = source->phalanx[at];
    }
    return angles;
}

/* A last phalanx without a tip counts as long as the one before. Never zero. */
static double phalanx_length(const finger *digit, int at) {
    const hr_body *body = digit->canonical->body;
    hr_vec joint = body->rest[digit->phalanx[at]].position;
    double least = HR_NEGLIGIBLE * body->leg_length;
    double length = at + 1 < digit->phalanges
                        ? hr_distance(joint, body->rest[digit->phalanx[at + 1]].position)
                        : hr_length(hr_bone_extent(body, digit->phalanx[at]));
    if (length <= least && at > 0 && at + 1 == digit->phalanges) {
        length = hr_distance(joint, body->rest[digit->phalanx[at - 1]].position);
    }
    return fmax(length, least);
}

static void share_curl(hr_planner *planner, const finger *source, const finger *target) {
    bool matches_rests = planner->preset->matches_rest_curls &&
                         hr_choose_mode(planner, target->role[0]) == HR_ABSOLUTE;
    int32_t angles =
        sum_angles(planner, source, matches_rests ? rest_curl(source) - rest_curl(target) : 0);
    double total = 0;
    for (int at = 0; at < target->phalanges; at++) {
        total += phalanx_length(target, at);
    }
    for (int at = 0; at < target->phalanges; at++) {
        hr_op bend = {.code = HR_OP_FROM_ANGLES,
                      .a = angles,
                      .k = {(float)(phalanx_length(target, at) / total), at == 0 ? 1.0f : 0.0f}};
        turn_in_canonical_frame(planner, target->phalanx[at], bend);
        hr_choose_mode(planner, target->role[at]);
        planner->plan->reason[target->role[at]] = HR_BY_FINGER_CURL;
    }
}

static void plan_digit(hr_planner *planner, int side, int digit) {
    finger source = find_finger(&planner->source, side, digit),
           target = find_finger(&planner->target, side, digit);
    if (source.phalanges == target.phalanges) {
        int metacarpal = hr_finger_role(side, digit, HR_METACARPAL);
        bool without_twist =
            planner->preset->swings_unlike_digits && !same_joints_and_rest(planner, metacarpal);
        if (source.metacarpal >= 0 && target.metacarpal >= 0) {
            pair_joint(planner, metacarpal, source.metacarpal, without_twist);
        }
        for (int at = 0; at < target.phalanges; at++) {
            pair_joint(planner, target.role[at], source.phalanx[at], without_twist);
        }
    } else if (source.phalanges > 0 && target.phalanges > 0) {
        share_curl(planner, &source, &target);
    }
}

void hr_plan_fingers(hr_planner *planner) {
    for (int side = 0; side < HR_SIDES; side++) {
        for (int digit = 0; digit < HR_DIGITS; digit++) {
            if (!(planner->options->still_digits >> digit & 1)) {
                plan_digit(planner, side, digit);
            }
        }
    }
}
