/* What a pass is, and what it is given. table.h lists the passes.
 *
 * A pass owns one struct, its state: first its outputs, if later passes read any
 * (passes/outputs.h), then its inputs, its constants and its tracks. It writes to nothing else but
 * the target's poses.
 *
 * A track holds one float per frame, in body space (bone_set.h). It has room for whole blocks of
 * lanes, and a margin on both sides for windows that reach past the clip. */
#pragma once

#include "cleanup/cleanup.h"
#include "cleanup/tuning.h"
#include "math/arena.h"
#include "skeleton/blocks.h"

enum { HR_SPARE_TRACKS = 7, HR_SAMPLE_BUFFERS = 3 };
enum { HR_MOST_SAMPLES = 2048 }; /* frames that a clip's statistics are drawn from */
enum { HR_WIDEST_WINDOW = 256 }; /* frames to each side */

/* The clean-up of one clip. */
typedef struct {
    const hr_cleanup_plan *plan;
    const hr_cleanup_job *job;
    hr_cleanup_outcome *outcome;
    ptrdiff_t frames, margin;
    ptrdiff_t sample_step;  /* gives at most HR_MOST_SAMPLES frames, and no more than are useful */
    void *state[HR_PASSES]; /* NULL for a pass that does not run */

    /* These keep nothing from one call of a pass to the next. */
    void *slots;                       /* poses in lanes, for any set of either rig */
    float *spare[HR_SPARE_TRACKS];     /* tracks */
    float *samples[HR_SAMPLE_BUFFERS]; /* each [2 * HR_MOST_SAMPLES] */
    hr_peak *turns[HR_PASSES];         /* [bones], for a pass that edits; see hr_turn_locally */
    float *rows;                       /* for a block of either rig; the sweeps' own */
} hr_run;

/* Works on the first HR_LANES rows of a block of the target. */
typedef void hr_step_fn(const void *state, const hr_run *run, hr_block block);

/* Every function may be NULL. They are called in this order; table.h gives that of the passes. */
typedef struct {
    size_t state_bytes, tracks_at, tracks; /* from HR_STATE and HR_TRACKS */
    size_t input_at[HR_PASSES];            /* from HR_INPUT; 1 + the offset, or 0 if unread */
    size_t room_per_bone;                  /* bytes; see hr_planning */

    /* Sets the constants, once for two rigs. Returns NULL, or why the pass cannot run on them. */
    const char *(*plan)(void *state, const hr_planning *planning);
    /* Sees HR_LANES frames of the source, with the plan's `source` set placed in `run->slots`. */
    void (*trace)(const void *state, const hr_run *run, ptrdiff_t frame);
    /* Works on whole tracks. Returns whether the rest is to be called. */
    bool (*study)(void *state, const hr_run *run);
    hr_step_fn *measure;                            /* in the sweep before its own */
    void (*decide)(void *state, const hr_run *run); /* between the two, on whole tracks */
    hr_step_fn *edit;
} hr_pass;

#define HR_STATE(type) .state_bytes = sizeof(type)

/* `member` holds nothing but pointers to tracks, which are set before each clip. */
#define HR_TRACKS(type, member)                                                                    \
    .tracks_at = offsetof(type, member), .tracks = sizeof(((type *)0)->member) / (sizeof(float *))

/* The member that is named after a higher pass is pointed at that one's outputs. A pass runs only
 * if all that it reads do. */
#define HR_INPUT(type, name)                                                                       \
    .input_at[HR_PASS_##name] =                                                                    \
        offsetof(type, name) + _Generic(((type *)0)->name, const hr_##name##_output * : 1)

#define HR_DECLARE_PASS(name, switch_name, sweep)                                                  \
    HR_DECLARE_KERNEL(extern const hr_pass, hr_##name##_pass);
HR_PASS_TABLE(HR_DECLARE_PASS)

/* The passes of the backend that is being compiled. Plans and sizes are alike on all of them. */
#define HR_PASS_ADDRESS(name, switch_name, sweep) &HR_KERNEL(hr_##name##_pass),

/* Tells the caller a figure. `name` must outlive the run. */
static inline void hr_record(const hr_run *run, const char *name, double value) {
    hr_cleanup_outcome *outcome = run->outcome;
    assert(outcome->figures < HR_MOST_FIGURES);
    outcome->figure[outcome->figures].name = name;
    outcome->figure[outcome->figures++].value = value;
}

/* The sweeps, and their steps that are no passes. */
typedef void hr_run_fn(const hr_run *run);
HR_DECLARE_KERNEL(hr_run_fn, hr_run_passes);
HR_DECLARE_KERNEL(hr_step_fn, hr_attach_riders);
HR_DECLARE_KERNEL(hr_step_fn, hr_release_riders);
HR_DECLARE_KERNEL(hr_step_fn, hr_align_signs);
