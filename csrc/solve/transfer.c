/* The three transfer modes, and which role gets which.
 *
 * With W the source bone's world rotation, N the normalised rests, D = W inverse(N_source), M the
 * map between the character frames and K the map between the canonical frames:
 *     absolute         M D inverse(K) N_target
 *     delta            K D inverse(K) N_target
 *     character_delta  M D inverse(M) N_target */
#include "solve/planner.h"

static const double EXACT_T_POSE = 5 * HR_DEGREE;
/* Bodies that were scanned are lopsided by less: SMPL-X's head joint lies 9 degrees aside. */
static const double LOPSIDED = 15 * HR_DEGREE;

static hr_mode preset_mode(const hr_preset *preset, int role) {
    int part = hr_part_of(role);
    if (role == HR_HEAD || part == HR_FOOT) {
        return HR_CHARACTER_DELTA;
    }
    if (role == HR_NECK || part == HR_CLAVICLE) {
        return preset->neck_and_clavicle_mode;
    }
    if (role <= HR_SPINE4 || part == HR_TOE) {
        return preset->trunk_and_toe_mode;
    }
    return HR_ABSOLUTE;
}

static bool is_virtual(const hr_canonical *canonical, int role) {
    return canonical->frame[canonical->body->rig.bone[role]].is_virtual;
}

static bool is_anatomy(const hr_preset *preset, double forward, double left) {
    return forward >= -preset->head_deg.back * HR_DEGREE &&
           forward <= preset->head_deg.forward * HR_DEGREE &&
           fabs(left) <= preset->head_deg.sideways * HR_DEGREE;
}

/* Anatomy is symmetric, and so is the stance in which a character is modelled. */
static bool shows_a_pose(hr_limb_angles limbs, double head_left) {
    return limbs.off_t_pose > EXACT_T_POSE &&
           (limbs.asymmetry > LOPSIDED || fabs(head_left) > LOPSIDED);
}

static bool head_is_posed(const hr_planner *planner) {
    const hr_body *body = planner->source.body;
    const hr_preset *preset = planner->preset;
    if (is_virtual(&planner->source, HR_HEAD) || is_virtual(&planner->target, HR_HEAD)) {
        return false;
    }
    hr_vec x = hr_frame_axis(&planner->source, body->rig.bone[HR_HEAD], HR_AXIS_X);
    double forward = atan2(hr_dot(x, body->forward), hr_dot(x, body->up));
    double left = atan2(hr_dot(x, body->left), hr_dot(x, body->up));
    /* Unlike `left`, this stays small for a neck that runs level. */
    double aside = HR_PI / 2 - hr_angle_between(x, body->left);
    return !is_anatomy(preset, forward, left) &&
           (!preset->needs_evidence_of_pose || shows_a_pose(body->reference_limbs, aside));
}

hr_mode hr_choose_mode(hr_planner *planner, int role) {
    hr_mode mode = preset_mode(planner->preset, role);
    hr_reason reason = HR_BY_PRESET;
    if (planner->options->mode[role] != HR_NO_MODE) {
        mode = planner->options->mode[role];
        reason = HR_BY_CALLER;
    } else if (planner->preset->toeless_foot_mode != HR_NO_MODE && hr_part_of(role) == HR_FOOT &&
               is_virtual(&planner->source, role) && !is_virtual(&planner->target, role)) {
        mode = planner->preset->toeless_foot_mode;
        reason = HR_BY_TOELESS_SOURCE;
    } else if (role == HR_HEAD && head_is_posed(planner)) {
        mode = HR_ABSOLUTE;
        reason = HR_BY_POSED_HEAD;
    }
    planner->plan->mode[role] = mode;
    planner->plan->reason[role] = reason;
    return mode;
}

hr_term hr_transfer(const hr_planner *planner, hr_mode mode, int32_t source_bone,
                    int32_t target_bone) {
    assert(mode != HR_NO_MODE && source_bone >= 0 && target_bone >= 0);
    hr_quat character = planner->target_from_source;
    hr_quat canonical = hr_mul(planner->target.frame[target_bone].rotation,
                               hr_inverse(planner->source.frame[source_bone].rotation));
    hr_quat right = hr_mul3(hr_inverse(planner->source.body->rest[source_bone].rotation),
                            hr_inverse(mode == HR_CHARACTER_DELTA ? character : canonical),
                            planner->target.body->rest[target_bone].rotation);
    return (hr_term){mode == HR_DELTA ? canonical : character, source_bone, right};
}

void hr_drive_bone(hr_planner *planner, int32_t target_bone, hr_term world) {
    planner->drive[target_bone].driven = true;
    planner->drive[target_bone].world = world;
}

void hr_transfer_role(hr_planner *planner, int role) {
    int32_t from = planner->source.body->rig.bone[role], to = planner->target.body->rig.bone[role];
    if (from >= 0 && to >= 0) {
        hr_drive_bone(planner, to, hr_transfer(planner, hr_choose_mode(planner, role), from, to));
    }
}

hr_pose hr_carried_pose(const hr_body *body, int32_t bone) {
    if (body->carrier[bone] == body->rig.tree.parent[bone]) {
        return body->rig.reference[bone];
    }
    return hr_compose(hr_invert_pose(body->rest[body->carrier[bone]]), body->rest[bone]);
}

hr_term hr_target_world(const hr_planner *planner, int32_t target_bone) {
    const hr_body *body = planner->target.body;
    hr_quat below = HR_IDENTITY;
    for (; target_bone >= 0 && !planner->drive[target_bone].driven;
         target_bone = body->carrier[target_bone]) {
        below = hr_mul(hr_carried_pose(body, target_bone).rotation, below);
    }
    return hr_times(target_bone < 0 ? HR_WORLD : planner->drive[target_bone].world, below);
}
