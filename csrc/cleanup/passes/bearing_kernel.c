/* Bends each limb to the places that the pass `supports` gives its end and its middle joint. */
#include "cleanup/limb.h"
#include "cleanup/passes/outputs.h"

typedef struct {
    const hr_clearances_output *clearances;
    const hr_supports_output *supports;
    hr_bone_set limbs, legs; /* `legs` is the start of `limbs` */
    hr_limb limb[HR_LIMBS];
    float skinned;        /* 1 if the target's volumes are known, else 0 */
    bool bends[HR_SIDES]; /* whether an arm changes in this clip */
    struct {
        hr_vec_track upper[HR_SIDES], lower[HR_SIDES]; /* what is added to the arms' segments */
    } tracks;
} bearing;

static const char *plan(void *state, const hr_planning *planning) {
    bearing *self = state;
    self->limbs = hr_empty_set(planning->request->target, planning->plan->parent, planning->room);
    for (int limb = 0; limb < HR_LIMBS; limb++) {
        self->limb[limb] = hr_plan_bearing_limb(&self->limbs, planning->request, limb);
        self->legs = hr_is_leg(limb) ? self->limbs : self->legs;
    }
    self->skinned = hr_is_skinned(planning->request->target);
    return NULL;
}

/* `x` where that is well over 0, and 0 where it is not above, without a corner between. */
HR_INLINE hr_lanes eased(hr_lanes x, float width) {
    x = hr_max(x, hr_splat(0));
    return x * x / hr_sqrt(x * x + width * width);
}

/* Moves the end. The joint bends as if the limb spanned `steady`, and softly. What that leaves is
 * missed in height. */
HR_INLINE hr_limb_shape moved(hr_limb_shape shape, hr_vecs steady, hr_vecs move) {
    hr_vecs span = hr_span_of(shape), goal = hr_vecs_add(span, move);
    hr_reach reach = hr_reach_of(shape);
    hr_lanes bend = reach.bend;
    hr_lanes soft = HR_SOFT_BEND * hr_faded(hr_abs(bend), HR_SOFT_JOINT);
    reach.bend = hr_min(hr_sqrt(bend * bend + soft * soft), hr_splat(HR_LARGEST_BEND));
    hr_lanes squared = reach.base + reach.range * hr_sincos(reach.bend).cos +
                       hr_vecs_dot(move, hr_plus(move, steady, hr_splat(2)));
    hr_lanes more = hr_max(hr_bend_to_span(reach, squared), -hr_max(bend, hr_splat(0)));
    shape.lower = hr_quats_rotate(hr_turn_about(shape.axis, more), shape.lower);
    span = hr_span_of(shape);
    hr_lanes distance = hr_max(hr_vecs_length(goal), hr_splat(1e-6f)), upright = -goal.y / distance;
    goal.y +=
        (distance - hr_vecs_length(span)) * upright / hr_max(upright * upright, hr_splat(0.25f));
    hr_quats swing = hr_swing_onto(span, goal, HR_SMALLEST_SWING);
    return (hr_limb_shape){hr_quats_rotate(swing, shape.upper), hr_quats_rotate(swing, shape.lower),
                           shape.axis};
}

/* Raises the middle joint too, and points the lower segment at where it ended. */
HR_INLINE hr_limb_shape joint_raised(hr_limb_shape shape, hr_lanes lowest, hr_lanes weight) {
    hr_vecs upper = shape.upper;
    hr_lanes level = 1.0f - upper.y * upper.y / hr_vecs_dot(upper, upper);
    upper.y += weight * eased(lowest - upper.y, HR_FLESH_GIVE) / hr_max(level, hr_splat(0.5f));
    upper = hr_pointed(shape.upper, upper);
    return (hr_limb_shape){upper, hr_pointed(shape.lower, hr_vecs_sub(hr_span_of(shape), upper)),
                           shape.axis};
}

/* A hand slides rather than leave the floor. */
HR_INLINE hr_vecs height_first(hr_limb_shape arm, hr_vecs move) {
    hr_vecs span = hr_span_of(arm);
    hr_lanes length = hr_vecs_length(arm.upper) + hr_vecs_length(arm.lower), y = span.y + move.y;
    hr_lanes most = hr_sqrt(hr_max(length * length - y * y, span.x * span.x + span.z * span.z));
    hr_vecs goal = hr_at_most((hr_vecs){span.x + move.x, hr_splat(0), span.z + move.z}, most);
    return (hr_vecs){goal.x - span.x, move.y, goal.z - span.z};
}

HR_INLINE hr_vecs hand_move(const hr_supports_output *goals, int side, ptrdiff_t frame) {
    return (hr_vecs){hr_load(goals->arm[side].shift_x + frame),
                     hr_load(goals->limb[HR_SIDES + side].rise + frame),
                     hr_load(goals->arm[side].shift_z + frame)};
}

