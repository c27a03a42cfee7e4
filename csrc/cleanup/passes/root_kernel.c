/* Root motion: drops the hips' travel over the ground, or hands it to the root bone.
 * The travel is either the hips' whole path, or its slow course without their sway. */
#include "cleanup/filters.h"
#include "cleanup/passes/trend.h"

typedef struct {
    bool extracts, smooths;
    int32_t hips, root; /* slots in the plan's `trunk` */
    hr_quat hips_rest;
    hr_pose root_rest;
    hr_pose *reference; /* [hips]; the local poses of the slots above the hips */
    struct {
        float *heading, *upright;
        float *x, *z; /* the path, if it is smoothed */
        float *foot_x[HR_SIDES], *foot_z[HR_SIDES];
    } tracks;
} root_motion;

static const char *plan(void *state, const hr_planning *planning) {
    root_motion *self = state;
    const hr_cleanup_request *request = planning->request;
    const hr_body *body = request->target;
    hr_bone_set *trunk = &planning->plan->trunk;
    assert(request->root_motion != HR_ROOT_KEEP);
    self->hips = trunk->count - 1;
    self->hips_rest = hr_rest_in_space(body, body->rig.bone[HR_HIPS]).rotation;
    self->reference = planning->room;
    for (int32_t slot = 1; slot < self->hips; slot++) {
        self->reference[slot] = body->rig.reference[trunk->slots[slot].bone];
    }
    hr_root_motion mode = request->root_motion;
    self->extracts = mode == HR_ROOT_EXTRACT || mode == HR_ROOT_SMOOTH;
    self->smooths = mode == HR_ROOT_TREADMILL || mode == HR_ROOT_SMOOTH;
    if (self->extracts) {
        double height =
            hr_dot(planning->world[request->root].position, body->up) / body->leg_length;
        self->root = hr_include(trunk, request->root);
        self->root_rest = (hr_pose){{0, height, 0}, hr_rest_in_space(body, request->root).rotation};
        assert(self->root < self->hips);
    }
    return NULL;
}

static void measure_path(const root_motion *self, const hr_run *run, hr_block block) {
    hr_vecs hips = hr_place_set(run, &run->plan->trunk, block, false)[self->hips].position;
    hr_store(self->tracks.x + block.first, hips.x);
    hr_store(self->tracks.z + block.first, hips.z);
    const hr_poses *world = hr_place_set(run, &run->plan->legs, block, false);
    for (int side = 0; side < HR_SIDES; side++) {
        hr_point ball = run->plan->foot[side].end[HR_BALL];
        hr_vecs place = hr_point_on(world[ball.slot], ball.offset);
        hr_store(self->tracks.foot_x[side] + block.first, place.x);
        hr_store(self->tracks.foot_z[side] + block.first, place.z);
    }
}

/* The heading is the pelvis's twist about the vertical, which a lean in any direction leaves be. */
static void measure(const void *state, const hr_run *run, hr_block block) {
    const root_motion *self = state;
    if (self->smooths) {
        measure_path(self, run, block);
    }
    if (self->extracts) {
        hr_quats hips = hr_place_set(run, &run->plan->trunk, block, false)[self->hips].rotation;
        hr_quats turn = hr_quats_mul(hips, hr_quats_splat(hr_inverse(self->hips_rest)));
        hr_lanes ww = turn.w * turn.w, yy = turn.y * turn.y;
        hr_store(self->tracks.heading + block.first, hr_atan2(2.0f * turn.w * turn.y, ww - yy));
        hr_store(self->tracks.upright + block.first, ww + yy);
    }
}

static void bridge(float *heading, ptrdiff_t from, ptrdiff_t to) {
    double turn = remainder(heading[to] - heading[from], 2 * HR_PI);
    for (ptrdiff_t i = from + 1; i < to; i++) {
        heading[i] = (float)(heading[from] + turn * (double)(i - from) / (double)(to - from));
    }
}

static void repeat(float *heading, ptrdiff_t first, ptrdiff_t stop, float value) {
    for (ptrdiff_t i = first; i < stop; i++) {
        heading[i] = value;
    }
}

/* A body that lies or is upside down faces nowhere. Across such frames, its heading turns evenly,
 * the short way, from the last one that it had to the next. */
static void fill_heading(const root_motion *self, const hr_run *run) {
    float *heading = self->tracks.heading, best = 0;
    const float *upright = self->tracks.upright;
    for (ptrdiff_t i = 0; i < run->frames; i++) {
        best = upright[i] > best ? upright[i] : best;
    }
    /* A clip that is never upright goes by its most upright frames. */
    float enough = fminf(HR_UPRIGHT_ENOUGH, 0.9f * best);
    ptrdiff_t known = -1;
    for (ptrdiff_t i = 0; i < run->frames; i++) {
        if (upright[i] >= enough) {
            if (known < 0) {
                repeat(heading, 0, i, heading[i]);
            } else if (i > known + 1) {
                bridge(heading, known, i);
            }
            known = i;
        }
    }
    repeat(heading, known + 1, run->frames, known < 0 ? 0 : heading[known]);
}

