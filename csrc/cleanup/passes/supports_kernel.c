/* Supports: whatever rests on the source's floor rests on the target's, and nothing enters it.
 *
 * A body has nine parts that can bear it: the trunk with the head, and each limb's middle joint and
 * end. The lowest ones vote on the height of the hips. The hips then come down until the hands can
 * reach, and go up until all that cannot bend is clear. Each limb bends for what is left, and the
 * toes bend against the floor. */
#include "cleanup/limb.h"
#include "cleanup/passes/outputs.h"
#include "cleanup/undersides.h"

enum { LIMBS = 2 * HR_SIDES }; /* the legs, then the arms */
enum { JOINTS = 0, ENDS = LIMBS, TRUNK = 2 * LIMBS, PARTS, TIPS = PARTS, GROUPS = TIPS + HR_SIDES };

typedef struct {
    float *contact; /* 0 to 1: how firmly the end keeps its height when the hips move */
    float *rise;    /* of the end: first that which the source asks for, then that which it gets */
    float *depth;   /* of the end, under the floor */
    float *lowest_joint; /* how low the knee or the elbow may go, from the limb's root */
} limb_tracks;

typedef struct {
    hr_vec_track upper, lower, axis;
} arm_tracks;

typedef struct {
    const hr_floor_output *floor;
    hr_bone_set bones, limbs, legs; /* each is the start of the one before */
    hr_limb limb[LIMBS];
    hr_balls source, target; /* in GROUPS */
    int32_t tip[HR_SIDES];   /* the slot of a foot's last bone */
    int tip_role[HR_SIDES];
    hr_vec tip_up[HR_SIDES], tip_ahead[HR_SIDES]; /* in that bone's frame */
    float skinned;                                /* 1 if the target's volumes are known, else 0 */
    float level;                                  /* of the target's floor */
    struct {
        float *clearance[PARTS];        /* the source's */
        float *lift, *highest, *lowest; /* of the hips, and its bounds */
        float *tip_bend[HR_SIDES], *tip_curl[HR_SIDES];
        limb_tracks limb[LIMBS];
        arm_tracks arm[HR_SIDES];
        float *knee[HR_SIDES]; /* above its hip */
    } tracks;
} supports;

static bool is_leg(int limb) {
    return limb < HR_SIDES;
}

static int first_part(int limb) {
    return is_leg(limb) ? HR_UPPER_LEG : HR_UPPER_ARM;
}

static int32_t tip_bone(const hr_body *body, int side) {
    return hr_last_mapped(body, hr_limb_role(side, HR_FOOT), hr_limb_role(side, HR_TOE));
}

/* A ball on a limb belongs to the joint that it lies at. Returns -1 for none. */
static int group_of(const supports *self, const hr_body *body, hr_resting_ball ball, bool bends) {
    int part = ball.role < HR_BODY_ROLES ? hr_part_of(ball.role) : HR_HAND;
    if (part <= HR_CLAVICLE) {
        return TRUNK;
    }
    int side = hr_side_of(ball.role), limb = side + (part < HR_UPPER_LEG ? HR_SIDES : 0);
    if (!self->limb[limb].usable) {
        return -1;
    }
    int32_t bone = ball.bone;
    hr_vec joint = hr_rest_in_space(body, bone).position;
    if (bends && bone == tip_bone(body, side) && ball.centre.z - joint.z > HR_SHORTEST_TIP) {
        return TIPS + side;
    }
    int step = part - first_part(limb);
    if (step < 2) {
        hr_vec next = hr_rest_in_space(body, hr_limb_bone(body, side, part + 1)).position;
        double before = hr_distance(ball.centre, joint), after = hr_distance(ball.centre, next);
        if (fmin(before, after) > HR_AT_A_JOINT * (before + after)) {
            return -1;
        }
        step += after < before;
    }
    return step == 0 ? TRUNK : (step == 1 ? JOINTS : ENDS) + limb;
}

