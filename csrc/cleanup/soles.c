/* Sole alignment. A foot that bears weight with both ends at rest is flat, whatever the reference
 * says; the median of its tilt in those frames is the reference's fault. */
#include "cleanup/statistics.h"

typedef struct {
    bool found, steps;
    float x, z;
} tilt;

static bool stands_flat(const hr_work *work, int side, ptrdiff_t i) {
    const hr_foot_tracks *foot = &work->tracks.foot[side];
    float x = foot->tilt_x[i], z = foot->tilt_z[i];
    return (foot->speed[HR_HEEL][i] < HR_RESTING_SPEED) &
           (foot->speed[HR_BALL][i] < HR_RESTING_SPEED) &
           (work->tracks.hips.y[i] - foot->end[HR_HEEL].y[i] > HR_STANDING_OVER) &
           (x * x + z * z < HR_LARGEST_TILT * HR_LARGEST_TILT);
}

/* Most samples must agree in tilt, and in height: on a ramp the tilt is real. */
static tilt measure_tilt(hr_work *work, int side) {
    const hr_foot_tracks *foot = &work->tracks.foot[side];
    float *x = hr_sample_buffer(work, 0), *z = hr_sample_buffer(work, 1);
    float *height = hr_sample_buffer(work, 2);
    ptrdiff_t step = hr_sample_step(work), count = 0;
    for (ptrdiff_t i = 0; i < work->frames; i += step) {
        x[count] = foot->tilt_x[i];
        z[count] = foot->tilt_z[i];
        height[count] = foot->end[HR_BALL].y[i];
        count += stands_flat(work, side, i);
    }
    if (count < 2 || (double)(count * step) < HR_TILT_EVIDENCE_S * work->job->fps) {
        return (tilt){0};
    }
    tilt result = {false, (double)(count * step) < HR_NEVER_STEPS * (double)work->frames,
                   hr_median(x, count), hr_median(z, count)};
    float level = hr_median(height, count), nearest = INFINITY;
    ptrdiff_t agreeing = 0;
    for (ptrdiff_t i = 0; i < work->frames; i += step) {
        float dx = foot->tilt_x[i] - result.x, dz = foot->tilt_z[i] - result.z;
        float miss = stands_flat(work, side, i) ? dx * dx + dz * dz : INFINITY;
        agreeing += (miss < HR_TILT_SPREAD * HR_TILT_SPREAD) &
                    (fabsf(foot->end[HR_BALL].y[i] - level) < HR_SAME_LEVEL);
        if (miss < nearest) {
            nearest = miss;
            work->flat_frame[side] = i;
        }
    }
    result.found = 2 * agreeing > count;
    return result;
}

/* In a standing pose, one heel may really be raised throughout. */
static bool rests_on_its_ball(tilt own, tilt other) {
    return !own.steps && other.found && fabsf(own.z) > fabsf(other.z) + HR_TILT_SPREAD;
}

void hr_find_soles(hr_work *work) {
    tilt tilts[HR_SIDES] = {measure_tilt(work, HR_LEFT), measure_tilt(work, HR_RIGHT)};
    for (int side = 0; side < HR_SIDES; side++) {
        tilt own = tilts[side], other = tilts[1 - side];
        if (!own.found || rests_on_its_ball(own, other)) {
            work->flat_frame[side] = -1;
            own = other.found ? (tilt){.x = -other.x, .z = other.z} : (tilt){0};
        }
        hr_vec up = {own.x, sqrt(fmax(1 - own.x * own.x - own.z * own.z, 0)), own.z};
        const hr_foot *foot = &work->plan->source.foot[side];
        work->sole_up[side] = up;
        work->standing[side][HR_BALL] = foot->standing[HR_BALL];
        work->standing[side][HR_HEEL] =
            foot->standing[HR_BALL] + (float)hr_dot(up, foot->heel_from_ball);
    }
}

static hr_quat rotation_at(const hr_pose_array *view, ptrdiff_t frame, const hr_bone_set *set,
                           int32_t slot) {
    hr_quat world = HR_IDENTITY;
    for (; slot > 0; slot = set->slots[slot].parent) {
        hr_quat local = hr_view_pose(view, frame, set->slots[slot].bone).rotation;
        world = hr_mul(hr_normalize(local), world);
    }
    return hr_mul(set->space_from_world, world);
}

/* The target's foot is rigid with the source's, so one frame carries the sole's normal across,
 * whichever mode the solver used. */
void hr_fit_soles(hr_work *work) {
    const hr_cleanup_plan *plan = work->plan;
    const ptrdiff_t pose_bytes = HR_POSE_WIDTH * sizeof(float);
    hr_pose_array target = {.data = (char *)work->job->target,
                           .stride = {plan->bones * pose_bytes},
                           .bone_stride = pose_bytes,
                           .number_stride = sizeof(float)};
    for (int side = 0; side < HR_SIDES; side++) {
        ptrdiff_t frame = work->flat_frame[side];
        frame = frame < 0 ? work->flat_frame[1 - side] : frame;
        if (frame < 0 || !plan->leg[side].usable) {
            continue;
        }
        const hr_foot *from = &plan->source.foot[side];
        hr_quat source =
            rotation_at(&work->job->source, frame, &plan->source.set, from->end[HR_HEEL].slot);
        hr_quat solved = rotation_at(&target, frame, &plan->feet, plan->real_foot[side]);
        hr_vec normal = hr_rotate(hr_mul3(hr_inverse(solved), source, hr_inverse(from->rest)),
                                  work->sole_up[side]);
        hr_vec own_normal = hr_rotate(hr_inverse(plan->foot[side].rest), HR_AXIS_Y);
        work->sole_fix[side] = hr_swing(own_normal, normal, HR_AXIS_X);
    }
}
