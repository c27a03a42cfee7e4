/* All that differs between the presets. `classic` is the original method. */
#pragma once

#include "skeleton/body.h"
#include "solve/program.h"

enum { HR_DEFAULT, HR_CLASSIC, HR_PRESET_COUNT };
typedef enum { HR_ABSOLUTE, HR_DELTA, HR_CHARACTER_DELTA, HR_NO_MODE } hr_mode;
typedef double (*hr_size)(const hr_body *body);

// NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): grouped by subject
typedef struct {
    hr_rest_rules rest;
    bool copies_equal_rigs;

    /* Modes. The head and the feet take HR_CHARACTER_DELTA, and roles not named here HR_ABSOLUTE.
     */
    hr_mode trunk_and_toe_mode, neck_and_clavicle_mode;
    hr_mode toeless_foot_mode; /* if only the target's foot shows a direction; or HR_NO_MODE */
    hr_mode interpolated_mode; /* where chains differ, even against the caller; or HR_NO_MODE */

    /* A rest head that leans further than this is a pose and not anatomy. */
    struct {
        double back, forward, sideways;
    } head_deg;
    bool needs_evidence_of_pose; /* a lean alone may be a cartoon's neck */

    /* Spine and neck */
    bool drives_unmapped_links; /* bones without a role inside these chains move too */
    double sampled_share;       /* where along its segment a bone is sampled; 0 under-bends */
    hr_opcode interpolation;

    /* Fingers */
    bool carries_finger_frames; /* each is the one before, swung; so curl adds no roll */
    bool matches_rest_curls;    /* when a curl is shared out */
    bool swings_unlike_digits;  /* they take the source's direction without its twist */

    /* Travel */
    hr_size horizontal_size, vertical_size; /* their ratios are the automatic scales */
    bool follows_mid_hips; /* not the hips joint, so less of the pelvis's turn reaches the feet */
} hr_preset;

extern const hr_preset HR_PRESETS[HR_PRESET_COUNT];
extern const char *const HR_PRESET_NAMES[HR_PRESET_COUNT];
