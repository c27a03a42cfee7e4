/* Resampling. On the way up, a Catmull-Rom spline passes through the frames. On the way down, a
 * windowed sinc removes what the new rate cannot hold. Past its ends the motion is continued by
 * point reflection, so both keep constant velocity and the end frames. A cut, such as the jump from
 * a calibration pose, is an end too: nothing rings or blends across it. */
#include "edit/resample.h"

#define CUTOFF 0.85       /* of the new Nyquist frequency */
#define CUT_TURN 0.034    /* 1 - cos(half the angle): 30 degrees in one frame */
#define CUT_MOVE 0.25     /* of the rig's size */
#define CUT_CONTRAST 16.0 /* squared; against the steps before and after */

typedef struct {
    const hr_resampling *job;
    ptrdiff_t first, last; /* the source frames between two cuts */
    ptrdiff_t rows, width;
    double *ring; /* [rows][width]; recent frames, with unit rotations of continuous sign */
    ptrdiff_t ring_start, ring_stop;
    double *sum, *previous; /* [width] */
    double *weight;         /* [rows] */
} shot;

static hr_quat unit_toward(hr_quat q, hr_quat neighbour) {
    double k = copysign(1 / sqrt(hr_quat_dot(q, q)), hr_quat_dot(q, neighbour));
    return (hr_quat){q.x * k, q.y * k, q.z * k, q.w * k};
}

/* The largest squared change of any bone from `frame` to the next, where 1 may be a cut. NaN if a
 * pose is bad. */
static double step_size(const hr_resampling *job, ptrdiff_t frame) {
    const hr_pose_array *view = &job->source;
    ptrdiff_t next = frame + 1 < view->frames ? frame + 1 : frame;
    double per_move = 1 / (CUT_MOVE * CUT_MOVE * job->size * job->size), most = 0, check = 0;
    for (int32_t bone = 0; bone < view->bones; bone++) {
        hr_pose a = hr_view_pose(view, frame, bone), b = hr_view_pose(view, next, bone);
        hr_vec move = hr_sub(b.position, a.position);
        double dot = hr_quat_dot(a.rotation, b.rotation);
        double lengths = hr_quat_dot(a.rotation, a.rotation) * hr_quat_dot(b.rotation, b.rotation);
        double size = (1 - dot * dot / lengths) * (0.5 / CUT_TURN) + hr_dot(move, move) * per_move;
        most = size > most ? size : most;
        check += size;
    }
    return isfinite(check) ? most : NAN;
}

/* The last frame before the next cut; -1 if a pose is bad. */
static ptrdiff_t end_of_shot(const hr_resampling *job, ptrdiff_t first) {
    double before = 0, now = step_size(job, first);
    for (ptrdiff_t frame = first; !isnan(now); frame++) {
        if (frame + 1 == job->source.frames) {
            return frame;
        }
        double after = step_size(job, frame + 1);
        if (job->source.frames > 3 && now > 1 && now > CUT_CONTRAST * fmax(before, after)) {
            return frame;
        }
        before = now;
        now = after;
    }
    return -1;
}

static hr_pose *ring_row(const shot *s, ptrdiff_t frame) {
    return (hr_pose *)(s->ring + (frame - s->ring_start) % s->rows * s->width);
}

static hr_pose reflected(const shot *s, ptrdiff_t frame, int32_t bone) {
    ptrdiff_t end = frame < s->first ? s->first : s->last, inside = 2 * end - frame;
    inside = inside < s->first ? s->first : inside > s->last ? s->last : inside;
    hr_pose pivot = hr_view_pose(&s->job->source, end, bone);
    hr_pose pose = hr_view_pose(&s->job->source, inside, bone);
    hr_quat axis = hr_normalize(pivot.rotation);
    return (hr_pose){hr_sub(hr_scale(pivot.position, 2), pose.position),
                     hr_quat_mix(axis, 2 * hr_quat_dot(axis, pose.rotation), pose.rotation, -1)};
}

static void read_until(shot *s, ptrdiff_t stop) {
    for (; s->ring_stop < stop; s->ring_stop++) {
        ptrdiff_t frame = s->ring_stop;
        bool inside = frame >= s->first && frame <= s->last;
        hr_pose *row = ring_row(s, frame);
        const hr_pose *before = frame > s->ring_start ? ring_row(s, frame - 1) : NULL;
        for (int32_t bone = 0; bone < s->job->source.bones; bone++) {
            hr_pose pose =
                inside ? hr_view_pose(&s->job->source, frame, bone) : reflected(s, frame, bone);
            pose.rotation = unit_toward(pose.rotation, (before ? before[bone] : pose).rotation);
            row[bone] = pose;
        }
    }
}

