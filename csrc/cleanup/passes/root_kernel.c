/* Root motion: drops the hips' travel over the ground, or hands it to the root bone. */
#include "cleanup/edits.h"

typedef struct {
    bool extracts;
    int32_t hips, root; /* slots in the plan's `trunk` */
    hr_quat hips_rest;
    hr_pose root_rest;
    hr_pose *reference; /* [hips]; the local poses of the slots above the hips */
    struct {
        float *heading, *upright;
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
    self->extracts = request->root_motion == HR_ROOT_EXTRACT;
    if (self->extracts) {
        double height =
            hr_dot(planning->world[request->root].position, body->up) / body->leg_length;
        self->root = hr_include(trunk, request->root);
        self->root_rest = (hr_pose){{0, height, 0}, hr_rest_in_space(body, request->root).rotation};
        assert(self->root < self->hips);
    }
    return NULL;
}

/* The heading is the pelvis's twist about the vertical, which a lean in any direction leaves be. */
static void measure(const void *state, const hr_run *run, hr_block block) {
    const root_motion *self = state;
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
static void decide(void *state, const hr_run *run) {
    const root_motion *self = state;
    if (!self->extracts) {
        return;
    }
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
    if (self->extracts) {
        hr_quats heading =
            hr_turn_about(hr_vecs_splat(HR_AXIS_Y), hr_load(self->tracks.heading + block.first));
        hr_poses root = {hips.position,
                         hr_quats_mul(heading, hr_quats_splat(self->root_rest.rotation))};
        root.position.y = hr_splat((float)self->root_rest.position.y);
        put_slot(run, block, self->root, root);
    } else {
        hips.position.x = hips.position.z = hr_splat(0);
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
