/* Turns each of the target's feet, so that its sole is flat whenever the source's is. */
#include "cleanup/passes/outputs.h"

typedef struct {
    const hr_standing_output *standing;
    hr_bone_set feet; /* on the real hierarchy */
    int32_t foot[HR_SIDES];
    bool turns[HR_SIDES];
    hr_quat turn[HR_SIDES]; /* in the foot's own frame */
} soles;

static const char *plan(void *state, const hr_planning *planning) {
    soles *self = state;
    const hr_body *body = planning->request->target;
    self->feet = hr_empty_set(body, body->rig.tree.parent, planning->room);
    for (int side = 0; side < HR_SIDES; side++) {
        self->foot[side] = hr_include(&self->feet, hr_limb_bone(body, side, HR_FOOT));
    }
    self->feet.parent = NULL; /* the plan may outlive the body */
    return hr_needs_a_leg(state, planning);
}

static hr_quat rotation_at(const hr_pose_array *view, ptrdiff_t frame, const hr_bone_set *set,
                           int32_t slot) {
    hr_quat world = HR_IDENTITY;
    for (; slot > 0; slot = set->slots[slot].parent) {
        hr_quat local = hr_view_pose(view, frame, set->slots[slot].bone).rotation;
        world = hr_mul(hr_normalize(local), world);
    }
    return hr_mul(set->space_from_world, world);
}

/* The target's foot is rigid with the source's, so one frame carries the sole's normal across,
 * whichever mode the solver used. */
static hr_quat find_turn(const soles *self, const hr_run *run, int side, ptrdiff_t frame,
                         hr_vec sole_up) {
    const hr_cleanup_plan *rigs = run->plan;
    const hr_foot *from = &rigs->source_foot[side];
    hr_pose_array target;
    hr_pack_poses(&target, run->job->target, run->frames, rigs->bones);
    hr_quat source = rotation_at(&run->job->source, frame, &rigs->source, from->end[HR_HEEL].slot);
    hr_quat solved = rotation_at(&target, frame, &self->feet, self->foot[side]);
    hr_vec normal = hr_rotate(hr_mul3(hr_inverse(solved), source, hr_inverse(from->rest)), sole_up);
    return hr_swing(hr_rotate(hr_inverse(rigs->foot[side].rest), HR_AXIS_Y), normal, HR_AXIS_X);
}

static bool study(void *state, const hr_run *run) {
    soles *self = state;
    for (int side = 0; side < HR_SIDES; side++) {
        ptrdiff_t frame = self->standing->flat_frame[side];
        self->turns[side] = frame >= 0 && run->plan->leg[side].usable;
        if (self->turns[side]) {
            self->turn[side] = find_turn(self, run, side, frame, self->standing->sole_up[side]);
            hr_record(run, side == HR_LEFT ? "left_sole_tilt" : "right_sole_tilt",
                      hr_rotation_angle(self->turn[side]));
        }
    }
    return self->turns[HR_LEFT] || self->turns[HR_RIGHT];
}

static void edit(const void *state, const hr_run *run, hr_block block) {
    (void)run;
    const soles *self = state;
    for (int side = 0; side < HR_SIDES; side++) {
        if (self->turns[side]) {
            hr_turn_locally(block, self->feet.slots[self->foot[side]].bone,
                            hr_quats_splat(self->turn[side]));
        }
    }
}

const hr_pass HR_KERNEL(hr_soles_pass) = {HR_STATE(soles),
                                          HR_INPUT(soles, standing),
                                          .room_per_bone = sizeof(hr_slot),
                                          .plan = plan,
                                          .study = study,
                                          .edit = edit};
