/* The state of one clip's clean-up, and the steps that share it. cleanup.c gives their order.
 *
 * A track holds one float per frame, in body space (bone_set.h). It has room for whole blocks of
 * lanes, and a margin on both sides for windows that reach past the clip. */
#ifndef HR_CLEANUP_WORK_H
#define HR_CLEANUP_WORK_H

#include "cleanup/cleanup.h"
#include "cleanup/tuning.h"

typedef struct {
    float *x, *y, *z;
} hr_vec_track;

typedef struct {
    /* The source's. Planting replaces x and z with their lead over the target's. */
    hr_vec_track end[HR_FOOT_ENDS];
    float *tilt_x, *tilt_z; /* the vertical as the sole sees it; x is 2 when it is upside down */
    float *speed[HR_FOOT_ENDS];
    float *pin[HR_FOOT_ENDS]; /* 0 to 1: how firmly this end follows the source over the ground */
    float *hold;              /* 0 to 1: how firmly the foot takes the source's height */
    float *rise;              /* that would give the foot that height */
    hr_vec_track goal;        /* from the target's hip to where its ankle should be */
    float *bend;              /* of the knee, as solved */
    float *reach_base, *reach_range; /* the leg's reach^2 is base + range cos(bend) */
    float *step_x, *step_z, *slack;  /* see anchor.c */
    float *extra_bend;
} hr_foot_tracks;

typedef struct {
    hr_foot_tracks foot[HR_SIDES];
    hr_vec_track hips;       /* the source's mid-hips */
    float *lowest;           /* the underside of the source's body, without its feet */
    hr_vec_track gap;        /* from the source's right palm to its left */
    float *nearness, *touch; /* 0 to 1; their product is how firmly the target takes that gap */
    float *most_closing;     /* how far the gap may change */
    float *lift;             /* of the target's pelvis, for its legs' sake */
    float *level;            /* the lift that makes a tilted path level */
    float *heading, *upright;
    float *spare[3];
} hr_tracks;

enum { HR_MOST_SAMPLES = 2048 }; /* frames that a clip's statistics are drawn from */
enum { HR_WIDEST_WINDOW = 256 }; /* frames to each side */

typedef struct {
    const hr_cleanup_plan *plan;
    const hr_cleanup_job *job;
    ptrdiff_t frames, margin;
    hr_tracks tracks;
    void *world;    /* [plan->most_slots] poses in lanes */
    float *samples; /* [3][2 * HR_MOST_SAMPLES] */
    float *tail;    /* [HR_MAX_LANES][bones][7] */

    float belt_x, belt_z; /* the ground's velocity under a clip that stays in place */
    float standing[HR_SIDES][HR_FOOT_ENDS]; /* the height of each end of a flat, planted foot */
    float floor;                            /* of the source */
    hr_vec sole_up[HR_SIDES];               /* the normal of the source's sole, in the rest */
    ptrdiff_t flat_frame[HR_SIDES];         /* when that sole is flattest; -1 if unknown */
    hr_quat sole_fix[HR_SIDES];             /* follows the target foot's rotation */
    float shift;                            /* puts the target on the floor */
} hr_work;

/* Some frames of the target. Their memory runs on to a whole block of HR_MAX_LANES. */
typedef struct {
    float *poses;
    ptrdiff_t stride; /* floats from frame to frame */
    ptrdiff_t first, frames;
} hr_span;

/* How far one end of a source foot is above where it would be on a floor at height 0. */
static inline float hr_clearance(const hr_work *work, int side, int end, ptrdiff_t frame) {
    return work->tracks.foot[side].end[end].y[frame] - work->standing[side][end];
}

static inline float hr_foot_clearance(const hr_work *work, int side, ptrdiff_t frame) {
    float heel = hr_clearance(work, side, HR_HEEL, frame);
    float ball = hr_clearance(work, side, HR_BALL, frame);
    return heel < ball ? heel : ball;
}

/* The frames to each side over which speeds are taken; 0 for a clip of one frame. */
static inline ptrdiff_t hr_speed_window(const hr_work *work) {
    double frames = fmin(fmax(round(HR_SPEED_WINDOW_S * work->job->fps), 1), HR_WIDEST_WINDOW);
    return (ptrdiff_t)fmin(frames, (double)(work->frames - 1));
}

typedef ptrdiff_t hr_trace_fn(hr_work *work); /* the first frame with a bad pose, or -1 */
typedef void hr_track_fn(hr_work *work);
typedef void hr_span_fn(const hr_work *work, hr_span span);

HR_DECLARE_KERNEL(hr_trace_fn, hr_trace_source);
HR_DECLARE_KERNEL(hr_track_fn, hr_measure_speeds);
HR_DECLARE_KERNEL(hr_track_fn, hr_weigh_contacts);
HR_DECLARE_KERNEL(hr_track_fn, hr_weigh_touches);
HR_DECLARE_KERNEL(hr_track_fn, hr_plan_steps);
HR_DECLARE_KERNEL(hr_span_fn, hr_attach_riders);
HR_DECLARE_KERNEL(hr_span_fn, hr_measure_legs);
HR_DECLARE_KERNEL(hr_span_fn, hr_measure_heading);
HR_DECLARE_KERNEL(hr_span_fn, hr_lift_hips);
HR_DECLARE_KERNEL(hr_span_fn, hr_pose_legs);
HR_DECLARE_KERNEL(hr_span_fn, hr_join_hands);
HR_DECLARE_KERNEL(hr_span_fn, hr_share_twist);
HR_DECLARE_KERNEL(hr_span_fn, hr_move_root);
HR_DECLARE_KERNEL(hr_span_fn, hr_release_riders);
HR_DECLARE_KERNEL(hr_span_fn, hr_align_signs);

void hr_find_belt(hr_work *work);
void hr_find_soles(hr_work *work);
void hr_fit_soles(hr_work *work);
void hr_find_floor(hr_work *work);
void hr_label_contacts(const hr_work *work);
void hr_anchor_feet(const hr_work *work);
void hr_bridge_heading(const hr_work *work);

#endif
