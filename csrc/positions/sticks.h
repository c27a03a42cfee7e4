/* A stick figure: joints that are known by their roles and their world positions alone.
 *
 * Its rest is a T-pose, Y-up and facing +Z, in which every joint has the identity rotation.
 * Tables are indexed by role, so a parent always comes before its children. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "math/geometry.h"
#include "skeleton/roles.h"

enum { HR_ABSENT = -1 };

typedef struct {
    int32_t bone;   /* in the poses; HR_ABSENT if the figure lacks the role */
    int32_t column; /* in the positions */
    int32_t parent; /* a role; HR_ABSENT for the hips */
} hr_stick_joint;

typedef struct {
    const hr_stick_joint *joint; /* [HR_ROLES]; has the hips, the upper legs and the upper arms */
    const float *positions;      /* [frames][columns][3] */
    ptrdiff_t frames, columns;   /* frames > 0 */
    int32_t bones;
    int32_t role[HR_ROLES]; /* [bones]; those that the figure has, ascending */
} hr_sticks;

static inline int hr_has_joint(const hr_sticks *figure, int role) {
    return figure->joint[role].bone != HR_ABSENT;
}

/* The floats of scratch that one number per frame takes, in whole blocks of any backend. */
static inline ptrdiff_t hr_padded_frames(const hr_sticks *figure) {
    return (figure->frames + 31) / 32 * 32;
}
