/* Lengths and heights of a body's rest, as it is posed at the time of the call. */
#ifndef HR_MEASURES_H
#define HR_MEASURES_H

#include "skeleton/body.h"

hr_vec hr_mid_hips(const hr_body *body);
double hr_measure_leg(const hr_body *body);
double hr_measure_hip_height(const hr_body *body);

/* The height, along the rig's vertical, of the lowest joint or tip of the feet. */
double hr_lowest_sole(const hr_body *body);

/* Zero if the rest already stands above the origin; otherwise what would put it there. */
hr_vec hr_find_standing_shift(const hr_body *body);

#endif
