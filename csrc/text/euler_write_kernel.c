/* Poses to rows of channels. For angles a, b, c about right-handed axes i, j, k, the quaternion has
 *     (w + j, i + k) = (cos b/2 + sin b/2) (cos (a + c)/2, sin (a + c)/2)
 *     (w - j, i - k) = (cos b/2 - sin b/2) (cos (a - c)/2, sin (a - c)/2)
 * At gimbal lock one pair vanishes, and only its own angle is lost. The rotation stays exact. */
#include "text/channels.h"

#include "math/lanes_transpose.h"
#include "math/lanes_trig.h"

#define LOCKED 2e-6f /* a pair this much shorter than the other is rounding noise */

/* In degrees, for each lane. */
typedef struct {
    float half_sum[HR_LANES], half_difference[HR_LANES], middle[HR_LANES];
    float balance[HR_LANES]; /* the second pair's share of the two lengths */
} angles;

HR_INLINE hr_lanes mapped(const float *weights, hr_quats q) {
    return weights[0] * q.x + weights[1] * q.y + weights[2] * q.z + weights[3] * q.w;
}

HR_INLINE angles angles_of(hr_quats q, const hr_channel_map *map) {
    hr_lanes largest = hr_max(hr_max(hr_abs(q.x), hr_abs(q.y)), hr_max(hr_abs(q.z), hr_abs(q.w)));
    q = hr_quats_scale(q, 1.0f / hr_max(largest, hr_splat(1e-37f)));
    hr_lanes sum_cos = mapped(map->rotation[0], q), sum_sin = mapped(map->rotation[1], q);
    hr_lanes other_cos = mapped(map->rotation[2], q), other_sin = mapped(map->rotation[3], q);
    hr_lanes sum = hr_sqrt(sum_cos * sum_cos + sum_sin * sum_sin);
    hr_lanes other = hr_sqrt(other_cos * other_cos + other_sin * other_sin);
    angles found;
    hr_store(found.half_sum, hr_atan2(sum_sin, sum_cos) * HR_DEGREES_PER_RADIAN);
    hr_store(found.half_difference, hr_atan2(other_sin, other_cos) * HR_DEGREES_PER_RADIAN);
    hr_store(found.middle, hr_atan2(sum - other, sum + other) * (2 * HR_DEGREES_PER_RADIAN));
    hr_store(found.balance, other / (sum + other));
    return found;
}

/* The step from `from` to the nearest angle that equals `to`. */
HR_INLINE double step_to(double to, double from) {
    const double rounder = 6755399441055744.0; /* adding 1.5 * 2^52 rounds to a whole number */
    return (to - from) - 360 * (((to - from) * (1.0 / 360) + rounder) - rounder);
}

/* Moves `last` to the nearest of all triples that give the lane's rotation. */
HR_INLINE void follow(const angles *found, ptrdiff_t lane, double last[3]) {
    double sum = found->half_sum[lane], difference = found->half_difference[lane];
    /* In the lock, the outer angles share the change equally. */
    if (found->balance[lane] < LOCKED) {
        difference = last[0] - sum + step_to(2 * sum, last[0] + last[2]) / 2;
    } else if (found->balance[lane] > 1 - LOCKED) {
        sum = last[0] - difference + step_to(2 * difference, last[0] - last[2]) / 2;
    }
    double a = step_to(sum + difference, last[0]), c = step_to(sum - difference, last[2]);
    double b = step_to(found->middle[lane], last[1]);
    /* The other solution is half a turn away in both outer angles. */
    if (fabs(a) + fabs(b) + fabs(c) > 90) {
        double other_b = step_to(180 - (double)found->middle[lane], last[1]);
        if (360 - fabs(a) - fabs(c) + fabs(other_b) < fabs(a) + fabs(b) + fabs(c)) {
            a -= copysign(180, a);
            b = other_b;
            c -= copysign(180, c);
        }
    }
    last[0] += a;
    last[1] += b;
    last[2] += c;
}

/* `row` is that of the first of `count` frames. */
HR_INLINE void write_angles(const angles *found, const hr_columns *columns, ptrdiff_t count,
                            double *row, ptrdiff_t width) {
    const int32_t *column = columns->angle;
    double handedness = (columns->axis[0] + 1) % 3 == columns->axis[1] ? 1 : -1;
    const double *before = row - width;
    double last[3] = {before[column[0]], before[column[1]], handedness * before[column[2]]};
    for (ptrdiff_t lane = 0; lane < count; lane++, row += width) {
        follow(found, lane, last);
        row[column[0]] = last[0];
        row[column[1]] = last[1];
        row[column[2]] = handedness * last[2];
    }
}

HR_INLINE void write_position(const float *pose, const hr_channel_map *map,
                              const hr_columns *columns, double *row) {
    for (int axis = 0; axis < 3; axis++) {
        const float *weights = map->position[axis];
        if (columns->position[axis] >= 0) {
            row[columns->position[axis]] = (double)weights[0] * pose[0] +
                                           (double)weights[1] * pose[1] +
                                           (double)weights[2] * pose[2];
        }
    }
}

/* `count` is HR_LANES or 1. */
static void convert_block(const hr_channel_writing *job, ptrdiff_t frame, ptrdiff_t count) {
    ptrdiff_t stride = job->bones * HR_POSE_WIDTH;
    double *row = job->rows + (1 + frame) * job->width;
    for (ptrdiff_t bone = 0; bone < job->bones; bone++) {
        const hr_columns *columns = &job->columns[bone];
        const float *pose = job->poses + frame * stride + bone * HR_POSE_WIDTH;
        if ((columns->angle[0] | columns->angle[1] | columns->angle[2]) >= 0) {
            hr_quats rotations = hr_load_rotations(pose, count > 1 ? stride : 0);
            angles found = angles_of(rotations, &job->maps[bone]);
            write_angles(&found, columns, count, row, job->width);
        }
        if ((columns->position[0] & columns->position[1] & columns->position[2]) >= 0) {
            for (ptrdiff_t i = 0; i < count; i++) {
                write_position(pose + i * stride, &job->maps[bone], columns, row + i * job->width);
            }
        }
    }
}

void HR_KERNEL(hr_poses_to_channels)(const hr_channel_writing *job) {
    ptrdiff_t frame = 0;
    for (; frame + HR_LANES <= job->frames; frame += HR_LANES) {
        convert_block(job, frame, HR_LANES);
    }
    for (; frame < job->frames; frame++) {
        convert_block(job, frame, 1);
    }
}
