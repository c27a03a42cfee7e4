/* Rows of channels to poses, with one frame per lane. */
#include "text/channels.h"

#include "math/lanes_transpose.h"
#include "math/lanes_trig.h"

HR_INLINE hr_lanes load_column(const float *first, ptrdiff_t stride) {
    float column[HR_LANES];
    for (ptrdiff_t lane = 0; lane < HR_LANES; lane++) {
        column[lane] = first[lane * stride];
    }
    return hr_load(column);
}

HR_INLINE hr_sin_cos half_angle(hr_lanes degrees) {
    /* Whole turns come off exactly in degrees, but would not in radians. */
    const float rounder = 12582912.0f;
    hr_lanes double_turns = (degrees * (1.0f / 720) + rounder) - rounder;
    return hr_sincos(hr_clamp(degrees - double_turns * 720.0f, -720, 720) * (HR_PI_F / 360));
}

HR_INLINE hr_quats turned(hr_quats q, int32_t axis, hr_sin_cos half) {
    hr_lanes s = half.sin, c = half.cos;
    if (axis == 0) {
        return (hr_quats){q.x * c + q.w * s, q.y * c + q.z * s, q.z * c - q.y * s,
                          q.w * c - q.x * s};
    }
    if (axis == 1) {
        return (hr_quats){q.x * c - q.z * s, q.y * c + q.w * s, q.z * c + q.x * s,
                          q.w * c - q.y * s};
    }
    return (hr_quats){q.x * c + q.y * s, q.y * c - q.x * s, q.z * c + q.w * s, q.w * c - q.z * s};
}

HR_INLINE hr_quats about_axes(hr_quats q, const float *m) {
    return (hr_quats){m[0] * q.x + m[1] * q.y + m[2] * q.z, m[3] * q.x + m[4] * q.y + m[5] * q.z,
                      m[6] * q.x + m[7] * q.y + m[8] * q.z, q.w};
}

/* A `step` of 0 puts the same frame in every lane. */
static void convert_block(const hr_channel_reading *job, ptrdiff_t frame, ptrdiff_t step) {
    const float *row = job->rows + frame * job->width;
    ptrdiff_t row_stride = step * job->width, pose_width = job->bones * HR_POSE_WIDTH;
    for (ptrdiff_t bone = 0; bone < job->bones; bone++) {
        const hr_columns *columns = &job->columns[bone];
        hr_lanes position[3];
        hr_quats rotation = hr_quats_splat(HR_IDENTITY);
        for (int i = 0; i < 3; i++) {
            position[i] = columns->position[i] < 0
                              ? hr_splat(job->offsets[3 * bone + i])
                              : load_column(row + columns->position[i], row_stride);
            if (columns->angle[i] >= 0) {
                hr_lanes degrees = load_column(row + columns->angle[i], row_stride);
                rotation = turned(rotation, columns->axis[i], half_angle(degrees));
            }
        }
        if (job->axes) {
            rotation = about_axes(rotation, job->axes + 9 * bone);
        }
        hr_store_poses(job->poses + frame * pose_width + bone * HR_POSE_WIDTH, step * pose_width,
                       (hr_vecs){position[0], position[1], position[2]}, rotation);
    }
}

void HR_KERNEL(hr_channels_to_poses)(const hr_channel_reading *job) {
    ptrdiff_t last = job->frames - HR_LANES;
    if (last < 0) {
        for (ptrdiff_t frame = 0; frame < job->frames; frame++) {
            convert_block(job, frame, 0);
        }
        return;
    }
    /* The last block overlaps the one before it. */
    for (ptrdiff_t frame = 0; frame < job->frames; frame += HR_LANES) {
        convert_block(job, frame < last ? frame : last, 1);
    }
}