static void gather(const supports *self, hr_balls *balls, hr_bone_set *set, const hr_body *body,
                   bool bends) {
    for (int group = 0; group < GROUPS; group++) {
        for (int number = 0; number < hr_ball_count(body); number++) {
            hr_resting_ball ball = hr_ball_of(body, number, bends && self->skinned);
            if (ball.role >= 0 && group_of(self, body, ball, bends) == group) {
                hr_add_ball(balls, set, body, ball);
            }
        }
        balls->start[group + 1] = balls->count;
    }
}

static const char *plan(void *state, const hr_planning *planning) {
    supports *self = state;
    const hr_body *source = planning->request->source, *target = planning->request->target;
    self->bones = hr_empty_set(target, planning->plan->parent, planning->room);
    for (int limb = 0; limb < LIMBS; limb++) {
        int side = limb % HR_SIDES;
        if (hr_has_limb(source, side, first_part(limb))) {
            hr_vec bends_toward = {0, 0, is_leg(limb) ? -1 : 1};
            self->limb[limb] =
                hr_plan_limb(&self->bones, target, side, first_part(limb), bends_toward);
        }
        if (is_leg(limb) && self->limb[limb].usable) {
            hr_quat back = hr_inverse(hr_rest_in_space(target, tip_bone(target, side)).rotation);
            self->tip[side] = hr_include(&self->bones, tip_bone(target, side));
            self->tip_role[side] =
                hr_limb_role(side, planning->plan->foot[side].has_toe ? HR_TOE : HR_FOOT);
            self->tip_up[side] = hr_rotate(back, HR_AXIS_Y);
            self->tip_ahead[side] = hr_rotate(back, HR_AXIS_Z);
            self->legs = self->bones;
        }
    }
    if (!self->limb[HR_LEFT].usable && !self->limb[HR_RIGHT].usable) {
        return "no leg has a thigh, shin and foot on both rigs";
    }
    self->limbs = self->bones;
    self->skinned = hr_is_skinned(target);
    gather(self, &self->source, &planning->plan->source, source, false);
    gather(self, &self->target, &self->bones, target, true);
    return NULL;
}

static void trace(const void *state, const hr_run *run, ptrdiff_t frame) {
    const supports *self = state;
    for (int part = 0; part < PARTS; part++) {
        hr_store(self->tracks.clearance[part] + frame,
                 hr_underside(&self->source, part, run->slots));
    }
}

static bool study(void *state, const hr_run *run) {
    supports *self = state;
    self->level = hr_target_floor(self->floor, run->plan);
    return true;
}

/* What one part asks for. */
typedef struct {
    hr_lanes rests;       /* 0 to 1 */
    hr_lanes vote;        /* 0 to 1 */
    hr_lanes rise, depth; /* to the source's clearance, and out of the floor */
    hr_lanes floor;       /* as this part feels it */
} wish;

/* On a skin, a part that nearly rests on the source does rest, and none stays under the floor.
 * Guessed volumes just take the source's clearance. */
HR_INLINE wish wish_of(const supports *self, hr_lanes clearance, hr_lanes least, hr_lanes height) {
    hr_lanes solid = hr_faded(least, HR_SOLID_FLOOR), zero = hr_splat(0);
    hr_lanes rests = hr_faded(clearance, HR_RESTS) * solid;
    hr_lanes vote = hr_faded(clearance - hr_max(least, zero), HR_AS_LOW) *
                    hr_faded(clearance, HR_NEAR_FLOOR) * solid;
    hr_lanes floor =
        self->level + hr_min(clearance, zero) * (1.0f - solid * self->skinned) - (1.0f - solid);
    hr_lanes above = hr_max(clearance, zero) * (1.0f - rests * self->skinned);
    return (wish){rests, vote, floor + (1.0f - solid) + above - height, floor - height, floor};
}

typedef struct {
    hr_lanes pull, votes, highest, lowest;
} ballot;

HR_INLINE void cast_vote(ballot *hips, wish part, float weight) {
    hips->pull += part.vote * part.rise * weight;
    hips->votes += part.vote * weight;
}

HR_INLINE hr_quats tip_turn(const supports *self, int side, hr_lanes upward) {
    return hr_turn_about(hr_vecs_splat(hr_cross(self->tip_ahead[side], self->tip_up[side])),
                         upward);
}

/* Toes bend up. On an upturned foot, as in kneeling, they curl instead. Returns how low they
 * then reach. */
