/* Lays out the scratch of one clip: what the passes share, then the state and tracks of each. */
#include "cleanup/pass.h"

static const hr_pass *const PASSES[] = {HR_PASS_TABLE(HR_PASS_ADDRESS)};
enum { LINE_FLOATS = HR_ALIGNMENT / sizeof(float) };

static ptrdiff_t whole_lines(ptrdiff_t floats) {
    return (floats + LINE_FLOATS - 1) / LINE_FLOATS * LINE_FLOATS;
}

static float *take(hr_arena *from, ptrdiff_t floats) {
    return hr_take(from, (size_t)floats * sizeof(float));
}

/* An odd number of cache lines, so that tracks do not compete for the same cache sets. */
static float *take_track(hr_arena *from, const hr_run *run) {
    take(from, run->margin);
    return take(from, ((whole_lines(run->frames) + 2 * run->margin) | LINE_FLOATS) - run->margin);
}

static void *take_state(hr_arena *from, const hr_run *run, const hr_pass *pass,
                        const void *planned) {
    char *state = hr_take(from, pass->state_bytes);
    if (state) {
        memcpy(state, planned, pass->state_bytes);
        for (int input = 0; input < HR_PASSES; input++) {
            if (pass->input_at[input]) {
                memcpy(state + pass->input_at[input] - 1, (const void *)&run->state[input],
                       sizeof(void *));
            }
        }
    }
    for (size_t number = 0; number < pass->tracks; number++) {
        float *track = take_track(from, run);
        if (state) {
            memcpy(state + pass->tracks_at + number * sizeof track, (void *)&track, sizeof track);
        }
    }
    return state;
}

static hr_run lay_out(hr_arena *from, const hr_cleanup_plan *plan, ptrdiff_t frames, double fps) {
    hr_run run = {.plan = plan, .frames = frames};
    run.margin = whole_lines((ptrdiff_t)fmin(HR_LONGEST_WINDOW_S * fps, HR_WIDEST_WINDOW) + 2);
    double useful = fmin(round(fps / HR_SAMPLES_PER_SECOND), HR_WIDEST_WINDOW);
    run.sample_step = (ptrdiff_t)fmax(useful, ceil((double)frames / HR_MOST_SAMPLES));
    ptrdiff_t bones = plan->bones > plan->source_bones ? plan->bones : plan->source_bones;
    run.slots = take(from, hr_block_floats(bones + 1));
    run.rows = take(from, hr_block_floats(bones));
    for (int number = 0; number < HR_SPARE_TRACKS; number++) {
        run.spare[number] = take_track(from, &run);
    }
    for (int pass = 0; pass < HR_PASSES; pass++) {
        if (plan->state[pass]) {
            run.state[pass] = take_state(from, &run, PASSES[pass], plan->state[pass]);
        }
        if (plan->state[pass] && PASSES[pass]->edit) {
            run.turns[pass] = hr_take(from, (size_t)plan->bones * sizeof(hr_peak));
        }
    }
    for (int number = 0; number < HR_SAMPLE_BUFFERS; number++) {
        run.samples[number] = take(from, (ptrdiff_t)2 * HR_MOST_SAMPLES);
    }
    return run;
}

size_t hr_cleanup_scratch_size(const hr_cleanup_plan *plan, ptrdiff_t frames, double fps) {
    hr_arena counter = {NULL, HR_ALIGNMENT};
    lay_out(&counter, plan, frames, fps);
    return counter.used;
}

hr_cleanup_outcome hr_clean_up(const hr_cleanup_plan *plan, void *scratch,
                               const hr_cleanup_job *job) {
    assert(job->source.bones == plan->source_bones && job->fps > 0);
    hr_cleanup_outcome outcome = {.bad_frame = -1};
    if (job->source.frames > 0) {
        hr_run run =
            lay_out(&(hr_arena){hr_aligned(scratch), 0}, plan, job->source.frames, job->fps);
        run.job = job;
        run.outcome = &outcome;
        HR_PICK_KERNEL(hr_run_passes, job->backend)(&run);
    }
    return outcome;
}
