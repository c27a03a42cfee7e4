/* Finds a figure's rest offsets, and a neutral stance, from a sample of its frames. */
#pragma once

#include "positions/rules.h"

typedef struct {
    const double *lengths;    /* [HR_ROLES]; from the parent */
    const hr_vec *directions; /* [HR_ROLES]; of each offset in a typical T-pose, of any length */
    bool is_known;            /* whether those are this very skeleton's */
    hr_vec up;                /* of the positions; only the stance depends on it */
} hr_anatomy;

/* Fills `rules`, and `stance` [bones] with local poses that stand on the floor, Y-up. */
void hr_find_anatomy(const hr_sticks *figure, const hr_anatomy *anatomy, hr_stick_rules *rules,
                     hr_pose *stance);

/* How a figure holds itself, on average over some frames. */
typedef struct {
    hr_vec axis;        /* from the feet to the shoulders; unit if that never changes */
    double knees, toes; /* the sines by which they lead forward; negative in a mirror image */
} hr_bearing;

hr_bearing hr_find_bearing(const hr_sticks *figure);
