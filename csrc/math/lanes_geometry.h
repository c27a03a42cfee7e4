/* Vectors and quaternions with one frame per lane: the kernels' twin of geometry.h. */
#pragma once

#include "math/geometry.h"
#include "math/lanes.h"

typedef struct {
    hr_lanes x, y, z;
} hr_vecs;

typedef struct {
    hr_lanes x, y, z, w;
} hr_quats;

typedef struct {
    hr_vecs position;
    hr_quats rotation;
} hr_poses;

HR_INLINE hr_vecs hr_vecs_splat(hr_vec v) {
    return (hr_vecs){hr_splat((float)v.x), hr_splat((float)v.y), hr_splat((float)v.z)};
}

HR_INLINE hr_vecs hr_vecs_add(hr_vecs a, hr_vecs b) {
    return (hr_vecs){a.x + b.x, a.y + b.y, a.z + b.z};
}

HR_INLINE hr_vecs hr_vecs_sub(hr_vecs a, hr_vecs b) {
    return (hr_vecs){a.x - b.x, a.y - b.y, a.z - b.z};
}

HR_INLINE hr_vecs hr_vecs_scale(hr_vecs v, hr_lanes k) {
    return (hr_vecs){v.x * k, v.y * k, v.z * k};
}

HR_INLINE hr_lanes hr_vecs_dot(hr_vecs a, hr_vecs b) {
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

HR_INLINE hr_vecs hr_vecs_cross(hr_vecs a, hr_vecs b) {
    return (hr_vecs){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

HR_INLINE hr_lanes hr_vecs_length(hr_vecs v) {
    return hr_sqrt(hr_vecs_dot(v, v));
}

/* The zero vector stays zero. */
HR_INLINE hr_vecs hr_vecs_unit(hr_vecs v) {
    return hr_vecs_scale(v, 1.0f / hr_max(hr_vecs_length(v), hr_splat(1e-18f)));
}

HR_INLINE hr_vecs hr_vecs_select(hr_mask mask, hr_vecs a, hr_vecs b) {
    return (hr_vecs){hr_select(mask, a.x, b.x), hr_select(mask, a.y, b.y),
                     hr_select(mask, a.z, b.z)};
}

HR_INLINE hr_quats hr_quats_splat(hr_quat q) {
    return (hr_quats){hr_splat((float)q.x), hr_splat((float)q.y), hr_splat((float)q.z),
                      hr_splat((float)q.w)};
}

HR_INLINE hr_quats hr_quats_splat_floats(const float q[4]) {
    return (hr_quats){hr_splat(q[0]), hr_splat(q[1]), hr_splat(q[2]), hr_splat(q[3])};
}

/* Applies `b` first. */
HR_INLINE hr_quats hr_quats_mul(hr_quats a, hr_quats b) {
    return (hr_quats){a.w * b.x + a.x * b.w + a.y * b.z - a.z * b.y,
                      a.w * b.y - a.x * b.z + a.y * b.w + a.z * b.x,
                      a.w * b.z + a.x * b.y - a.y * b.x + a.z * b.w,
                      a.w * b.w - a.x * b.x - a.y * b.y - a.z * b.z};
}

HR_INLINE hr_quats hr_quats_inverse(hr_quats q) {
    return (hr_quats){-q.x, -q.y, -q.z, q.w};
}

HR_INLINE hr_lanes hr_quats_dot(hr_quats a, hr_quats b) {
    return a.x * b.x + a.y * b.y + a.z * b.z + a.w * b.w;
}

HR_INLINE hr_quats hr_quats_add(hr_quats a, hr_quats b) {
    return (hr_quats){a.x + b.x, a.y + b.y, a.z + b.z, a.w + b.w};
}

HR_INLINE hr_quats hr_quats_scale(hr_quats q, hr_lanes k) {
    return (hr_quats){q.x * k, q.y * k, q.z * k, q.w * k};
}

HR_INLINE hr_quats hr_quats_normalize(hr_quats q) {
    return hr_quats_scale(q, 1.0f / hr_sqrt(hr_quats_dot(q, q)));
}

HR_INLINE hr_quats hr_quats_select(hr_mask mask, hr_quats a, hr_quats b) {
    return (hr_quats){hr_select(mask, a.x, b.x), hr_select(mask, a.y, b.y),
                      hr_select(mask, a.z, b.z), hr_select(mask, a.w, b.w)};
}

/* Takes the short way, whatever the two signs. */
HR_INLINE hr_quats hr_quats_nlerp(hr_quats a, hr_quats b, hr_lanes share_of_b) {
    hr_quats toward = hr_quats_scale(b, hr_times_sign(share_of_b, hr_quats_dot(a, b)));
    return hr_quats_normalize(hr_quats_add(hr_quats_scale(a, 1.0f - share_of_b), toward));
}

HR_INLINE hr_vecs hr_quats_rotate(hr_quats q, hr_vecs v) {
    hr_vecs axis = {q.x, q.y, q.z};
    hr_vecs twice = hr_vecs_cross(axis, v);
    twice = hr_vecs_add(twice, twice);
    return hr_vecs_add(hr_vecs_add(v, hr_vecs_scale(twice, q.w)), hr_vecs_cross(axis, twice));
}

HR_INLINE hr_poses hr_poses_compose(hr_poses a_from_b, hr_poses b_from_c) {
    hr_vecs offset = hr_quats_rotate(a_from_b.rotation, b_from_c.position);
    return (hr_poses){hr_vecs_add(a_from_b.position, offset),
                      hr_quats_mul(a_from_b.rotation, b_from_c.rotation)};
}
