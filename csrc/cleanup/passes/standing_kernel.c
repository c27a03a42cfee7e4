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
    float level[HR_FOOT_ENDS]; /* on which each end rests meanwhile */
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

/* The lower of the levels on which an end rests. NAN on a ramp, whose tilt is real: that shows in
 * steps that never come back to one height. */
static float resting_level(const standing *self, const hr_run *run, int side, int end) {
    float *height = run->samples[2];
    ptrdiff_t step = run->sample_step, count = 0, agreeing = 0;
    for (ptrdiff_t i = 0; i < run->frames; i += step) {
        height[count] = self->trace->foot[side].end[end].y[i];
        count += stands_flat(self, side, i);
    }
    float level = hr_median(height, count);
    for (ptrdiff_t i = 0; i < count; i++) {
        agreeing += fabsf(height[i] - level) < HR_SAME_LEVEL;
    }
    return 2 * agreeing > count ? hr_select_rank(height, count, count / 4) : NAN;
}

static double seconds_of(const hr_run *run, tilt seen) {
    return seen.share * (double)run->frames / run->job->fps;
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
    if (seconds_of(run, usual) < HR_LARGE_TILT_EVIDENCE_S) {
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
    if (count < 2 || frames < HR_TILT_EVIDENCE_S * run->job->fps) {
        return (tilt){0};
    }
    tilt usual = {
        frames / (double)run->frames,
        hr_median(x, count),
        hr_median(z, count),
        {resting_level(self, run, side, HR_HEEL), resting_level(self, run, side, HR_BALL)}};
    if (clears_the_reference(self, run, side, usual)) {
        usual.x = usual.z = 0;
    }
    return isnan(usual.level[HR_BALL]) ? (tilt){0} : usual;
}

static float step_between(tilt own, tilt other, int end) {
    return fabsf(own.level[end] - other.level[end]);
}

/* A reference is as good as symmetric. So one sole is far off only if it stands so for long, on the
 * same floor as the other: not in a few steps, on one leg or on a pedal. */
static tilt unless_lopsided(const hr_run *run, tilt own, tilt other) {
    float step = fminf(step_between(own, other, HR_HEEL), step_between(own, other, HR_BALL));
    bool witnessed = other.share > 0 && step < HR_ON_THE_FLOOR;
    float most = HR_LOPSIDED_TILT + (witnessed ? hypotf(other.x, other.z) : 0);
    bool lasts = witnessed && seconds_of(run, own) > HR_LOPSIDED_EVIDENCE_S;
    return lasts || hypotf(own.x, own.z) < most ? own : (tilt){0};
}

/* One heel may really be raised whenever it rests: in a standing pose, or on a foot that only ever
 * taps the floor. The balls of the feet are then level with each other, and the heels are not. */
static bool has_raised_heel(tilt own, tilt other) {
    bool walks = own.share < HR_NEVER_STEPS && own.share > other.share / 2;
    return !walks && other.share > 0 && fabsf(own.z) > fabsf(other.z) + HR_TILT_SPREAD &&
           !(step_between(own, other, HR_HEEL) < step_between(own, other, HR_BALL));
}

/* The other foot's mirror image counts as a moment of evidence, which decides if it is all. */
static tilt pooled(const hr_run *run, tilt own, tilt other) {
    double seconds = has_raised_heel(own, other) ? 0 : seconds_of(run, own);
    float borrowed = (float)(HR_MIRRORED_EVIDENCE_S / (HR_MIRRORED_EVIDENCE_S + seconds));
    return (tilt){.share = fmax(own.share, other.share),
                  .x = own.x + (-other.x - own.x) * borrowed,
                  .z = own.z + (other.z - own.z) * borrowed};
}

static bool study(void *state, const hr_run *run) {
    standing *self = state;
    tilt left = measure_tilt(self, run, HR_LEFT), right = measure_tilt(self, run, HR_RIGHT);
    tilt tilts[] = {unless_lopsided(run, left, right), unless_lopsided(run, right, left)};
    for (int side = 0; side < HR_SIDES; side++) {
        tilt own = pooled(run, tilts[side], tilts[1 - side]);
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
