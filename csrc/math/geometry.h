/* Vectors, quaternions (xyzw) and rigid poses in double precision, for work done once per rig. */
#pragma once

#include <math.h>
#include <stdbool.h>

#define HR_PI 3.14159265358979323846
#define HR_DEGREE (HR_PI / 180)

enum { HR_POSE_WIDTH = 7 }; /* tx ty tz qx qy qz qw */

typedef struct {
    double x, y, z;
} hr_vec;

typedef struct {
    double x, y, z, w;
} hr_quat;

/* Has the layout of one row of a float64 pose array. */
typedef struct {
    hr_vec position;
    hr_quat rotation;
} hr_pose;

#define HR_IDENTITY ((hr_quat){0, 0, 0, 1})
#define HR_ORIGIN ((hr_vec){0, 0, 0})
#define HR_AXIS_X ((hr_vec){1, 0, 0})
#define HR_AXIS_Y ((hr_vec){0, 1, 0})
#define HR_AXIS_Z ((hr_vec){0, 0, 1})

static inline hr_vec hr_add(hr_vec a, hr_vec b) {
    return (hr_vec){a.x + b.x, a.y + b.y, a.z + b.z};
}

static inline hr_vec hr_sub(hr_vec a, hr_vec b) {
    return (hr_vec){a.x - b.x, a.y - b.y, a.z - b.z};
}

static inline hr_vec hr_scale(hr_vec v, double k) {
    return (hr_vec){v.x * k, v.y * k, v.z * k};
}

static inline hr_vec hr_midpoint(hr_vec a, hr_vec b) {
    return hr_scale(hr_add(a, b), 0.5);
}

static inline double hr_dot(hr_vec a, hr_vec b) {
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

static inline hr_vec hr_cross(hr_vec a, hr_vec b) {
    return (hr_vec){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

static inline bool hr_is_zero(hr_vec v) {
    return hr_dot(v, v) == 0;
}

static inline double hr_length(hr_vec v) {
    return sqrt(hr_dot(v, v));
}

static inline double hr_distance(hr_vec a, hr_vec b) {
    return hr_length(hr_sub(a, b));
}

/* The zero vector stays zero. */
static inline hr_vec hr_unit(hr_vec v) {
    double length = hr_length(v);
    return length > 0 ? hr_scale(v, 1 / length) : v;
}

/* The part of `v` orthogonal to a unit axis. */
static inline hr_vec hr_reject(hr_vec v, hr_vec axis) {
    return hr_sub(v, hr_scale(axis, hr_dot(v, axis)));
}

static inline double hr_angle_between(hr_vec a, hr_vec b) {
    return atan2(hr_length(hr_cross(a, b)), hr_dot(a, b));
}

/* The signed turn about a unit axis that brings `from` nearest to `to`. */
static inline double hr_angle_about(hr_vec axis, hr_vec from, hr_vec to) {
    return atan2(hr_dot(axis, hr_cross(from, to)), hr_dot(hr_reject(from, axis), to));
}

/* Applies `b` first. */
static inline hr_quat hr_mul(hr_quat a, hr_quat b) {
    return (hr_quat){a.w * b.x + a.x * b.w + a.y * b.z - a.z * b.y,
                     a.w * b.y - a.x * b.z + a.y * b.w + a.z * b.x,
                     a.w * b.z + a.x * b.y - a.y * b.x + a.z * b.w,
                     a.w * b.w - a.x * b.x - a.y * b.y - a.z * b.z};
}

static inline hr_quat hr_mul3(hr_quat a, hr_quat b, hr_quat c) {
    return hr_mul(hr_mul(a, b), c);
}

static inline hr_quat hr_inverse(hr_quat q) {
    return (hr_quat){-q.x, -q.y, -q.z, q.w};
}

static inline double hr_quat_dot(hr_quat a, hr_quat b) {
    return a.x * b.x + a.y * b.y + a.z * b.z + a.w * b.w;
}

static inline hr_quat hr_quat_mix(hr_quat a, double ka, hr_quat b, double kb) {
    return (hr_quat){a.x * ka + b.x * kb, a.y * ka + b.y * kb, a.z * ka + b.z * kb,
                     a.w * ka + b.w * kb};
}

static inline hr_quat hr_normalize(hr_quat q) {
    double k = 1 / sqrt(hr_quat_dot(q, q));
    return (hr_quat){q.x * k, q.y * k, q.z * k, q.w * k};
}

static inline hr_vec hr_rotate(hr_quat q, hr_vec v) {
    hr_vec axis = {q.x, q.y, q.z};
    hr_vec twice = hr_scale(hr_cross(axis, v), 2);
    return hr_add(hr_add(v, hr_scale(twice, q.w)), hr_cross(axis, twice));
}

static inline hr_quat hr_about(hr_vec unit_axis, double radians) {
    hr_vec v = hr_scale(unit_axis, sin(radians / 2));
    return (hr_quat){v.x, v.y, v.z, cos(radians / 2)};
}

/* In [0, pi]. */
static inline double hr_rotation_angle(hr_quat q) {
    return 2 * atan2(hr_length((hr_vec){q.x, q.y, q.z}), fabs(q.w));
}

static inline double hr_degrees_apart(hr_quat a, hr_quat b) {
    return hr_rotation_angle(hr_mul(a, hr_inverse(b))) / HR_DEGREE;
}

static inline hr_pose hr_compose(hr_pose a_from_b, hr_pose b_from_c) {
    return (hr_pose){hr_add(a_from_b.position, hr_rotate(a_from_b.rotation, b_from_c.position)),
                     hr_mul(a_from_b.rotation, b_from_c.rotation)};
}

static inline hr_pose hr_invert_pose(hr_pose pose) {
    hr_quat back = hr_inverse(pose.rotation);
    return (hr_pose){hr_rotate(back, hr_scale(pose.position, -1)), back};
}

/* Some unit vector orthogonal to a unit vector. */
hr_vec hr_any_orthogonal(hr_vec v);

/* The shortest rotation between two directions of any length. Opposite directions give a half turn
 * about the axis nearest to `half_turn_axis`; a zero vector gives the identity. */
hr_quat hr_swing(hr_vec from, hr_vec to, hr_vec half_turn_axis);

/* The rotation that takes the coordinate axes to a right-handed orthonormal triple. */
hr_quat hr_from_axes(hr_vec x, hr_vec y, hr_vec z);

/* The coordinate axis, with its sign, that is nearest to a direction. */
hr_vec hr_nearest_axis(hr_vec direction);