static hr_lanes measure_tip(const supports *self, const hr_run *run, int side, hr_lanes floor,
                            ptrdiff_t frame) {
    const hr_poses *world = run->slots;
    hr_poses tip = world[self->tip[side]];
    hr_lanes room = tip.position.y - floor;
    hr_lanes lowest = hr_underside(&self->target, TIPS + side, world);
    if (!hr_any(hr_less(lowest, floor))) {
        hr_store(self->tracks.tip_bend[side] + frame, hr_splat(0));
        hr_store(self->tracks.tip_curl[side] + frame, hr_splat(0));
        return lowest;
    }
    hr_vecs up = hr_up_in(tip.rotation);
    hr_lanes flat = hr_vecs_dot(up, hr_vecs_splat(self->tip_up[side]));
    hr_lanes steep = -hr_vecs_dot(up, hr_vecs_splat(self->tip_ahead[side]));
    hr_lanes size = hr_max(hr_sqrt(flat * flat + steep * steep), hr_splat(0.3f));
    hr_lanes pitch = hr_atan2(steep, flat), upward = hr_splat(0), downward = hr_splat(0);
    for (int i = self->target.start[TIPS + side]; i < self->target.start[TIPS + side + 1]; i++) {
        const hr_ball *ball = &self->target.ball[i];
        float ahead = (float)hr_dot(ball->centre.offset, self->tip_ahead[side]);
        float above = (float)hr_dot(ball->centre.offset, self->tip_up[side]);
        hr_lanes aside =
            hr_vecs_dot(up, hr_vecs_splat(ball->centre.offset)) - flat * above + steep * ahead;
        hr_lanes sine =
            hr_clamp((room + aside - ball->radius) / (size * hypotf(ahead, above)), -1, 1);
        hr_lanes allowed = hr_atan2(sine, hr_sqrt(1.0f - sine * sine));
        hr_lanes slope = pitch - atan2f(above, ahead);
        hr_lanes clear = hr_faded(sine, HR_TIP_CLEAR);
        upward = hr_max(upward, (slope - allowed) * (1.0f - clear));
        downward = hr_max(downward, (HR_PI_F - hr_abs(slope) - allowed) * (1.0f - clear));
    }
    hr_lanes sole_down = hr_faded(flat, HR_SOLE_DOWN);
    float most = run->plan->foot[side].has_toe ? HR_LARGEST_TOE_BEND : HR_LARGEST_TOE_CURL;
    upward = hr_clamp(upward, 0, most) * sole_down;
    downward = hr_clamp(downward, 0, HR_LARGEST_TOE_CURL) * (1.0f - sole_down);
    hr_store(self->tracks.tip_bend[side] + frame, upward);
    hr_store(self->tracks.tip_curl[side] + frame, downward);
    hr_poses *bent = (hr_poses *)run->slots + self->tip[side];
    bent->rotation = hr_quats_mul(tip.rotation, tip_turn(self, side, upward - downward));
    return hr_underside(&self->target, TIPS + side, world);
}

