/* How each joint of a figure gets its rotation. */
#pragma once

#include <stdbool.h>

#include "positions/sticks.h"

enum { HR_HINGED_LIMBS = 4 }; /* left arm, left leg, right arm, right leg */

/* The vector from the midpoint of two joints to the midpoint of two others. */
typedef struct {
    int from[2], to[2];
} hr_stick_line;

typedef enum {
    HR_FOLLOWS,      /* nothing tells its rotation, so it keeps its parent's */
    HR_SWINGS,       /* the shortest swing from its parent's rotation onto `aim` */
    HR_SPANS_PLANE,  /* `aim` exactly, and `across` as nearly as it can */
    HR_SHARES_TWIST, /* `aim`, rolled `share` of the way from the hips to the chest */
    HR_HINGES        /* `aim`, rolled to the hinge of `limb` */
} hr_rule_kind;

typedef struct {
    hr_rule_kind kind;
    hr_stick_line aim, across;
    int limb;
    float share;
    hr_vec rest_aim;         /* unit */
    hr_quat frame_from_rest; /* undoes the frame that the rule gives in the rest pose */
} hr_rule;

typedef struct {
    int base;                    /* the hips or the chest */
    int upper, lower, end, toe;  /* roles; any but `upper` may be HR_ABSENT */
    hr_vec centre, centre_hinge; /* in the base's frame: the middle of the limb's range */
    float skew;                  /* the sine of the lower bone's rest lean along the hinge */
    float toe_ahead, toe_aside;  /* the rest foot's unit heading, seen along the shin */
} hr_hinged_limb;

typedef struct {
    hr_rule rule[HR_ROLES];
    hr_hinged_limb limb[HR_HINGED_LIMBS];
    hr_vec offset[HR_ROLES]; /* from the parent, at rest */
    int chest;               /* the role that carries the arms */
} hr_stick_rules;

/* About one leg length, from `lengths` [HR_ROLES]. */
double hr_sticks_size(const double *lengths);

/* Fills in all but `offset`, from it. With `known_anatomy`, the pelvis trusts its rest's spine
 * more than its rest's hip line. */
void hr_choose_rules(const hr_sticks *figure, double size, bool known_anatomy,
                     hr_stick_rules *rules);

/* `points` is [HR_ROLES]. */
hr_vec hr_line_vector(hr_stick_line line, const hr_vec *points);

/* X along `aim` and Y toward `across`; the identity if they span no plane. */
hr_quat hr_plane_frame(hr_vec aim, hr_vec across);
