/* Under a walk that stays in place, the ground runs backward like a treadmill's belt. Its velocity
 * is the one that the lower foot most often has. */
#include "cleanup/statistics.h"

enum { MEDIAN_ROUNDS = 8 };

static bool stays_in_place(const hr_work *work) {
    hr_vec_track hips = work->tracks.hips;
    ptrdiff_t middle = work->frames / 2, step = hr_sample_step(work);
    ptrdiff_t samples = 0, away = 0;
    for (ptrdiff_t i = 0; i < work->frames; i += step, samples++) {
        float x = hips.x[i] - hips.x[middle], z = hips.z[i] - hips.z[middle];
        away += x * x + z * z > HR_IN_PLACE_RADIUS * HR_IN_PLACE_RADIUS;
    }
    return away * 20 <= samples;
}

static float height_of(const hr_work *work, int point, ptrdiff_t frame) {
    int side = point / HR_FOOT_ENDS, end = point % HR_FOOT_ENDS;
    return work->tracks.foot[side].end[end].y[frame] - work->plan->source.foot[side].standing[end];
}

static int lowest_point(const hr_work *work, ptrdiff_t frame) {
    int lowest = 0;
    for (int point = 1; point < HR_SIDES * HR_FOOT_ENDS; point++) {
        lowest = height_of(work, point, frame) < height_of(work, lowest, frame) ? point : lowest;
    }
    return lowest;
}

/* Velocities of the lowest point, over the frames in which it is down. */
static ptrdiff_t sample_velocities(const hr_work *work, float *x, float *z) {
    ptrdiff_t step = hr_sample_step(work), radius = hr_speed_window(work), count = 0;
    for (ptrdiff_t i = 0; i < work->frames; i += step) {
        x[count++] = height_of(work, lowest_point(work, i), i);
    }
    float down = hr_select_rank(x, count, count / 4) + HR_SAME_LEVEL / 2;
    float per_second = (float)(work->job->fps / (double)(2 * radius));
    count = 0;
    for (ptrdiff_t i = 0; i < work->frames; i += step) {
        int point = lowest_point(work, i);
        hr_vec_track track = work->tracks.foot[point / HR_FOOT_ENDS].end[point % HR_FOOT_ENDS];
        x[count] = (track.x[i + radius] - track.x[i - radius]) * per_second;
        z[count] = (track.z[i + radius] - track.z[i - radius]) * per_second;
        count += height_of(work, point, i) <= down;
    }
    return count;
}

static bool mostly_rests(const hr_work *work) {
    ptrdiff_t step = hr_sample_step(work), samples = 0, resting = 0;
    for (ptrdiff_t i = 0; i < work->frames; i += step, samples++) {
        resting += (work->tracks.foot[HR_LEFT].speed[HR_BALL][i] < HR_RESTING_SPEED) |
                   (work->tracks.foot[HR_RIGHT].speed[HR_BALL][i] < HR_RESTING_SPEED);
    }
    return 2 * resting > samples;
}

void hr_find_belt(hr_work *work) {
    if (work->frames < 2 || mostly_rests(work) || !stays_in_place(work)) {
        return;
    }
    float *x = hr_sample_buffer(work, 0), *z = hr_sample_buffer(work, 1);
    ptrdiff_t count = sample_velocities(work, x, z);
    /* The geometric median, by Weiszfeld's iteration: it turns with the clip. */
    float belt_x = 0, belt_z = 0;
    for (int pass = 0; pass < MEDIAN_ROUNDS; pass++) {
        float sum_x = 0, sum_z = 0, total = 1e-30f;
        for (ptrdiff_t i = 0; i < count; i++) {
            float dx = x[i] - belt_x, dz = z[i] - belt_z;
            float weight = pass == 0 ? 1 : 1 / sqrtf(dx * dx + dz * dz + 1e-3f);
            sum_x += weight * x[i];
            sum_z += weight * z[i];
            total += weight;
        }
        belt_x = sum_x / total;
        belt_z = sum_z / total;
    }
    if (hypotf(belt_x, belt_z) > HR_SLOWEST_BELT) {
        work->belt_x = belt_x;
        work->belt_z = belt_z;
    }
}
