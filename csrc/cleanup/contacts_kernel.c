/* How fast the source's heels and toes move, and how firmly the target's must follow them. */
#include "cleanup/filters.h"

/* Continues the motion past both ends, so that the first and last speeds are true. */
static void extrapolate(const hr_work *work, float *track, ptrdiff_t radius) {
    ptrdiff_t last = work->frames - 1;
    hr_extend(work, track, radius + 1);
    for (ptrdiff_t i = 1; i <= radius; i++) {
        track[-i] = 2 * track[0] - track[i];
        track[last + i] = 2 * track[last] - track[last - i];
    }
}

static void measure_speed(const hr_work *work, hr_vec_track point, float *speed) {
    ptrdiff_t radius = hr_speed_window(work);
    extrapolate(work, point.x, radius);
    extrapolate(work, point.y, radius);
    extrapolate(work, point.z, radius);
    hr_lanes per_second = hr_splat(radius ? (float)(work->job->fps / (double)(2 * radius)) : 0);
    hr_vec belt = {work->belt_x, 0, work->belt_z};
    float tolerance = HR_BELT_TOLERANCE * (float)hr_length(belt);
    for (ptrdiff_t i = 0; i < work->frames; i += HR_LANES) {
        hr_vecs step =
            hr_vecs_sub(hr_load_vecs(point, i + radius), hr_load_vecs(point, i - radius));
        hr_vecs velocity = hr_vecs_scale(step, per_second);
        hr_lanes slowest = hr_vecs_length(velocity);
        if (tolerance > 0) {
            hr_lanes on_belt = hr_vecs_length(hr_vecs_sub(velocity, hr_vecs_splat(belt)));
            slowest = hr_min(slowest, hr_max(on_belt - tolerance, hr_abs(velocity.y) * 0.5f));
        }
        hr_store(speed + i, slowest);
    }
}

void HR_KERNEL(hr_measure_speeds)(hr_work *work) {
    for (int side = 0; side < HR_SIDES; side++) {
        for (int end = 0; end < HR_FOOT_ENDS; end++) {
            hr_foot_tracks *foot = &work->tracks.foot[side];
            measure_speed(work, foot->end[end], foot->speed[end]);
        }
    }
}

HR_INLINE hr_lanes ground_step_squared(hr_vec_track point, ptrdiff_t frame) {
    hr_lanes x = hr_load(point.x + frame + 1) - hr_load(point.x + frame);
    hr_lanes z = hr_load(point.z + frame + 1) - hr_load(point.z + frame);
    return x * x + z * z;
}

/* Pins an end that is slow anywhere, or that stops on the floor for as little as one frame. */
static void weigh_foot(const hr_work *work, int side) {
    const hr_foot_tracks *foot = &work->tracks.foot[side];
    for (ptrdiff_t i = 0; i < work->frames; i += HR_LANES) {
        hr_lanes hold = hr_splat(0);
        for (int end = 0; end < HR_FOOT_ENDS; end++) {
            hr_vec_track point = foot->end[end];
            hr_lanes height = hr_load(point.y + i) - (work->standing[side][end] + work->floor);
            hr_lanes step =
                hr_min(ground_step_squared(point, i - 1), ground_step_squared(point, i));
            hr_lanes stops = hr_faded(hr_sqrt(step) * (float)work->job->fps, HR_PIN_STEP_SPEED);
            hr_lanes pin = hr_max(hr_faded(hr_load(foot->speed[end] + i), HR_PIN_SPEED),
                                  stops * hr_faded(height, HR_PIN_HEIGHT));
            hr_store(foot->pin[end] + i, pin);
            hold = hr_max(hold, hr_max(pin, hr_faded(height, HR_HOLD_HEIGHT)));
        }
        hr_store(foot->hold + i, hold);
    }
    hr_envelop(work, foot->pin[HR_HEEL], HR_PIN_BLEND_S);
    hr_envelop(work, foot->pin[HR_BALL], HR_PIN_BLEND_S);
    hr_envelop(work, foot->hold, HR_HOLD_BLEND_S);
}

void HR_KERNEL(hr_weigh_contacts)(hr_work *work) {
    for (int side = 0; side < HR_SIDES; side++) {
        weigh_foot(work, side);
    }
}
