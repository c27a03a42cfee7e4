/* Runs the passes. The large arrays are read three times: the source for its contacts, the target
 * for its legs, and the target again to edit it. All else happens on tracks. */
#include "cleanup/work.h"

#define KERNEL(name) HR_PICK_KERNEL(name, work->job->backend)

enum { TRACKS = sizeof(hr_tracks) / sizeof(float *), MOST_STEPS = 8 };
enum { LINE_FLOATS = HR_ALIGNMENT / sizeof(float) };

typedef struct {
    hr_span_fn *step[MOST_STEPS];
    int count;
} sweep;

static ptrdiff_t whole_lines(ptrdiff_t floats) {
    return (floats + LINE_FLOATS - 1) / LINE_FLOATS * LINE_FLOATS;
}

static ptrdiff_t margin_for(double fps) {
    return whole_lines((ptrdiff_t)fmin(HR_LONGEST_WINDOW_S * fps, HR_WIDEST_WINDOW) + 2);
}

/* An odd number of cache lines, so that tracks do not compete for the same cache sets. */
static ptrdiff_t track_floats(ptrdiff_t frames, double fps) {
    return (whole_lines(frames) + 2 * margin_for(fps)) | LINE_FLOATS;
}

static ptrdiff_t lane_floats(ptrdiff_t poses) {
    return whole_lines(poses * HR_POSE_WIDTH * HR_MAX_LANES);
}

size_t hr_cleanup_scratch_size(const hr_cleanup_plan *plan, ptrdiff_t frames, double fps) {
    ptrdiff_t floats = TRACKS * track_floats(frames, fps) + lane_floats(plan->most_slots) +
                       lane_floats(plan->bones) + (ptrdiff_t)6 * HR_MOST_SAMPLES;
    return (size_t)floats * sizeof(float) + HR_ALIGNMENT;
}

static hr_work lay_out(const hr_cleanup_plan *plan, char *scratch, const hr_cleanup_job *job) {
    hr_work work = {.plan = plan, .job = job, .frames = job->source.extent[0]};
    float *next = (float *)(scratch + -(uintptr_t)scratch % HR_ALIGNMENT);
    work.world = next;
    work.tail = next += lane_floats(plan->most_slots);
    next += lane_floats(plan->bones);
    work.margin = margin_for(job->fps);
    float *tracks[TRACKS];
    for (int track = 0; track < TRACKS; track++, next += track_floats(work.frames, job->fps)) {
        tracks[track] = next + work.margin;
    }
    memcpy(&work.tracks, (const void *)tracks, sizeof tracks);
    work.samples = next;
    work.sole_fix[HR_LEFT] = work.sole_fix[HR_RIGHT] = HR_IDENTITY;
    return work;
}

static void add_step(sweep *steps, bool wanted, hr_span_fn *step) {
    if (wanted) {
        steps->step[steps->count++] = step;
    }
}

static void run_steps(const hr_work *work, const sweep *steps, hr_span span) {
    for (int step = 0; step < steps->count; step++) {
        steps->step[step](work, span);
    }
}

/* Every step sees a block while it is in the cache. The last one is padded with its last frame. */
static void run_sweep(const hr_work *work, const sweep *steps) {
    ptrdiff_t stride = (ptrdiff_t)work->plan->bones * HR_POSE_WIDTH;
    ptrdiff_t left = work->frames % HR_MAX_LANES, whole = work->frames - left;
    float *poses = work->job->target;
    for (ptrdiff_t first = 0; steps->count && first < whole; first += HR_MAX_LANES) {
        run_steps(work, steps, (hr_span){poses + first * stride, stride, first, HR_MAX_LANES});
    }
    if (steps->count && left) {
        size_t frame_bytes = (size_t)stride * sizeof(float);
        for (ptrdiff_t lane = 0; lane < HR_MAX_LANES; lane++) {
            ptrdiff_t frame = whole + (lane < left ? lane : left - 1);
            memcpy(work->tail + lane * stride, poses + frame * stride, frame_bytes);
        }
        run_steps(work, steps, (hr_span){work->tail, stride, whole, left});
        memcpy(poses + whole * stride, work->tail, (size_t)left * frame_bytes);
    }
}

