/* How the source's feet stand. A foot that bears weight with both ends at rest is flat, whatever
 * the reference says; the median of its tilt in those frames is the reference's fault. */
#include "cleanup/passes/outputs.h"
#include "math/selection.h"

typedef struct {
    hr_standing_output out;
    const hr_trace_output *trace;
    const hr_speeds_output *speeds;
} standing;

typedef struct {
    double share; /* of the frames that show it; 0 if too few do */
    float x, z;
} tilt;

HR_INLINE bool stands_flat(const standing *self, int side, ptrdiff_t i) {
    const hr_foot_trace *foot = &self->trace->foot[side];
    float x = foot->tilt_x[i], z = foot->tilt_z[i];
    return (self->speeds->of[side][HR_HEEL][i] < HR_RESTING_SPEED) &
           (self->speeds->of[side][HR_BALL][i] < HR_RESTING_SPEED) &
           (self->trace->hips.y[i] - foot->end[HR_HEEL].y[i] > HR_STANDING_OVER) &
           (x * x + z * z < HR_LARGEST_TILT * HR_LARGEST_TILT);
}

/* Heels are often raised at rest, and toes seldom, so the flat frames are those around the lowest
 * heels. Returns how many it has gathered. */
static ptrdiff_t sample_flat_frames(const standing *self, const hr_run *run, int side, float *x,
                                    float *z) {
    const hr_foot_trace *foot = &self->trace->foot[side];
    float *copy = run->samples[2];
    ptrdiff_t step = run->sample_step, count = 0, flat = 0;
    for (ptrdiff_t i = 0; i < run->frames; i += step) {
        x[count] = foot->tilt_x[i];
        z[count] = copy[count] = foot->tilt_z[i];
        count += stands_flat(self, side, i);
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
static bool on_one_level(const standing *self, const hr_run *run, int side) {
    float *height = run->samples[2];
    ptrdiff_t step = run->sample_step, count = 0, agreeing = 0;
    for (ptrdiff_t i = 0; i < run->frames; i += step) {
        height[count] = self->trace->foot[side].end[HR_BALL].y[i];
        count += stands_flat(self, side, i);
    }
    float level = hr_median(height, count);
    for (ptrdiff_t i = 0; i < count; i++) {
        agreeing += fabsf(height[i] - level) < HR_SAME_LEVEL;
    }
    return 2 * agreeing > count;
}

static ptrdiff_t most_typical_frame(const standing *self, const hr_run *run, int side, tilt usual) {
    const hr_foot_trace *foot = &self->trace->foot[side];
    ptrdiff_t step = run->sample_step, best = 0;
    float nearest = INFINITY;
    for (ptrdiff_t i = 0; i < run->frames; i += step) {
        float miss = fabsf(foot->tilt_x[i] - usual.x) + fabsf(foot->tilt_z[i] - usual.z);
        best = miss < nearest ? i : best;
        nearest = miss < nearest ? miss : nearest;
    }
    return best;
}

/* A large tilt is real if it is brief, or if the foot also stands as the reference does. */
static bool clears_the_reference(const standing *self, const hr_run *run, int side, tilt usual) {
    const hr_foot_trace *foot = &self->trace->foot[side];
    if (hypotf(usual.x, usual.z) < 2 * HR_TILT_SPREAD) {
        return false;
    }
    if (usual.share * (double)run->frames < HR_LARGE_TILT_EVIDENCE_S * run->job->fps) {
        return true;
    }
    ptrdiff_t step = run->sample_step, level = 0;
    for (ptrdiff_t i = 0; i < run->frames; i += step) {
        float x = foot->tilt_x[i], z = foot->tilt_z[i];
        level += stands_flat(self, side, i) && x * x + z * z < HR_TILT_SPREAD * HR_TILT_SPREAD;
    }
    double frames = (double)(level * step);
    return frames >= HR_TILT_EVIDENCE_S * run->job->fps &&
           frames > HR_CLEARING_SHARE * usual.share * (double)run->frames;
}

static tilt measure_tilt(const standing *self, const hr_run *run, int side) {
    float *x = run->samples[0], *z = run->samples[1];
    ptrdiff_t count = sample_flat_frames(self, run, side, x, z);
    double frames = (double)(count * run->sample_step);
    if (count < 2 || frames < HR_TILT_EVIDENCE_S * run->job->fps ||
        !on_one_level(self, run, side)) {
        return (tilt){0};
    }
    tilt usual = {frames / (double)run->frames, hr_median(x, count), hr_median(z, count)};
    return clears_the_reference(self, run, side, usual) ? (tilt){usual.share, 0, 0} : usual;
}

/* One heel may really be raised whenever it rests: in a standing pose, or on a foot that only ever
 * taps the floor. The other foot is then the better witness. */
static bool is_doubtful(tilt own, tilt other) {
    bool walks = own.share < HR_NEVER_STEPS && own.share > other.share / 2;
    return own.share == 0 ||
           (!walks && other.share > 0 && fabsf(own.z) > fabsf(other.z) + HR_TILT_SPREAD);
}

/* A reference is as good as symmetric, so a few steps cannot show that one sole is far off. */
static bool is_lopsided(const hr_run *run, tilt own, tilt other) {
    return own.share * (double)run->frames < HR_LOPSIDED_EVIDENCE_S * run->job->fps &&
           other.share > 0 &&
           hypotf(own.x, own.z) > fmaxf(hypotf(other.x, other.z), HR_TILT_SPREAD) + HR_TILT_SPREAD;
}

static bool study(void *state, const hr_run *run) {
    standing *self = state;
    tilt tilts[HR_SIDES] = {measure_tilt(self, run, HR_LEFT), measure_tilt(self, run, HR_RIGHT)};
    for (int side = 0; side < HR_SIDES; side++) {
        tilt own = tilts[side], other = tilts[1 - side];
        if (is_doubtful(own, other) || is_lopsided(run, own, other)) {
            own = (tilt){other.share, -other.x, other.z};
        }
        self->out.flat_frame[side] = own.share > 0 ? most_typical_frame(self, run, side, own) : -1;
        hr_vec up = {own.x, sqrt(fmax(1 - own.x * own.x - own.z * own.z, 0)), own.z};
        self->out.sole_up[side] = up;
        /* The foot levels about its toe joint, if it has one. */
        const hr_foot *foot = &run->plan->source_foot[side];
        float heel_raise = (float)(hr_dot(up, foot->heel_from_ball) - foot->heel_from_ball.y);
        self->out.height[side][HR_HEEL] =
            foot->standing[HR_HEEL] + (foot->has_toe ? heel_raise : 0);
        self->out.height[side][HR_BALL] =
            foot->standing[HR_BALL] - (foot->has_toe ? 0 : heel_raise);
    }
    return false;
}

const hr_pass HR_KERNEL(hr_standing_pass) = {HR_STATE(standing), HR_INPUT(standing, trace),
                                             HR_INPUT(standing, speeds), .study = study};
