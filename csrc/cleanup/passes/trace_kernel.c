/* Follows the source's feet, hips and underside, into tracks. */
#include "cleanup/passes/outputs.h"

enum { MOST_PROPS = 3 * HR_SIDES };

typedef struct {
    hr_trace_output out;
    int32_t thigh[HR_SIDES];
    int props; /* joints that bear the body when the feet do not */
    int32_t prop[MOST_PROPS];
    float prop_radius[MOST_PROPS];
} tracer;

static void add_prop(tracer *self, hr_bone_set *set, int32_t bone, float radius) {
    if (bone >= 0) {
        assert(self->props < MOST_PROPS);
        self->prop[self->props] = hr_include(set, bone);
        self->prop_radius[self->props++] = radius;
    }
}

static const char *plan(void *state, const hr_planning *planning) {
    tracer *self = state;
    const hr_body *body = planning->request->source;
    hr_bone_set *set = &planning->plan->source;
    for (int side = 0; side < HR_SIDES; side++) {
        self->thigh[side] = hr_include(set, hr_limb_bone(body, side, HR_UPPER_LEG));
        add_prop(self, set, hr_limb_bone(body, side, HR_LOWER_LEG), HR_LIMB_RADIUS);
        add_prop(self, set, hr_limb_bone(body, side, HR_HAND), HR_LIMB_RADIUS);
        add_prop(self, set, hr_limb_bone(body, side, HR_UPPER_ARM), HR_TRUNK_RADIUS);
    }
    return NULL;
}

static void trace_foot(const tracer *self, int side, const hr_foot *foot, const hr_poses *world,
                       ptrdiff_t frame) {
    for (int end = 0; end < HR_FOOT_ENDS; end++) {
        hr_vecs point = hr_point_on(world[foot->end[end].slot], foot->end[end].offset);
        hr_store_vecs(self->out.foot[side].end[end], frame, point);
    }
    hr_quats undo = hr_quats_mul(hr_quats_splat(foot->rest),
                                 hr_quats_inverse(world[foot->end[HR_HEEL].slot].rotation));
    hr_vecs up = hr_quats_rotate(undo, hr_vecs_splat(HR_AXIS_Y));
    hr_store(self->out.foot[side].tilt_x + frame,
             hr_select(hr_less(up.y, hr_splat(0)), hr_splat(2), up.x));
    hr_store(self->out.foot[side].tilt_z + frame, up.z);
}

static void trace(const void *state, const hr_run *run, ptrdiff_t frame) {
    const tracer *self = state;
    const hr_poses *world = run->slots;
    for (int side = 0; side < HR_SIDES; side++) {
        trace_foot(self, side, &run->plan->source_foot[side], world, frame);
    }
    hr_vecs left = world[self->thigh[HR_LEFT]].position;
    hr_vecs right = world[self->thigh[HR_RIGHT]].position;
    hr_vecs hips = hr_vecs_scale(hr_vecs_add(left, right), hr_splat(0.5f));
    hr_lanes lowest = hips.y - HR_TRUNK_RADIUS;
    for (int32_t prop = 0; prop < self->props; prop++) {
        lowest = hr_min(lowest, world[self->prop[prop]].position.y - self->prop_radius[prop]);
    }
    hr_store_vecs(self->out.hips, frame, hips);
    hr_store(self->out.lowest + frame, lowest);
}

/* Continues the motion past both ends, so that the first and last speeds are true. */
static void extrapolate(const hr_run *run, float *track) {
    ptrdiff_t radius = hr_speed_window(run), last = run->frames - 1;
    hr_extend(run, track, radius + 1);
    for (ptrdiff_t i = 1; i <= radius; i++) {
        track[-i] = 2 * track[0] - track[i];
        track[last + i] = 2 * track[last] - track[last - i];
    }
}

static bool study(void *state, const hr_run *run) {
    const tracer *self = state;
    for (int point = 0; point < HR_FOOT_POINTS; point++) {
        hr_vec_track end = self->out.foot[point / HR_FOOT_ENDS].end[point % HR_FOOT_ENDS];
        extrapolate(run, end.x);
        extrapolate(run, end.y);
        extrapolate(run, end.z);
    }
    hr_extend(run, self->out.hips.x, 1);
    hr_extend(run, self->out.hips.z, 1);
    return false;
}

const hr_pass HR_KERNEL(hr_trace_pass) = {HR_STATE(tracer), HR_TRACKS(tracer, out), .plan = plan,
                                          .trace = trace, .study = study};
