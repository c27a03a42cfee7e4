/* Lengths and heights. Those of a body are of its rest, as that is posed at the time of the call.
 */
#pragma once

#include "skeleton/body.h"

/* Both are thigh plus shin, the mean of the two sides, and differ only where a knee or a foot is
 * missing. The first needs no vertical, follows a shin on to the toe or its tip, and may be zero.
 * The second scales motion, so it trusts no tip and is always positive. */
double hr_leg_segments_length(hr_posed posed);
double hr_leg_length(const hr_body *body);

/* Mid-hips above the lowest foot or toe joint, along the character's up. */
double hr_hip_height(const hr_body *body);

/* The hips joint above the floor. One that lies outside the pelvis, as on rigs whose hips are their
 * root, counts as at the pelvis's edge. */
double hr_standing_pelvis_height(const hr_body *body);

hr_limb_angles hr_measure_limb_angles(const hr_body *body);

/* The floor: the height, along the vertical, of the lowest joint or tip of the feet. */
double hr_lowest_sole(const hr_body *body);

/* Zero if the rest already stands above the origin; otherwise what would put it there. */
hr_vec hr_find_standing_shift(const hr_body *body);
