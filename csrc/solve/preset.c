#include "solve/preset.h"

#include "skeleton/measures.h"

static double standing_height(const hr_body *body) {
    return body->standing_height;
}

const char *const HR_PRESET_NAMES[] = {[HR_DEFAULT] = "default", [HR_CLASSIC] = "classic"};

const hr_preset HR_PRESETS[HR_PRESET_COUNT] = {
    [HR_DEFAULT] = {.rest = {.stands_on_axes = true,
                             .rolls_arms = true,
                             .keeps_feet_flat = true,
                             .checks_tips = true},
                    .copies_equal_rigs = true,
                    .trunk_and_toe_mode = HR_CHARACTER_DELTA,
                    .neck_and_clavicle_mode = HR_CHARACTER_DELTA,
                    .toeless_foot_mode = HR_NO_MODE,
                    .interpolated_mode = HR_NO_MODE,
                    .head_deg = {.back = 8, .forward = 33, .sideways = 6},
                    .needs_evidence_of_pose = true,
                    .drives_unmapped_links = true,
                    .sampled_share = 0.5,
                    .interpolation = HR_OP_NLERP,
                    .carries_finger_frames = true,
                    .matches_rest_curls = true,
                    .horizontal_size = hr_standing_pelvis_height,
                    .vertical_size = standing_height,
                    .follows_mid_hips = true},
    [HR_CLASSIC] = {.trunk_and_toe_mode = HR_ABSOLUTE,
                    .neck_and_clavicle_mode = HR_DELTA,
                    .toeless_foot_mode = HR_DELTA,
                    .interpolated_mode = HR_ABSOLUTE,
                    .head_deg = {.back = 8, .forward = 33, .sideways = 6},
                    .sampled_share = 0,
                    .interpolation = HR_OP_SLERP,
                    .swings_unlike_digits = true,
                    .horizontal_size = hr_hip_height,
                    .vertical_size = hr_hip_height},
};