static float level_distance(const float *x, const float *z, ptrdiff_t from, ptrdiff_t to) {
    return sqrtf((x[to] - x[from]) * (x[to] - x[from]) + (z[to] - z[from]) * (z[to] - z[from]));
}

/* A body goes nowhere while one of its feet stays, however slowly or widely its hips sway. */
static void smooth_path(const root_motion *self, const hr_run *run) {
    float *still = run->spare[HR_SPARE_TRACKS - 1];
    ptrdiff_t window = (ptrdiff_t)ceil(hr_frames_in(run, HR_STAYING_S)), last = run->frames - 1;
    for (ptrdiff_t i = 0; i <= last; i++) {
        /* The window keeps its length at the ends, where a stance would else look like staying. */
        ptrdiff_t to = i > window ? i + window : 2 * window;
        to = to < last ? to : last;
        ptrdiff_t from = to > 2 * window ? to - 2 * window : 0;
        still[i] = HR_FARTHEST;
        for (int side = 0; side < HR_SIDES; side++) {
            const float *x = self->tracks.foot_x[side], *z = self->tracks.foot_z[side];
            float reach = fmaxf(level_distance(x, z, from, i), level_distance(x, z, i, to));
            still[i] = fminf(still[i], reach);
        }
    }
    hr_extend(run, still, 0);
    for (ptrdiff_t i = 0; i <= last; i += HR_LANES) {
        hr_store(still + i, hr_faded(hr_load(still + i), HR_STAYING_REACH));
    }
    hr_keep_trend(run, self->tracks.x, still, HR_PATH_TREND);
    hr_keep_trend(run, self->tracks.z, still, HR_PATH_TREND);
}

static void smooth_heading(float *heading, const hr_run *run) {
    for (ptrdiff_t i = 1; i < run->frames; i++) {
        heading[i] += (float)(2 * HR_PI * round((heading[i - 1] - heading[i]) / (2 * HR_PI)));
    }
    hr_keep_trend(run, heading, NULL, HR_HEADING_TREND);
    for (ptrdiff_t i = 0; i < run->frames; i++) {
        heading[i] = (float)remainder(heading[i], 2 * HR_PI);
    }
}

static void decide(void *state, const hr_run *run) {
    const root_motion *self = state;
    if (self->extracts) {
        fill_heading(self, run);
    }
    if (self->smooths) {
        smooth_path(self, run);
    }
    if (self->extracts && self->smooths) {
        smooth_heading(self->tracks.heading, run);
    }
}

static void put_slot(const hr_run *run, hr_block block, int32_t slot, hr_poses wanted) {
    const hr_bone_set *trunk = &run->plan->trunk;
    hr_poses parent = hr_place_set(run, trunk, block, false)[trunk->slots[slot].parent];
    hr_put_bone(trunk, block, trunk->slots[slot].bone, parent, wanted);
}

static void edit(const void *state, const hr_run *run, hr_block block) {
    const root_motion *self = state;
    hr_poses hips = hr_place_set(run, &run->plan->trunk, block, false)[self->hips];
    for (int32_t slot = 1; slot < self->hips; slot++) { /* a copied clip may animate these */
        hr_put_constant(block, run->plan->trunk.slots[slot].bone, self->reference[slot]);
    }
    hr_vecs path = hips.position;
    if (self->smooths) {
        path.x = hr_load(self->tracks.x + block.first);
        path.z = hr_load(self->tracks.z + block.first);
    }
    if (self->extracts) {
        hr_quats heading =
            hr_turn_about(hr_vecs_splat(HR_AXIS_Y), hr_load(self->tracks.heading + block.first));
        hr_poses root = {path, hr_quats_mul(heading, hr_quats_splat(self->root_rest.rotation))};
        root.position.y = hr_splat((float)self->root_rest.position.y);
        put_slot(run, block, self->root, root);
    } else {
        hips.position.x -= path.x;
        hips.position.z -= path.z;
    }
    put_slot(run, block, self->hips, hips);
}

const hr_pass HR_KERNEL(hr_root_pass) = {HR_STATE(root_motion),
                                         HR_TRACKS(root_motion, tracks),
                                         .room_per_bone = sizeof(hr_pose),
                                         .plan = plan,
                                         .measure = measure,
                                         .decide = decide,
                                         .edit = edit};
