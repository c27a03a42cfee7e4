/* Float32 poses to a layout, one bone per lane. layouts.c takes whatever this refuses. */
#include "edit/layouts.h"

#include "math/lanes_transpose.h"
#include "math/lanes_trig.h"

HR_INLINE hr_quats four(hr_vecs v, hr_lanes last) {
    return (hr_quats){v.x, v.y, v.z, last};
}

HR_INLINE void store_axis_angle(hr_quats q, float *values) {
    hr_vecs axis = {q.x, q.y, q.z};
    hr_lanes angle = 2 * hr_atan2(hr_vecs_length(axis), hr_abs(q.w));
    hr_lanes signed_angle = hr_select(hr_less(q.w, hr_splat(0)), -angle, angle);
    float padded[HR_LANES][4];
    hr_store_four(*padded, 4, four(hr_vecs_scale(hr_vecs_unit(axis), signed_angle), angle));
    for (ptrdiff_t lane = 0; lane < HR_LANES; lane++) {
        memcpy(values + 3 * lane, padded[lane], 3 * sizeof(float));
    }
}

/* Rows that are wider than four numbers are stored as fours that overlap. */
HR_INLINE void store_basis(hr_layout layout, hr_quats q, hr_lanes square, float *values) {
    hr_quats s = hr_quats_scale(q, 2 / square);
    hr_lanes w = layout == HR_6D_ROWS ? -q.w : q.w;
    hr_vecs x = {1 - s.y * q.y - s.z * q.z, s.x * q.y + s.z * w, s.x * q.z - s.y * w};
    hr_vecs y = {s.x * q.y - s.z * w, 1 - s.x * q.x - s.z * q.z, s.y * q.z + s.x * w};
    if (layout == HR_MATRIX) {
        hr_vecs z = hr_vecs_cross(x, y);
        hr_store_four(values, 9, (hr_quats){x.x, y.x, z.x, x.y});
        hr_store_four(values + 4, 9, (hr_quats){y.y, z.y, x.z, y.z});
        hr_store_four(values + 5, 9, (hr_quats){z.y, x.z, y.z, z.z});
    } else if (layout == HR_6D_INTERLEAVED) {
        hr_store_four(values, 6, (hr_quats){x.x, y.x, x.y, y.y});
        hr_store_four(values + 2, 6, (hr_quats){x.y, y.y, x.z, y.z});
    } else {
        hr_store_four(values, 6, four(x, y.x));
        hr_store_four(values + 2, 6, (hr_quats){x.z, y.x, y.y, y.z});
    }
}

/* Returns the lanes whose squares stay within float32's range. */
HR_INLINE hr_mask encode(hr_layout layout, const float *poses, float *values) {
    hr_quats q = hr_load_rotations(poses, HR_POSE_WIDTH);
    hr_lanes square = hr_quats_dot(q, q);
    if (layout == HR_XYZW || layout == HR_WXYZ) {
        q = hr_quats_normalize(q);
        hr_store_four(values, 4, layout == HR_XYZW ? q : (hr_quats){q.w, q.x, q.y, q.z});
    } else if (layout == HR_AXIS_ANGLE) {
        store_axis_angle(q, values);
    } else {
        store_basis(layout, q, square, values);
    }
    return hr_less(hr_splat(1e-6f), square) & hr_less(square, hr_splat(1e30f));
}

bool HR_KERNEL(hr_floats_to_layout)(const hr_layout_job *job) {
    ptrdiff_t width = hr_layout_width(job->layout);
    hr_mask sound = hr_less(hr_splat(0), hr_splat(1));
    for (ptrdiff_t at = 0; at < job->count; at += HR_LANES) {
        const float *poses = (const float *)job->poses + at * HR_POSE_WIDTH;
        float *values = (float *)job->rotations + at * width;
        ptrdiff_t left = job->count - at;
        float last_poses[HR_LANES][HR_POSE_WIDTH], last_values[HR_LANES * HR_WIDEST_LAYOUT];
        bool is_short = left < HR_LANES;
        for (ptrdiff_t lane = 0; is_short && lane < HR_LANES; lane++) {
            memcpy(last_poses[lane], poses + lane % left * HR_POSE_WIDTH, sizeof *last_poses);
        }
        sound &=
            encode(job->layout, is_short ? *last_poses : poses, is_short ? last_values : values);
        if (is_short) {
            memcpy(values, last_values, (size_t)(left * width) * sizeof(float));
        }
    }
    return !hr_any(~sound);
}