HR_INLINE void measure_limb(const supports *self, const hr_run *run, int limb, wish joint, wish end,
                            ballot *hips, ptrdiff_t frame) {
    const hr_poses *world = run->slots;
    const hr_limb *bones = &self->limb[limb];
    const limb_tracks *tracks = &self->tracks.limb[limb];
    hr_vecs middle = world[bones->lower].position;
    hr_vecs upper = hr_vecs_sub(middle, world[bones->upper].position);
    hr_vecs lower = hr_vecs_sub(world[bones->end].position, middle),
            span = hr_vecs_add(upper, lower);
    hr_lanes thigh = hr_vecs_length(upper), length = thigh + hr_vecs_length(lower);
    joint.depth -= HR_FLESH_GIVE;
    if (is_leg(limb)) { /* it has been planted already */
        end.rise = hr_splat(0);
        end.depth -= HR_SOLE_GIVE;
        if (self->skinned > 0) {
            hr_lanes floor = end.floor - HR_TIP_GIVE - hr_max(end.depth, hr_splat(0));
            end.depth = hr_max(end.depth, end.floor - HR_SOLE_GIVE -
                                              measure_tip(self, run, limb, floor, frame));
        }
        hr_store(self->tracks.knee[limb] + frame, upper.y);
    } else {
        hr_lanes longest = hr_max(length * length - span.x * span.x - span.z * span.z, hr_splat(0));
        hr_lanes stretch = (hr_sqrt(longest) + span.y) * HR_STRETCH_SHARE;
        hr_lanes free = (1.0f - end.rests * end.vote) * HR_LARGEST_OFFSET;
        const arm_tracks *arm = &self->tracks.arm[limb - HR_SIDES];
        hr_store_vecs(arm->upper, frame, upper);
        hr_store_vecs(arm->lower, frame, lower);
        hr_store_vecs(arm->axis, frame, hr_shape_of(bones, world, false).axis);
        hips->highest = hr_min(hips->highest, end.rise + stretch + free);
        end.rests *= hr_faded(hr_vecs_length(span) / length, HR_UNFOLDED);
    }
    cast_vote(hips, joint, HR_JOINT_VOTE);
    cast_vote(hips, end, is_leg(limb) ? 1 : HR_HAND_VOTE);
    hr_lanes give = HR_JOINT_GIVE * (upper.x * upper.x + upper.z * upper.z) / thigh;
    give *= is_leg(limb) ? 1.0f - end.rests : hr_splat(1); /* it would drag a planted foot */
    hips->lowest = hr_max(
        hips->lowest, hr_max(joint.depth - give,
                             end.depth - (is_leg(limb) ? HR_FOOT_GIVE : HR_HAND_GIVE) * length));
    hr_store(tracks->contact + frame, end.rests);
    hr_store(tracks->rise + frame, end.rests * end.rise);
    hr_store(tracks->depth + frame, end.depth);
    hr_store(tracks->lowest_joint + frame, upper.y + joint.depth);
}

static void measure(const void *state, const hr_run *run, hr_block block) {
    const supports *self = state;
    const hr_poses *world = hr_place_set(run, &self->bones, block, false);
    hr_lanes clearance[PARTS], least = hr_splat(HR_FARTHEST);
    for (int part = 0; part < PARTS; part++) {
        clearance[part] = hr_load(self->tracks.clearance[part] + block.first) - self->floor->height;
        least = hr_min(least, clearance[part]);
    }
    wish wishes[PARTS];
    for (int part = 0; part < PARTS; part++) {
        wishes[part] =
            wish_of(self, clearance[part], least, hr_underside(&self->target, part, world));
    }
    ballot hips = {hr_splat(0), hr_splat(HR_IDLE_VOTE), hr_splat(HR_FARTHEST),
                   wishes[TRUNK].depth - HR_FLESH_GIVE};
    cast_vote(&hips, wishes[TRUNK], HR_TRUNK_VOTE);
    for (int limb = 0; limb < LIMBS; limb++) {
        if (self->limb[limb].usable) {
            measure_limb(self, run, limb, wishes[JOINTS + limb], wishes[ENDS + limb], &hips,
                         block.first);
        }
    }
    hr_store(self->tracks.lift + block.first, hips.pull / hips.votes);
    hr_store(self->tracks.highest + block.first, hips.highest);
    hr_store(self->tracks.lowest + block.first, hips.lowest);
}

static void smooth_in_place(const hr_run *run, float *track, double radius_s) {
    hr_smooth(run, track, run->spare[0], radius_s);
    memcpy(track, run->spare[0], (size_t)run->frames * sizeof *track);
}

/* Moves a smooth track smoothly, until it is nowhere under (sign 1) or over (-1) a bound. */
static void keep_within(const hr_run *run, float *track, const float *bound, float sign,
                        double blend_s) {
    float *excess = run->spare[1];
    for (ptrdiff_t i = 0; i < run->frames; i += HR_LANES) {
        hr_store(excess + i, hr_max((hr_load(bound + i) - hr_load(track + i)) * sign, hr_splat(0)));
    }
    hr_widen(run, excess, run->spare[0], blend_s * HR_PEAK_SHARE);
    hr_smooth(run, run->spare[0], excess, blend_s);
    for (ptrdiff_t i = 0; i < run->frames; i += HR_LANES) {
        hr_store(track + i, hr_load(track + i) + hr_load(excess + i) * sign);
    }
}

