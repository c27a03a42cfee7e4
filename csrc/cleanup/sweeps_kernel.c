/* Runs the table of passes. The large arrays are read as seldom as can be: the source once, and the
 * target once for each sweep, in which all passes see a block while it is in the cache. */
#include "cleanup/edits.h"

#define SWEEP_OF(name, switch_name, sweep) sweep,
static const hr_pass *const PASSES[] = {HR_PASS_TABLE(HR_PASS_ADDRESS)};
static const int SWEEPS[] = {HR_PASS_TABLE(SWEEP_OF)};

typedef struct {
    hr_step_fn *work;
    const void *state;
    hr_peak *turns;
} step;

/* Returns the lanes in which every pose is sound. */
static hr_mask place_source(const hr_bone_set *set, hr_block block, hr_poses *slots) {
    hr_mask finite = hr_load_bones(set, block, slots);
    hr_chain_bones(set, 1, set->count, slots);
    hr_lanes extent = hr_splat(0);
    for (int32_t slot = 1; slot < set->count; slot++) {
        extent += hr_vecs_dot(slots[slot].position, slots[slot].position);
    }
    return finite & hr_less(extent, hr_splat(HR_FARTHEST * HR_FARTHEST * (float)set->count));
}

static ptrdiff_t first_clear_lane(hr_mask mask) {
    int32_t lanes[HR_LANES];
    memcpy(lanes, &mask, sizeof lanes);
    ptrdiff_t lane = 0;
    while (lane < HR_LANES - 1 && lanes[lane]) {
        lane++;
    }
    return lane;
}

/* Returns the first frame with a bad pose, or -1. */
static ptrdiff_t sweep_source(const hr_run *run) {
    int tracers[HR_PASSES], count = 0;
    for (int pass = 0; pass < HR_PASSES; pass++) {
        if (run->state[pass] && PASSES[pass]->trace) {
            tracers[count++] = pass;
        }
    }
    for (ptrdiff_t first = 0; count && first < run->frames; first += HR_MAX_LANES) {
        hr_block block = hr_read_block(&run->job->source, first, run->rows);
        for (ptrdiff_t row = 0; row < block.count; row += HR_LANES) {
            hr_mask sound = place_source(&run->plan->source, hr_block_from(block, row), run->slots);
            if (hr_any(~sound)) {
                return first + row + first_clear_lane(sound);
            }
            for (int i = 0; i < count; i++) {
                PASSES[tracers[i]]->trace(run->state[tracers[i]], run, first + row);
            }
        }
    }
    return -1;
}

/* `steps` has gaps, which are closed first. */
static void sweep_target(const hr_run *run, step *steps, int room) {
    int count = 0;
    for (int i = 0; i < room; i++) {
        steps[count] = steps[i];
        count += steps[i].work != NULL;
    }
    hr_pose_array target;
    hr_pack_poses(&target, run->job->target, run->frames, run->plan->bones);
    for (ptrdiff_t first = 0; count && first < run->frames; first += HR_MAX_LANES) {
        hr_block block = hr_edit_block(&target, first, run->rows);
        for (ptrdiff_t row = 0; row < block.count; row += HR_LANES) {
            hr_block lanes = hr_block_from(block, row);
            for (int i = 0; i < count; i++) {
                lanes.turns = steps[i].turns;
                steps[i].work(steps[i].state, run, lanes);
            }
        }
        if (block.poses == run->rows) {
            hr_write_block(&target, block);
        }
    }
}

/* Riders are on the working hierarchy from the first step to the last but one. */
static void run_sweep(const hr_run *run, const bool *busy, int sweep, bool is_last, bool rides) {
    enum { ATTACH, FIRST_PASS, RELEASE = FIRST_PASS + HR_PASSES, SIGNS, STEPS };
    step steps[STEPS] = {
        [ATTACH] = {rides && sweep == 0 ? HR_KERNEL(hr_attach_riders) : NULL, NULL, NULL},
        [RELEASE] = {rides && is_last ? HR_KERNEL(hr_release_riders) : NULL, NULL, NULL},
        [SIGNS] = {is_last ? HR_KERNEL(hr_align_signs) : NULL, NULL, NULL}};
    for (int pass = 0; pass < HR_PASSES; pass++) {
        if (busy[pass] && SWEEPS[pass] == sweep) {
            if (PASSES[pass]->decide) {
                PASSES[pass]->decide(run->state[pass], run);
            }
            steps[FIRST_PASS + pass] =
                (step){PASSES[pass]->edit, run->state[pass], run->turns[pass]};
        } else if (busy[pass] && SWEEPS[pass] == sweep + 1) {
            steps[FIRST_PASS + pass] = (step){PASSES[pass]->measure, run->state[pass], NULL};
        }
    }
    sweep_target(run, steps, STEPS);
}

static void record_bends(const hr_run *run) {
    for (int pass = 0; pass < HR_PASSES; pass++) {
        for (int role = 0; run->turns[pass] && role < HR_BODY_ROLES; role++) {
            int32_t bone = run->plan->bone[role];
            float squared = bone < 0 ? 0 : run->turns[pass][bone].value;
            run->outcome->bent[pass][role] = squared > 0 ? 2 * asinf(sqrtf(fminf(squared, 1))) : 0;
        }
    }
}

void HR_KERNEL(hr_run_passes)(const hr_run *run) {
    run->outcome->bad_frame = sweep_source(run);
    if (run->outcome->bad_frame >= 0) {
        return;
    }
    bool busy[HR_PASSES], moves = run->plan->has_fixed_riders;
    int last = 0;
    for (int pass = 0; pass < HR_PASSES; pass++) {
        const hr_pass *its = PASSES[pass];
        assert(!(its->measure || its->decide) || SWEEPS[pass] > 0);
        busy[pass] = run->state[pass] && (!its->study || its->study(run->state[pass], run));
        if (run->turns[pass]) {
            memset(run->turns[pass], 0, (size_t)run->plan->bones * sizeof(hr_peak));
        }
        moves |= busy[pass] && its->edit;
        last = busy[pass] && SWEEPS[pass] > last ? SWEEPS[pass] : last;
    }
    for (int sweep = 0; sweep <= last; sweep++) {
        run_sweep(run, busy, sweep, sweep == last, moves && run->plan->riders);
    }
    record_bends(run);
}
