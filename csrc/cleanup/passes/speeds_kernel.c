/* How fast the source's heels and toes move over the ground.
 *
 * Under a walk that stays in place, the ground runs backward like a treadmill's belt. Its velocity
 * is the one that the lower foot most often has. */
#include "cleanup/passes/outputs.h"
#include "math/selection.h"

enum { MEDIAN_ROUNDS = 8 };

typedef struct {
    hr_speeds_output out;
    const hr_trace_output *trace;
} speeds;

static bool stays_in_place(const speeds *self, const hr_run *run) {
    hr_vec_track hips = self->trace->hips;
    ptrdiff_t middle = run->frames / 2, step = run->sample_step;
    ptrdiff_t samples = 0, away = 0;
    for (ptrdiff_t i = 0; i < run->frames; i += step, samples++) {
        float x = hips.x[i] - hips.x[middle], z = hips.z[i] - hips.z[middle];
        away += x * x + z * z > HR_IN_PLACE_RADIUS * HR_IN_PLACE_RADIUS;
    }
    return away * 20 <= samples;
}

static float height_of(const speeds *self, const hr_run *run, int point, ptrdiff_t frame) {
    int side = point / HR_FOOT_ENDS, end = point % HR_FOOT_ENDS;
    return self->trace->foot[side].end[end].y[frame] - run->plan->source_foot[side].standing[end];
}

static int lowest_point(const speeds *self, const hr_run *run, ptrdiff_t frame) {
    int lowest = 0;
    for (int point = 1; point < HR_FOOT_POINTS; point++) {
        lowest = height_of(self, run, point, frame) < height_of(self, run, lowest, frame) ? point
                                                                                          : lowest;
    }
    return lowest;
}

/* Velocities of the lowest point, over the frames in which it is down. */
static ptrdiff_t sample_velocities(const speeds *self, const hr_run *run, float *x, float *z) {
    ptrdiff_t step = run->sample_step, radius = hr_speed_window(run), count = 0;
    for (ptrdiff_t i = 0; i < run->frames; i += step) {
        x[count++] = height_of(self, run, lowest_point(self, run, i), i);
    }
    float down = hr_select_rank(x, count, count / 4) + HR_SAME_LEVEL / 2;
    float per_second = (float)(run->job->fps / (double)(2 * radius));
    count = 0;
    for (ptrdiff_t i = 0; i < run->frames; i += step) {
        int point = lowest_point(self, run, i);
        hr_vec_track track = self->trace->foot[point / HR_FOOT_ENDS].end[point % HR_FOOT_ENDS];
        x[count] = (track.x[i + radius] - track.x[i - radius]) * per_second;
        z[count] = (track.z[i + radius] - track.z[i - radius]) * per_second;
        count += height_of(self, run, point, i) <= down;
    }
    return count;
}

static bool mostly_rests(const speeds *self, const hr_run *run) {
    ptrdiff_t step = run->sample_step, samples = 0, resting = 0;
    for (ptrdiff_t i = 0; i < run->frames; i += step, samples++) {
        resting += (self->out.of[HR_LEFT][HR_BALL][i] < HR_RESTING_SPEED) |
                   (self->out.of[HR_RIGHT][HR_BALL][i] < HR_RESTING_SPEED);
    }
    return 2 * resting > samples;
}

/* Zero if there is none. */
static hr_vec find_belt(const speeds *self, const hr_run *run) {
    if (run->frames < 2 || mostly_rests(self, run) || !stays_in_place(self, run)) {
        return HR_ORIGIN;
    }
    float *x = run->samples[0], *z = run->samples[1];
    ptrdiff_t count = sample_velocities(self, run, x, z);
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
    return hypotf(belt_x, belt_z) > HR_SLOWEST_BELT ? (hr_vec){belt_x, 0, belt_z} : HR_ORIGIN;
}

static void measure_speed(const hr_run *run, hr_vec_track point, hr_vec belt, float *speed) {
    ptrdiff_t radius = hr_speed_window(run);
    hr_lanes per_second = hr_splat(radius ? (float)(run->job->fps / (double)(2 * radius)) : 0);
    float tolerance = HR_BELT_TOLERANCE * (float)hr_length(belt);
    for (ptrdiff_t i = 0; i < run->frames; i += HR_LANES) {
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

static void measure_speeds(const speeds *self, const hr_run *run, hr_vec belt) {
    for (int side = 0; side < HR_SIDES; side++) {
        for (int end = 0; end < HR_FOOT_ENDS; end++) {
            measure_speed(run, self->trace->foot[side].end[end], belt, self->out.of[side][end]);
        }
    }
}

static bool study(void *state, const hr_run *run) {
    const speeds *self = state;
    measure_speeds(self, run, HR_ORIGIN);
    hr_vec belt = find_belt(self, run);
    if (hr_length(belt) > 0) {
        measure_speeds(self, run, belt);
    }
    return false;
}

const hr_pass HR_KERNEL(hr_speeds_pass) = {HR_STATE(speeds), HR_INPUT(speeds, trace),
                                           HR_TRACKS(speeds, out), .study = study};
