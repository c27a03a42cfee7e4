/* A plan: everything about one pair of bodies that does not depend on the motion. Immutable. */
#pragma once

#include "solve/preset.h"

/* Why a role moves as it does. */
typedef enum {
    HR_BY_PRESET,
    HR_BY_CALLER,
    HR_BY_TOELESS_SOURCE,
    HR_BY_POSED_HEAD,
    HR_BY_INTERPOLATION,
    HR_BY_FINGER_DIRECTION,
    HR_BY_FINGER_CURL,
    HR_BY_COPY,
    HR_REASON_COUNT
} hr_reason;

typedef struct {
    const hr_preset *preset;
    uint8_t mode[HR_ROLES]; /* hr_mode; HR_NO_MODE leaves the role to the preset */
    unsigned still_digits;  /* bit d set: digit d stays at rest on both hands */
    bool changes_nothing;   /* the rigs are equal, and no option asks for a change */
    bool turns_world;       /* with that: they are equal but for their up and forward axes */
    double horizontal_scale, vertical_scale; /* target units per source unit; NaN is automatic */
} hr_plan_options;

typedef struct {
    hr_program program;
    uint8_t mode[HR_ROLES];   /* hr_mode; HR_NO_MODE where the role does not transfer */
    uint8_t reason[HR_ROLES]; /* hr_reason */
    double horizontal_scale, vertical_scale;
} hr_plan;

/* Both bodies follow the preset's rest rules, and need not outlive the call. NULL without memory.
 */
hr_plan *hr_plan_create(const hr_body *source, const hr_body *target,
                        const hr_plan_options *options);
void hr_plan_destroy(hr_plan *plan);