static double spline(double x) {
    return x < 1 ? 1 + x * x * (1.5 * x - 2.5) : x < 2 ? 2 - x * (4 - x * (2.5 - 0.5 * x)) : 0;
}

static double windowed_sinc(double x, double step, double radius) {
    double phase = HR_PI * CUTOFF * x / step, fall = fmax(1 - x * x / (radius * radius), 0);
    return (phase > 1e-9 ? sin(phase) / phase : 1) * fall * fall * sqrt(fall);
}

/* Weights that sum to 1 and are centred exactly, so that straight lines stay as they are. */
static void weigh(const shot *s, double offset, ptrdiff_t taps, double radius) {
    bool filters = radius > 2;
    double total = 0, moment = 0, spread = 1e-300;
    for (ptrdiff_t tap = 0; tap < taps; tap++) {
        double x = offset + (double)tap;
        s->weight[tap] = filters ? windowed_sinc(fabs(x), s->job->step, radius) : spline(fabs(x));
        total += s->weight[tap];
        moment += s->weight[tap] * x;
    }
    double middle = (double)(taps - 1) / 2;
    for (ptrdiff_t tap = 0; tap < taps; tap++) {
        spread += ((double)tap - middle) * ((double)tap - middle);
    }
    for (ptrdiff_t tap = 0; tap < taps; tap++) {
        s->weight[tap] = (s->weight[tap] - moment * ((double)tap - middle) / spread) / total;
    }
}

static void add_row(double *restrict sum, const double *restrict row, double weight,
                    ptrdiff_t width) {
    for (ptrdiff_t i = 0; i < width; i++) {
        sum[i] += weight * row[i];
    }
}

static void sample(shot *s, double time) {
    double radius = fmin(hr_resampling_radius(s->job->step), fmax((double)(s->last - s->first), 2));
    ptrdiff_t start = (ptrdiff_t)floor(time - radius) + 1, stop = (ptrdiff_t)ceil(time + radius);
    if (s->ring_stop <= start) {
        s->ring_start = s->ring_stop = start;
    }
    assert(stop - start <= s->rows);
    read_until(s, stop);
    weigh(s, (double)start - time, stop - start, radius);
    memset(s->sum, 0, (size_t)s->width * sizeof(double));
    for (ptrdiff_t frame = start; frame < stop; frame++) {
        add_row(s->sum, (const double *)ring_row(s, frame), s->weight[frame - start], s->width);
    }
}

static void write_frame(const shot *s, ptrdiff_t frame) {
    hr_pose *sum = (hr_pose *)s->sum, *previous = (hr_pose *)s->previous;
    for (int32_t bone = 0; bone < s->job->source.bones; bone++) {
        hr_quat q = sum[bone].rotation, before = previous[bone].rotation;
        q = hr_quat_dot(q, q) > 1e-12 ? q : before; /* a spin too fast for the new rate */
        previous[bone] = (hr_pose){sum[bone].position, unit_toward(q, before)};
    }
    if (s->job->source.is_double) {
        memcpy((double *)s->job->result + frame * s->width, previous,
               (size_t)s->width * sizeof(double));
        return;
    }
    float *row = (float *)s->job->result + frame * s->width;
    for (ptrdiff_t i = 0; i < s->width; i++) {
        row[i] = (float)s->previous[i];
    }
}

bool HR_KERNEL(hr_resample)(const hr_resampling *job, double *scratch) {
    shot s = {.job = job, .last = -1, .rows = hr_resampling_rows(job)};
    s.width = (ptrdiff_t)job->source.bones * HR_POSE_WIDTH;
    s.sum = scratch;
    s.previous = s.sum + s.width;
    s.ring = s.previous + s.width;
    s.weight = s.ring + s.rows * s.width;
    for (int32_t bone = 0; bone < job->source.bones; bone++) {
        ((hr_pose *)s.previous)[bone] = hr_view_pose(&job->source, 0, bone);
    }
    for (ptrdiff_t frame = 0; frame < job->frames; frame++) {
        double time = (double)frame * job->step;
        while (time > (double)s.last + 0.5 && s.last + 1 < job->source.frames) {
            s.first = s.last + 1;
            s.last = end_of_shot(job, s.first);
            s.ring_stop = PTRDIFF_MIN;
            if (s.last < 0) {
                return false;
            }
        }
        sample(&s, time);
        write_frame(&s, frame);
    }
    return true;
}