HR_INLINE bool arm_must_bend(const hr_supports_output *goals, int side, ptrdiff_t frame) {
    hr_vecs move = hand_move(goals, side, frame);
    return hr_any(hr_less(hr_splat(1e-14f), hr_vecs_dot(move, move)) |
                  hr_less(hr_load(goals->arm[side].upper.y + frame),
                          hr_load(goals->limb[HR_SIDES + side].lowest_joint + frame)));
}

/* An elbow's plane swings about as the arm passes through straight, so the arm's changes are
 * smoothed before they are made. */
static void bend_arm(const bearing *self, const hr_run *run, int side) {
    const hr_limb_goals *limb = &self->supports->limb[HR_SIDES + side];
    const hr_arm_measures *arm = &self->supports->arm[side];
    hr_vec_track upper = self->tracks.upper[side], lower = self->tracks.lower[side];
    for (ptrdiff_t i = 0; i < run->frames; i += HR_LANES) {
        hr_limb_shape was = {hr_load_vecs(arm->upper, i), hr_load_vecs(arm->lower, i),
                             hr_load_vecs(arm->axis, i)},
                      now = was;
        if (arm_must_bend(self->supports, side, i)) {
            hr_vecs move = hand_move(self->supports, side, i);
            hr_lanes lowest = hr_load(limb->lowest_joint + i);
            now = joint_raised(moved(was, hr_span_of(was), height_first(was, move)), lowest,
                               hr_splat(1));
            hr_lanes clearance = hr_load(self->clearances->of[HR_ENDS + HR_SIDES + side] + i);
            hr_lanes miss = hr_abs(hr_span_of(now).y - hr_span_of(was).y - move.y) * self->skinned;
            hr_note_peak(&run->outcome->missed[hr_limb_role(side, HR_HAND)],
                         (hr_block){.first = i, .count = run->frames - i},
                         miss * hr_faded(clearance, HR_BEARS));
        }
        hr_lanes most = hr_vecs_length(was.upper) * HR_LARGEST_ARM_CHANGE;
        hr_store_vecs(upper, i, hr_at_most(hr_vecs_sub(now.upper, was.upper), most));
        hr_store_vecs(lower, i, hr_at_most(hr_vecs_sub(now.lower, was.lower), most));
    }
    float *changes[] = {upper.x, upper.y, upper.z, lower.x, lower.y, lower.z};
    for (size_t track = 0; track < sizeof changes / sizeof *changes; track++) {
        hr_smooth_in_place(run, changes[track], HR_ELBOW_BLEND_S);
    }
}

static void decide(void *state, const hr_run *run) {
    bearing *self = state;
    for (int side = 0; side < HR_SIDES; side++) {
        bool usable = self->limb[HR_SIDES + side].usable;
        for (ptrdiff_t i = 0; usable && !self->bends[side] && i < run->frames; i += HR_LANES) {
            self->bends[side] = arm_must_bend(self->supports, side, i);
        }
        if (self->bends[side]) {
            bend_arm(self, run, side);
        }
    }
}

static void bend_leg(const bearing *self, const hr_run *run, int side, hr_block block) {
    const hr_supports_output *goals = self->supports;
    hr_vecs move = {hr_splat(0), hr_load(goals->limb[side].rise + block.first), hr_splat(0)};
    hr_lanes lowest = hr_load(goals->limb[side].lowest_joint + block.first);
    if (hr_any(hr_less(hr_splat(0), hr_abs(move.y)) |
               hr_less(hr_load(goals->knee[side] + block.first), lowest))) {
        const hr_poses *world = hr_place_set(run, &self->legs, block, false);
        hr_limb_shape leg = hr_shape_of(&self->limb[side], world, true);
        /* Only an upright leg can miss in height, without a slide. */
        hr_vecs steady = hr_span_of(leg);
        steady.y += (hr_load(goals->ankle[side] + block.first) - steady.y) *
                    hr_faded(-steady.y / (hr_vecs_length(steady) + 1e-6f), HR_UPRIGHT_LEG);
        leg = joint_raised(moved(leg, steady, move), lowest,
                           hr_load(goals->knee_freedom[side] + block.first));
        hr_aim_limb(&self->legs, &self->limb[side], world, block, leg.upper, leg.lower);
    }
}

static void edit(const void *state, const hr_run *run, hr_block block) {
    const bearing *self = state;
    for (int side = 0; side < HR_SIDES; side++) {
        if (self->limb[side].usable) {
            bend_leg(self, run, side, block);
        }
        if (self->bends[side]) {
            hr_change_limb(run, &self->limbs, &self->limb[HR_SIDES + side], block,
                           self->tracks.upper[side], self->tracks.lower[side]);
        }
    }
}

const hr_pass HR_KERNEL(hr_bearing_pass) = {HR_STATE(bearing),
                                            HR_INPUT(bearing, clearances),
                                            HR_INPUT(bearing, supports),
                                            HR_TRACKS(bearing, tracks),
                                            .room_per_bone = sizeof(hr_slot),
                                            .plan = plan,
                                            .decide = decide,
                                            .edit = edit};
