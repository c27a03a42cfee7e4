/* A skeleton with roles, of which nothing else is known yet, and its landmarks in one pose. Any
 * role may be missing: a landmark then falls back on a neighbour, or is the zero vector. */
#ifndef HR_FIGURE_H
#define HR_FIGURE_H

#include <stdbool.h>

#include "skeleton/kinematics.h"
#include "skeleton/roles.h"

typedef struct {
    hr_tree tree;
    const int32_t *bone; /* [HR_ROLES]; -1 where the role is unmapped */
    const hr_vec *tip;   /* [bones]; the bone's end in its own frame, zero where unknown */
} hr_figure;

typedef struct {
    const hr_figure *figure;
    const hr_pose *world; /* [bones] */
} hr_posed;

typedef struct {
    const hr_figure *figure;
    const hr_pose *world; /* [frames][bones]; finite */
    int frames;           /* at most HR_MOST_SAMPLES */
} hr_samples;

enum { HR_MOST_SAMPLES = 64 };

static inline hr_posed hr_sample(const hr_samples *samples, int frame) {
    const hr_figure *figure = samples->figure;
    return (hr_posed){figure, samples->world + (long)frame * figure->tree.bones};
}

static inline bool hr_maps(const hr_figure *figure, int role) {
    return figure->bone[role] >= 0;
}

static inline hr_pose hr_pose_of(hr_posed posed, int role) {
    return hr_maps(posed.figure, role) ? posed.world[posed.figure->bone[role]]
                                       : (hr_pose){HR_ORIGIN, HR_IDENTITY};
}

static inline bool hr_is_zero(hr_vec v) {
    return hr_dot(v, v) == 0;
}

static inline double hr_degrees_apart(hr_quat a, hr_quat b) {
    return hr_rotation_angle(hr_mul(a, hr_inverse(b))) / HR_DEGREE;
}

/* From a role's joint to the next mapped joint of its chain, else to the knuckles or its tip. */
hr_vec hr_segment(hr_posed posed, int role);

/* From the right joint of a limb part to the left one. */
hr_vec hr_across(hr_posed posed, int part);

/* The unit direction to the body's left: across the hips, else the knees, else the shoulders. */
hr_vec hr_leftward(hr_posed posed);

hr_vec hr_between_hips(hr_posed posed);

/* From mid-hips to mid-shoulders. */
hr_vec hr_trunk(hr_posed posed);

/* The unit direction from the feet to the head, in which the trunk counts twice the legs. */
hr_vec hr_body_axis(hr_posed posed);

/* Thigh plus shin, the mean of both sides. */
double hr_leg_length(hr_posed posed);

/* From the little finger's knuckle to the index finger's. */
hr_vec hr_knuckle_line(hr_posed posed, int side);

/* The coordinate axis, with its sign, that is nearest to a direction. */
hr_vec hr_nearest_axis(hr_vec direction);

#endif
