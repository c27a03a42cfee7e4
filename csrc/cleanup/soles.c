/* Sole alignment. A foot that bears weight with both ends at rest is flat, whatever the reference
 * says; the median of its tilt in those frames is the reference's fault. */
#include "cleanup/statistics.h"

typedef struct {
    double share; /* of the frames that show it; 0 if too few do */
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

/* Heels are often raised at rest, and toes seldom, so the flat frames are those around the lowest
 * heels. Returns how many it has gathered. */
static ptrdiff_t sample_flat_frames(const hr_work *work, int side, float *x, float *z) {
    const hr_foot_tracks *foot = &work->tracks.foot[side];
    float *copy = hr_sample_buffer(work, 2);
    ptrdiff_t step = hr_sample_step(work), count = 0, flat = 0;
    for (ptrdiff_t i = 0; i < work->frames; i += step) {
        x[count] = foot->tilt_x[i];
        z[count] = copy[count] = foot->tilt_z[i];
        count += stands_flat(work, side, i);
    }
    float lowest_heel = count ? hr_select_rank(copy, count, count * 3 / 4) : 0;
    for (ptrdiff_t i = 0; i < count; i++) {
        x[flat] = x[i];
        z[flat] = z[i];
        flat += fabsf(z[i] - lowest_heel) < HR_TILT_SPREAD;
    }
    return flat;
}

/* On a ramp the tilt is real. It shows in steps that never come back to one height. */
static bool on_one_level(const hr_work *work, int side) {
    float *height = hr_sample_buffer(work, 2);
    ptrdiff_t step = hr_sample_step(work), count = 0, agreeing = 0;
    for (ptrdiff_t i = 0; i < work->frames; i += step) {
        height[count] = work->tracks.foot[side].end[HR_BALL].y[i];
        count += stands_flat(work, side, i);
    }
    float level = hr_median(height, count);
    for (ptrdiff_t i = 0; i < count; i++) {
        agreeing += fabsf(height[i] - level) < HR_SAME_LEVEL;
    }
    return 2 * agreeing > count;
}

static ptrdiff_t most_typical_frame(const hr_work *work, int side, tilt usual) {
    const hr_foot_tracks *foot = &work->tracks.foot[side];
    ptrdiff_t step = hr_sample_step(work), best = 0;
    float nearest = INFINITY;
    for (ptrdiff_t i = 0; i < work->frames; i += step) {
        float miss = fabsf(foot->tilt_x[i] - usual.x) + fabsf(foot->tilt_z[i] - usual.z);
        best = miss < nearest ? i : best;
        nearest = miss < nearest ? miss : nearest;
    }
    return best;
}

/* A large tilt is real if it is brief, or if the foot also stands as the reference does. */
static bool clears_the_reference(const hr_work *work, int side, tilt usual) {
    const hr_foot_tracks *foot = &work->tracks.foot[side];
    if (hypotf(usual.x, usual.z) < 2 * HR_TILT_SPREAD) {
        return false;
    }
    if (usual.share * (double)work->frames < HR_LARGE_TILT_EVIDENCE_S * work->job->fps) {
        return true;
    }
    ptrdiff_t step = hr_sample_step(work), level = 0;
    for (ptrdiff_t i = 0; i < work->frames; i += step) {
        float x = foot->tilt_x[i], z = foot->tilt_z[i];
        level += stands_flat(work, side, i) && x * x + z * z < HR_TILT_SPREAD * HR_TILT_SPREAD;
    }
    double frames = (double)(level * step);
    return frames >= HR_TILT_EVIDENCE_S * work->job->fps &&
           frames > HR_CLEARING_SHARE * usual.share * (double)work->frames;
}

static tilt measure_tilt(const hr_work *work, int side) {
    float *x = hr_sample_buffer(work, 0), *z = hr_sample_buffer(work, 1);
    ptrdiff_t count = sample_flat_frames(work, side, x, z);
    double frames = (double)(count * hr_sample_step(work));
    if (count < 2 || frames < HR_TILT_EVIDENCE_S * work->job->fps || !on_one_level(work, side)) {
        return (tilt){0};
    }
    tilt usual = {frames / (double)work->frames, hr_median(x, count), hr_median(z, count)};
    return clears_the_reference(work, side, usual) ? (tilt){usual.share, 0, 0} : usual;
}

/* One heel may really be raised whenever it rests: in a standing pose, or on a foot that only ever
 * taps the floor. The other foot is then the better witness. */
static bool is_doubtful(tilt own, tilt other) {
    bool walks = own.share < HR_NEVER_STEPS && own.share > other.share / 2;
    return own.share == 0 ||
           (!walks && other.share > 0 && fabsf(own.z) > fabsf(other.z) + HR_TILT_SPREAD);
}

void hr_find_soles(hr_work *work) {
    tilt tilts[HR_SIDES] = {measure_tilt(work, HR_LEFT), measure_tilt(work, HR_RIGHT)};
    for (int side = 0; side < HR_SIDES; side++) {
        tilt own = tilts[side], other = tilts[1 - side];
        if (is_doubtful(own, other)) {
            own = (tilt){other.share, -other.x, other.z};
        }
        work->flat_frame[side] = own.share > 0 ? most_typical_frame(work, side, own) : -1;
        hr_vec up = {own.x, sqrt(fmax(1 - own.x * own.x - own.z * own.z, 0)), own.z};
        work->sole_up[side] = up;
        /* The foot levels about its toe joint, if it has one. */
        const hr_foot *foot = &work->plan->source.foot[side];
        float heel_raise = (float)(hr_dot(up, foot->heel_from_ball) - foot->heel_from_ball.y);
        work->standing[side][HR_HEEL] = foot->standing[HR_HEEL] + (foot->has_toe ? heel_raise : 0);
        work->standing[side][HR_BALL] = foot->standing[HR_BALL] - (foot->has_toe ? 0 : heel_raise);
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
