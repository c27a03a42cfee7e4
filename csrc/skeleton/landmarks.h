/* Landmarks of a posed rig, from joint positions alone. Where a role is missing, a landmark falls
 * back on a neighbour, or is the zero vector. */
#pragma once

#include "skeleton/rig.h"

/* Walks a chain of bones, in which -1 is a gap, from entry `at` to entry `end`, either way. Returns
 * the first entry whose joint is more than `least` from that of `at`, or -1. A rig's `bone` is such
 * a chain, and its entries are roles. */
int hr_next_apart(const hr_pose *world, const int32_t *chain, int at, int end, double least);

/* The segment between those two joints, from the lower entry to the higher. */
hr_vec hr_along(const hr_pose *world, const int32_t *chain, int at, int end, double least);

/* From a role's joint to the next mapped joint of its chain, else to the knuckles or its tip. */
hr_vec hr_segment(hr_posed posed, int role);

/* From the right joint of a limb part to the left one. */
hr_vec hr_across(hr_posed posed, int part);

/* The unit direction to the body's left: across the hips, else the knees, else the shoulders. */
hr_vec hr_leftward(hr_posed posed);

hr_vec hr_mid_hips(hr_posed posed);

/* From mid-hips to the middle of the upper arms, else of the clavicles, else to neck or head. */
hr_vec hr_trunk(hr_posed posed);

/* The unit direction from the feet to the head, in which the trunk counts twice the legs. */
hr_vec hr_body_axis(hr_posed posed);

/* Both are zero unless two fingers besides the thumb have a knuckle. */
typedef struct {
    hr_vec from_wrist; /* to their mean; zero without a hand */
    hr_vec line;       /* from the little finger's to the index finger's */
} hr_knuckles;

hr_knuckles hr_find_knuckles(hr_posed posed, int side);
