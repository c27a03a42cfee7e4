#include "solve/preset.h"

#include "skeleton/measures.h"

static double leg_length(const hr_body *body) {
    return body->leg_length;
}

const char *const HR_PRESET_NAMES[] = {[HR_DEFAULT] = "default", [HR_CLASSIC] = "classic"};

const hr_preset HR_PRESETS[HR_PRESET_COUNT] = {
    [HR_DEFAULT].rest = {.stands_on_axes = true, .rolls_arms = true, .keeps_feet_flat = true},
    [HR_DEFAULT].copies_equal_rigs = true,
    [HR_DEFAULT].trunk_and_toe_mode = HR_CHARACTER_DELTA,
    [HR_DEFAULT].neck_and_clavicle_mode = HR_CHARACTER_DELTA,
    [HR_DEFAULT].toeless_foot_mode = HR_NO_MODE,
    [HR_DEFAULT].interpolated_mode = HR_NO_MODE,
    [HR_DEFAULT].head_back = -8 * HR_DEGREE,
    [HR_DEFAULT].head_forward = 33 * HR_DEGREE,
    [HR_DEFAULT].head_sideways = 6 * HR_DEGREE,
    [HR_DEFAULT].allows_family_lean = true,
    [HR_DEFAULT].trusts_inferred_head = true,
    [HR_DEFAULT].drives_unmapped_links = true,
    [HR_DEFAULT].sampled_share = 0.5,
    [HR_DEFAULT].interpolation = HR_OP_NLERP,
    [HR_DEFAULT].unflips_curled_phalanges = true,
    [HR_DEFAULT].matches_rest_curls = true,
    [HR_DEFAULT].size = leg_length,
    [HR_DEFAULT].follows_mid_hips = true,

    [HR_CLASSIC].trunk_and_toe_mode = HR_ABSOLUTE,
    [HR_CLASSIC].neck_and_clavicle_mode = HR_DELTA,
    [HR_CLASSIC].toeless_foot_mode = HR_DELTA,
    [HR_CLASSIC].interpolated_mode = HR_ABSOLUTE,
    [HR_CLASSIC].head_back = -8 * HR_DEGREE,
    [HR_CLASSIC].head_forward = 33 * HR_DEGREE,
    [HR_CLASSIC].head_sideways = 6 * HR_DEGREE,
    [HR_CLASSIC].sampled_share = 0,
    [HR_CLASSIC].interpolation = HR_OP_SLERP,
    [HR_CLASSIC].swings_unlike_digits = true,
    [HR_CLASSIC].size = hr_hip_height,
};