/* Leaves in `rise` how far the end moves against the hips. */
static void place_end(const supports *self, const hr_run *run, const limb_tracks *limb,
                      double blend_s) {
    float *contact = run->spare[2], *rise = run->spare[3];
    hr_smooth(run, limb->contact, contact, HR_SUPPORT_BLEND_S);
    hr_smooth(run, limb->rise, rise, HR_SUPPORT_BLEND_S);
    for (ptrdiff_t i = 0; i < run->frames; i += HR_LANES) {
        hr_lanes lift = hr_load(self->tracks.lift + i);
        hr_store(limb->rise + i, hr_load(rise + i) - hr_load(contact + i) * lift);
        hr_store(limb->depth + i, hr_load(limb->depth + i) - lift);
    }
    keep_within(run, limb->rise, limb->depth, 1, blend_s);
}

/* `x` where that is well over 0, and 0 where it is not above, without a corner between. */
HR_INLINE hr_lanes eased(hr_lanes x, float width) {
    x = hr_max(x, hr_splat(0));
    return x * x / hr_sqrt(x * x + width * width);
}

/* Raises the end straight up. What a soft knee or elbow leaves of that is missed in height. */
HR_INLINE hr_limb_shape raised(hr_limb_shape shape, hr_lanes rise) {
    hr_vecs span = hr_span_of(shape), goal = {span.x, span.y + rise, span.z};
    hr_reach reach = hr_reach_of(shape);
    hr_lanes bend = reach.bend;
    reach.bend =
        hr_min(hr_sqrt(bend * bend + HR_SOFT_BEND * HR_SOFT_BEND), hr_splat(HR_LARGEST_BEND));
    hr_lanes squared = reach.base + reach.range * hr_sincos(reach.bend).cos +
                       hr_vecs_dot(goal, goal) - hr_vecs_dot(span, span);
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

/* An elbow's plane swings about as the arm passes through straight, so the arm's changes are
 * smoothed before they are made. They replace its shape in the tracks. */
static void bend_arm(const supports *self, const hr_run *run, int side) {
    const limb_tracks *limb = &self->tracks.limb[HR_SIDES + side];
    const arm_tracks *arm = &self->tracks.arm[side];
    bool bends = false;
    for (ptrdiff_t i = 0; i < run->frames; i += HR_LANES) {
        hr_limb_shape was = {hr_load_vecs(arm->upper, i), hr_load_vecs(arm->lower, i),
                             hr_load_vecs(arm->axis, i)},
                      now = was;
        hr_lanes rise = hr_load(limb->rise + i);
        hr_lanes lowest = hr_load(limb->lowest_joint + i) - hr_load(self->tracks.lift + i);
        if (hr_any(hr_less(hr_splat(0), hr_abs(rise)) | hr_less(was.upper.y, lowest))) {
            now = joint_raised(raised(was, rise), lowest, hr_splat(1));
            hr_lanes clearance =
                hr_load(self->tracks.clearance[ENDS + HR_SIDES + side] + i) - self->floor->height;
            hr_lanes miss = hr_abs(hr_span_of(now).y - hr_span_of(was).y - rise) * self->skinned;
            hr_note_peak(&run->outcome->missed[hr_limb_role(side, HR_HAND)],
                         (hr_block){.first = i, .count = run->frames - i},
                         miss * hr_faded(clearance, HR_BEARS));
            bends = true;
        }
        hr_lanes most = hr_vecs_length(was.upper) * HR_LARGEST_ARM_CHANGE;
        hr_store_vecs(arm->upper, i, hr_at_most(hr_vecs_sub(now.upper, was.upper), most));
        hr_store_vecs(arm->lower, i, hr_at_most(hr_vecs_sub(now.lower, was.lower), most));
    }
    float *changes[] = {arm->upper.x, arm->upper.y, arm->upper.z,
                        arm->lower.x, arm->lower.y, arm->lower.z};
    for (size_t track = 0; bends && track < sizeof changes / sizeof *changes; track++) {
        smooth_in_place(run, changes[track], HR_ELBOW_BLEND_S);
    }
}

static void decide(void *state, const hr_run *run) {
    const supports *self = state;
    smooth_in_place(run, self->tracks.lift, HR_LIFT_BLEND_S);
    keep_within(run, self->tracks.lift, self->tracks.highest, -1, HR_LIFT_BLEND_S);
    keep_within(run, self->tracks.lift, self->tracks.lowest, 1, HR_LIFT_BLEND_S);
    for (int limb = 0; limb < LIMBS; limb++) {
        if (!self->limb[limb].usable) {
            continue;
        }
        place_end(self, run, &self->tracks.limb[limb],
                  is_leg(limb) ? HR_LONGEST_WINDOW_S : HR_SUPPORT_BLEND_S);
        if (!is_leg(limb)) {
            bend_arm(self, run, limb - HR_SIDES);
        } else if (self->skinned > 0) {
            hr_envelop(run, self->tracks.tip_bend[limb], HR_TIP_BLEND_S);
            hr_envelop(run, self->tracks.tip_curl[limb], HR_TIP_BLEND_S);
        }
    }
}

/* A planted foot must stay where it is, so its knee is left to the hips. */
static void bend_leg(const supports *self, const hr_run *run, int side, hr_block block) {
    const limb_tracks *tracks = &self->tracks.limb[side];
    hr_lanes rise = hr_load(tracks->rise + block.first),
             free = 1.0f - hr_load(tracks->contact + block.first);
    hr_lanes lowest =
        hr_load(tracks->lowest_joint + block.first) - hr_load(self->tracks.lift + block.first);
    if (hr_any(hr_less(hr_splat(0), hr_abs(rise)) |
               hr_less(hr_load(self->tracks.knee[side] + block.first), lowest))) {
        const hr_poses *world = hr_place_set(run, &self->legs, block, false);
        hr_limb_shape leg =
            joint_raised(raised(hr_shape_of(&self->limb[side], world, true), rise), lowest, free);
        hr_aim_limb(&self->legs, &self->limb[side], world, block, leg.upper, leg.lower,
                    &run->outcome->turned[HR_BY_SUPPORTS][hr_limb_role(side, HR_UPPER_LEG)]);
    }
}

static void bend_tip(const supports *self, const hr_run *run, int side, hr_block block) {
    hr_lanes bend = hr_load(self->tracks.tip_bend[side] + block.first) -
                    hr_load(self->tracks.tip_curl[side] + block.first);
    if (hr_any(hr_less(hr_splat(0), hr_abs(bend)))) {

        hr_turn_locally(block, self->bones.slots[self->tip[side]].bone, tip_turn(self, side, bend));
        hr_note_peak(&run->outcome->turned[HR_BY_SUPPORTS][self->tip_role[side]], block,
                     hr_abs(bend));
    }
}

static void edit(const void *state, const hr_run *run, hr_block block) {
    const supports *self = state;
    hr_lanes lift = hr_load(self->tracks.lift + block.first);
    if (hr_any(hr_less(hr_splat(0), hr_abs(lift)))) {
        hr_lift_hips(run, block, lift);
    }
    for (int side = 0; side < HR_SIDES; side++) {
        if (self->limb[side].usable) {
            bend_leg(self, run, side, block);
        }
        if (self->limb[side].usable && self->skinned > 0) {
            bend_tip(self, run, side, block);
        }
        if (self->limb[HR_SIDES + side].usable) {
            const arm_tracks *arm = &self->tracks.arm[side];
            hr_change_limb(run, &self->limbs, &self->limb[HR_SIDES + side], block, arm->upper,
                           arm->lower,
                           &run->outcome->turned[HR_BY_SUPPORTS][hr_limb_role(side, HR_UPPER_ARM)]);
        }
    }
}

const hr_pass HR_KERNEL(hr_supports_pass) = {HR_STATE(supports),
                                             HR_INPUT(supports, floor),
                                             HR_TRACKS(supports, tracks),
                                             .room_per_bone = sizeof(hr_slot),
                                             .plan = plan,
                                             .trace = trace,
                                             .study = study,
                                             .measure = measure,
                                             .decide = decide,
                                             .edit = edit};