static void study_source(hr_work *work) {
    const hr_cleanup_plan *plan = work->plan;
    KERNEL(hr_measure_speeds)(work);
    hr_find_belt(work);
    if (work->belt_x != 0 || work->belt_z != 0) {
        KERNEL(hr_measure_speeds)(work);
    }
    hr_find_soles(work);
    hr_find_floor(work);
    if (work->job->contacts) {
        hr_label_contacts(work);
    }
    if ((plan->passes & HR_PASS_GROUND) && fabsf(work->floor) > HR_SMALLEST_SHIFT) {
        work->shift = -work->floor * plan->height_scale;
    }
    if (plan->passes & HR_PASS_SOLES) {
        hr_fit_soles(work);
    }
    if (plan->passes & HR_PASS_FEET) {
        KERNEL(hr_weigh_contacts)(work);
    }
    if (plan->passes & HR_PASS_HANDS) {
        KERNEL(hr_weigh_touches)(work);
    }
}

static bool moves_anything(const hr_work *work) {
    return work->shift != 0 || work->plan->level_path || work->plan->root_motion != HR_ROOT_KEEP ||
           (work->plan->passes & ~(unsigned)(HR_PASS_GROUND | HR_PASS_ALWAYS));
}

static void study_target(hr_work *work) {
    const hr_cleanup_plan *plan = work->plan;
    bool feet = plan->passes & HR_PASS_FEET, extract = plan->root_motion == HR_ROOT_EXTRACT;
    sweep steps = {0};
    add_step(&steps, plan->riders && moves_anything(work), KERNEL(hr_attach_riders));
    add_step(&steps, feet || plan->level_path, KERNEL(hr_measure_legs));
    add_step(&steps, extract, KERNEL(hr_measure_heading));
    run_sweep(work, &steps);
    if (feet) {
        KERNEL(hr_plan_steps)(work);
    }
    if (extract) {
        hr_bridge_heading(work);
    }
}

static void edit_target(const hr_work *work) {
    const hr_cleanup_plan *plan = work->plan;
    unsigned passes = plan->passes;
    sweep steps = {0};
    add_step(&steps, work->shift != 0 || plan->level_path || (passes & HR_PASS_FEET),
             KERNEL(hr_lift_hips));
    add_step(&steps, passes & (HR_PASS_FEET | HR_PASS_SOLES), KERNEL(hr_pose_legs));
    add_step(&steps, passes & HR_PASS_HANDS, KERNEL(hr_join_hands));
    add_step(&steps, passes & HR_PASS_TWIST, KERNEL(hr_share_twist));
    add_step(&steps, plan->root_motion != HR_ROOT_KEEP, KERNEL(hr_move_root));
    add_step(&steps, plan->riders && moves_anything(work), KERNEL(hr_release_riders));
    add_step(&steps, true, KERNEL(hr_align_signs));
    run_sweep(work, &steps);
}

hr_cleanup_outcome hr_clean_up(const hr_cleanup_plan *plan, void *scratch,
                               const hr_cleanup_job *job) {
    hr_cleanup_outcome outcome = {.bad_frame = -1};
    if (job->source.extent[0] == 0) {
        return outcome;
    }
    hr_work state = lay_out(plan, scratch, job), *work = &state;
    if (plan->passes & HR_PASS_ALWAYS) {
        outcome.bad_frame = KERNEL(hr_trace_source)(work);
        if (outcome.bad_frame >= 0) {
            return outcome;
        }
        study_source(work);
    }
    study_target(work);
    edit_target(work);
    outcome.floor = work->floor;
    for (int side = 0; side < HR_SIDES; side++) {
        outcome.sole_tilt[side] = hr_rotation_angle(work->sole_fix[side]);
    }
    return outcome;
}
