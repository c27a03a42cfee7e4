/* Supports: whatever rests on the source's floor rests on the target's, and nothing enters it.
 *
 * The lowest of the parts that can bear the body vote on the height of the hips. The hips then come
 * down until the hands can reach, and go up until all that cannot bend is clear. The toes and the
 * head bend against the floor, and what is left for each limb goes to the pass `bearing`. */
#include "cleanup/passes/grips.h"
#include "cleanup/passes/nods.h"
#include "cleanup/passes/tips.h"

typedef struct {
    hr_supports_output out;
    struct {
        float *lowest;            /* that the lift may be */
        float *highest[HR_SIDES]; /* the same, if an arm stayed as it is */
        float *footing;           /* the feet's share of the votes */
        float *depth[HR_LIMBS];   /* of the end, under the floor */
        float *tip_bend[HR_SIDES], *tip_curl[HR_SIDES];
        hr_nods nods;
    } own;
} all_tracks;

typedef struct {
    all_tracks tracks;
    const hr_floor_output *floor;
    const hr_clearances_output *clearances;
    hr_bone_set bones;
    hr_limb limb[HR_LIMBS];
    hr_tip tip[HR_SIDES];
    hr_balls balls;
    hr_point skull; /* its middle */
    float skinned;  /* 1 if the target's volumes are known, else 0 */
} supports;

static const char *plan(void *state, const hr_planning *planning) {
    supports *self = state;
    const hr_body *target = planning->request->target;
    self->bones = hr_empty_set(target, planning->plan->parent, planning->room);
    for (int limb = 0; limb < HR_LIMBS; limb++) {
        self->limb[limb] = hr_plan_bearing_limb(&self->bones, planning->request, limb);
        if (hr_is_leg(limb) && self->limb[limb].usable) {
            self->tip[limb] = hr_plan_tip(&self->bones, planning, limb);
        }
    }
    if (!self->limb[HR_LEFT].usable && !self->limb[HR_RIGHT].usable) {
        return "no leg has a thigh, shin and foot on both rigs";
    }
    self->skinned = hr_is_skinned(target);
    hr_gather_bearers(&self->balls, &self->bones, target, true);
    self->skull = hr_middle_of_skull(&self->balls);
    return NULL;
}

/* The source in one frame. */
typedef struct {
    hr_lanes least; /* of its clearances */
    hr_lanes solid; /* 0 to 1: whether its floor bears anything */
    float level;    /* of the target's floor */
} scene;

/* What one part asks for. */
typedef struct {
    hr_lanes rests;       /* 0 to 1 */
    hr_lanes vote;        /* 0 to 1 */
    hr_lanes rise, depth; /* to the source's clearance, and out of the floor */
    hr_lanes floor;       /* as this part feels it */
} wish;

/* On a skin, a part that nearly rests on the source does rest, and none stays under the floor.
 * Guessed volumes just take the source's clearance. */
HR_INLINE wish wish_of(const supports *self, scene source, hr_lanes clearance, hr_lanes height) {
    hr_lanes solid = source.solid, zero = hr_splat(0);
    hr_lanes rests = hr_faded(clearance, HR_RESTS) * solid;
    hr_lanes vote = hr_faded(clearance - hr_max(source.least, zero), HR_AS_LOW) *
                    hr_faded(clearance, HR_NEAR_FLOOR) * solid;
    hr_lanes floor =
        source.level + hr_min(clearance, zero) * (1.0f - solid * self->skinned) - (1.0f - solid);
    hr_lanes above = hr_max(clearance, zero) * (1.0f - rests * self->skinned);
    return (wish){rests, vote, floor + (1.0f - solid) + above - height, floor - height, floor};
}

typedef struct {
    hr_lanes pull, votes, footing;
    hr_lanes lowest, lowest_easy; /* lifts: that the limbs can take, and that arms and head like */
} ballot;

HR_INLINE void cast_vote(ballot *hips, wish part, float weight) {
    hips->pull += part.vote * part.rise * weight;
    hips->votes += part.vote * weight;
}

typedef struct {
    hr_vecs upper, lower, span;
    hr_lanes length;
    hr_lanes give; /* how far the middle joint may rise */
    hr_lanes lies; /* 0 to 1: how firmly the trunk rests */
    wish joint, end;
} placed_limb;

/* How far under its root a limb ends when it spans `distance`, and its end stays over one spot. */
HR_INLINE hr_lanes drop_at(hr_vecs span, hr_lanes distance) {
    return hr_sqrt(hr_max(distance * distance - span.x * span.x - span.z * span.z, hr_splat(0)));
}

/* By how much a bound on the hips gives way, when its part bears only this firmly. */
HR_INLINE hr_lanes slack_of(hr_lanes firmness) {
    return HR_HALF_SLACK * (1.0f - firmness) / (firmness + 1e-6f);
}

/* The foot has been planted already, so it asks only to stay, and to be out of the floor. */
HR_INLINE void measure_leg(const supports *self, int side, hr_poses *world, placed_limb *leg,
                           ballot *hips, ptrdiff_t frame) {
    wish *foot = &leg->end;
    foot->rise = hr_splat(0);
    foot->depth -= HR_SOLE_GIVE;
    if (self->skinned > 0) {
        hr_lanes floor = foot->floor - HR_TIP_GIVE - hr_max(foot->depth, hr_splat(0));
        hr_tip_bend bend = hr_bend_tip(&self->tip[side], &self->balls, world, floor);
        hr_store(self->tracks.own.tip_bend[side] + frame, bend.upward);
        hr_store(self->tracks.own.tip_curl[side] + frame, bend.downward);
        hr_lanes tip = hr_underside(&self->balls, HR_TIPS + side, world);
        foot->depth = hr_max(foot->depth, foot->floor - HR_SOLE_GIVE - tip);
    }
    /* A knee that rises drags a planted foot, but a leg that lies nearly straight hardly does. */
    hr_lanes distance = hr_vecs_length(leg->span);
    hr_lanes freedom =
        hr_max(1.0f - foot->rests, leg->lies * hr_faded(distance / leg->length, HR_STRETCHED));
    leg->give *= freedom;
    hr_store(self->tracks.out.knee_freedom[side] + frame, freedom);
    hr_store(self->tracks.out.knee[side] + frame, leg->upper.y);
    hr_store(self->tracks.out.ankle[side] + frame, leg->span.y);

    hr_lanes folded = hr_min(distance, leg->length * HR_FOLDED_LEG);
    hr_lanes room = hr_max(-leg->span.y - drop_at(leg->span, folded), hr_splat(0));
    hips->lowest = hr_max(hips->lowest, -room - slack_of(foot->rests));
    hips->lowest = hr_max(hips->lowest, foot->depth - HR_FOOT_GIVE * leg->length);
    hips->votes += foot->vote;
    hips->footing += foot->vote;
}

HR_INLINE void measure_arm(const supports *self, int side, const hr_poses *world, placed_limb *arm,
                           ballot *hips, ptrdiff_t frame) {
    const hr_limb *bones = &self->limb[HR_SIDES + side];
    const hr_arm_measures *out = &self->tracks.out.arm[side];
    hr_store_vecs(out->upper, frame, arm->upper);
    hr_store_vecs(out->lower, frame, arm->lower);
    hr_store_vecs(out->axis, frame, hr_shape_of(bones, world, false).axis);
    hr_store(out->shift_x + frame, world[bones->end].position.x);
    hr_store(out->shift_z + frame, world[bones->end].position.z);

    wish *hand = &arm->end;
    hr_store(self->tracks.own.highest[side] + frame,
             hand->rise + slack_of(hand->rests * hand->vote));
    hips->lowest = hr_max(hips->lowest, hand->depth - HR_HAND_GIVE * arm->length);
    hips->lowest_easy = hr_max(hips->lowest_easy, hand->depth - HR_EASY_HAND_GIVE * arm->length);
    hand->rests *= hr_faded(hr_vecs_length(arm->span) / arm->length, HR_UNFOLDED);
    cast_vote(hips, *hand, HR_HAND_VOTE);
}

HR_INLINE void measure_limb(const supports *self, int number, hr_poses *world, const wish *wishes,
                            ballot *hips, ptrdiff_t frame) {
    const hr_limb *bones = &self->limb[number];
    hr_vecs middle = world[bones->lower].position;
    hr_vecs upper = hr_vecs_sub(middle, world[bones->upper].position);
    hr_vecs lower = hr_vecs_sub(world[bones->end].position, middle);
    hr_vecs span = hr_vecs_add(upper, lower);
    hr_lanes thigh = hr_vecs_length(upper);
    placed_limb limb = {upper,
                        lower,
                        span,
                        thigh + hr_vecs_length(lower),
                        HR_JOINT_GIVE * (upper.x * upper.x + upper.z * upper.z) / thigh,
                        wishes[HR_TORSO].rests,
                        wishes[HR_JOINTS + number],
                        wishes[HR_ENDS + number]};
    if (hr_is_leg(number)) {
        measure_leg(self, number, world, &limb, hips, frame);
    } else {
        measure_arm(self, number - HR_SIDES, world, &limb, hips, frame);
    }
    hr_lanes depth = limb.joint.depth - HR_FLESH_GIVE;
    cast_vote(hips, limb.joint, HR_JOINT_VOTE);
    hips->lowest = hr_max(hips->lowest, depth - limb.give);
    const hr_limb_goals *out = &self->tracks.out.limb[number];
    hr_store(out->contact + frame, limb.end.rests);
    hr_store(out->rise + frame, limb.end.rests * limb.end.rise);
    hr_store(out->lowest_joint + frame, upper.y + depth);
    hr_store(self->tracks.own.depth[number] + frame, limb.end.depth);
}

/* Long arms reach far under a floor that still bears the rest, so they have no say in `solid`. */
HR_INLINE scene scene_of(const supports *self, const hr_run *run, ptrdiff_t frame) {
    float *const *clearance = self->clearances->of;
    hr_lanes body = hr_load(clearance[HR_TORSO] + frame), arms = body;
    for (int limb = 0; limb < HR_LIMBS; limb++) {
        hr_lanes *least = hr_is_leg(limb) ? &body : &arms;
        *least = hr_min(*least, hr_min(hr_load(clearance[HR_JOINTS + limb] + frame),
                                       hr_load(clearance[HR_ENDS + limb] + frame)));
    }
    return (scene){hr_min(body, arms), hr_faded(body, HR_SOLID_FLOOR),
                   hr_target_floor(self->floor, run->plan)};
}

/* The head rests with the trunk, but gives way to the arms. */
HR_INLINE void measure_head(const supports *self, hr_poses *world, scene source, wish *trunk,
                            ballot *hips, ptrdiff_t frame) {
    const hr_nods *nods = &self->tracks.own.nods;
    hr_lanes underside = hr_underside(&self->balls, HR_SKULL, world);
    wish head = wish_of(self, source, hr_load(self->clearances->of[HR_TORSO] + frame), underside);
    hr_lanes depth = head.depth - HR_FLESH_GIVE;
    hr_lanes give = hr_try_nod(nods, &self->balls, self->skull, world, underside, frame);
    hr_store(nods->depth + frame, depth);
    trunk->rise = hr_max(trunk->rise, head.rise);
    hips->lowest_easy = depth;
    hips->lowest = hr_max(hips->lowest, depth - give);
}

static void measure(const void *state, const hr_run *run, hr_block block) {
    const supports *self = state;
    hr_poses *world = hr_place_set(run, &self->bones, block, false);
    scene source = scene_of(self, run, block.first);
    wish wishes[HR_BEARERS];
    for (int part = 0; part < HR_BEARERS; part++) {
        wishes[part] = wish_of(self, source, hr_load(self->clearances->of[part] + block.first),
                               hr_underside(&self->balls, part, world));
    }
    for (int hand = HR_ENDS + HR_SIDES; hand < HR_ENDS + HR_LIMBS; hand++) {
        const float *height = self->clearances->of[hand] + block.first;
        hr_lanes climb = (hr_load(height + 1) - hr_load(height - 1)) * (float)(run->job->fps / 2);
        hr_lanes settled = hr_faded(hr_abs(climb), HR_SETTLED);
        wishes[hand].rests *= settled;
        wishes[hand].vote *= settled;
    }
    ballot hips = {.votes = hr_splat(HR_IDLE_VOTE),
                   .lowest_easy = hr_splat(-HR_FARTHEST),
                   .lowest = wishes[HR_TORSO].depth - HR_FLESH_GIVE};
    if (self->skull.slot) {
        measure_head(self, world, source, &wishes[HR_TORSO], &hips, block.first);
    }
    cast_vote(&hips, wishes[HR_TORSO], HR_TRUNK_VOTE);
    for (int limb = 0; limb < HR_LIMBS; limb++) {
        if (self->limb[limb].usable) {
            measure_limb(self, limb, world, wishes, &hips, block.first);
        }
    }
    hr_store(self->tracks.out.lift + block.first, hr_max(hips.pull / hips.votes, hips.lowest_easy));
    hr_store(self->tracks.own.footing + block.first, hips.footing / hips.votes);
    hr_store(self->tracks.own.lowest + block.first, hips.lowest);
}

/* A straight knee bends far to raise its foot a little, so the feet vote for the rise that both
 * need to be out of the floor. */
static void share_rise_of_feet(const supports *self, const hr_run *run) {
    float *need[] = {run->spare[2], run->spare[3]};
    for (int side = 0; side < HR_SIDES; side++) {
        hr_clear(run, need[side]);
        hr_keep_within(run, need[side],
                       self->tracks.own.depth[self->limb[side].usable ? side : 1 - side], 1,
                       HR_SOLE_BLEND_S);
    }
    for (ptrdiff_t i = 0; i < run->frames; i += HR_LANES) {
        hr_lanes both = hr_min(hr_load(need[HR_LEFT] + i), hr_load(need[HR_RIGHT] + i));
        float *lift = self->tracks.out.lift + i;
        hr_store(lift, hr_load(lift) + both * hr_load(self->tracks.own.footing + i));
    }
}

/* The largest lift at which both hands reach their places. */
static void find_highest(const supports *self, const hr_run *run, float *highest) {
    for (ptrdiff_t i = 0; i < run->frames; i += HR_LANES) {
        hr_store(highest + i, hr_splat(HR_FARTHEST));
    }
    for (int side = 0; side < HR_SIDES; side++) {
        const hr_arm_measures *arm = &self->tracks.out.arm[side];
        if (!self->limb[HR_SIDES + side].usable) {
            continue;
        }
        hr_grip_floor(run, self->clearances, &self->tracks.out, side);
        for (ptrdiff_t i = 0; i < run->frames; i += HR_LANES) {
            hr_vecs upper = hr_load_vecs(arm->upper, i), lower = hr_load_vecs(arm->lower, i);
            hr_vecs shift = {hr_load(arm->shift_x + i), hr_splat(0), hr_load(arm->shift_z + i)};
            hr_vecs span = hr_vecs_add(upper, lower);
            hr_lanes length = hr_vecs_length(upper) + hr_vecs_length(lower);
            length += (hr_vecs_length(span) - length) * (1.0f - HR_STRETCH_SHARE);
            hr_lanes bound = hr_load(self->tracks.own.highest[side] + i) + span.y +
                             drop_at(hr_vecs_add(span, shift), length);
            hr_store(highest + i, hr_min(hr_load(highest + i), bound));
        }
    }
}

static void place_end(const supports *self, const hr_run *run, int number) {
    const hr_limb_goals *limb = &self->tracks.out.limb[number];
    float *contact = run->spare[2], *rise = run->spare[3], *depth = self->tracks.own.depth[number];
    hr_smooth(run, limb->contact, contact, HR_SUPPORT_BLEND_S);
    hr_smooth(run, limb->rise, rise, HR_SUPPORT_BLEND_S);
    for (ptrdiff_t i = 0; i < run->frames; i += HR_LANES) {
        hr_lanes lift = hr_load(self->tracks.out.lift + i);
        hr_store(limb->rise + i, hr_load(rise + i) - hr_load(contact + i) * lift);
        hr_store(limb->lowest_joint + i, hr_load(limb->lowest_joint + i) - lift);
        hr_store(depth + i, hr_load(depth + i) - lift);
    }
    hr_keep_within(run, limb->rise, depth, 1,
                   hr_is_leg(number) ? HR_SOLE_BLEND_S : HR_SUPPORT_BLEND_S);
}

static void decide(void *state, const hr_run *run) {
    const supports *self = state;
    float *lift = self->tracks.out.lift, *lowest = self->tracks.own.lowest,
          *highest = run->spare[5];
    for (int side = 0; side < HR_SIDES; side++) {
        if (self->limb[side].usable) { /* a glitch must not lift a foot */
            hr_smooth_in_place(run, self->tracks.own.depth[side], HR_JITTER_S);
            hr_smooth_in_place(run, self->tracks.out.ankle[side], HR_JITTER_S);
        }
    }
    share_rise_of_feet(self, run);
    find_highest(self, run, highest);
    /* The bounds come first too, because a large excess would be held for too long. */
    for (ptrdiff_t i = 0; i < run->frames; i += HR_LANES) {
        hr_store(lift + i,
                 hr_max(hr_min(hr_load(lift + i), hr_load(highest + i)), hr_load(lowest + i)));
        hr_store(highest + i, hr_max(hr_load(highest + i), hr_load(lowest + i)));
    }
    hr_smooth_in_place(run, lift, HR_LIFT_BLEND_S);
    if (self->skull.slot) { /* so that only the hands can make it nod */
        hr_keep_within(run, lift, self->tracks.own.nods.depth, 1, HR_LIFT_BLEND_S);
    }
    hr_keep_within(run, lift, highest, -1, HR_LIFT_BLEND_S);
    hr_keep_within(run, lift, lowest, 1, HR_LIFT_BLEND_S);
    if (self->skull.slot) {
        hr_decide_nods(&self->tracks.own.nods, run, lift);
    }
    for (int limb = 0; limb < HR_LIMBS; limb++) {
        if (!self->limb[limb].usable) {
            continue;
        }
        place_end(self, run, limb);
        if (hr_is_leg(limb) && self->skinned > 0) {
            hr_envelop(run, self->tracks.own.tip_bend[limb], HR_TIP_BLEND_S);
            hr_envelop(run, self->tracks.own.tip_curl[limb], HR_TIP_BLEND_S);
        }
    }
}

static void bend_tip(const supports *self, int side, hr_block block) {
    const hr_tip *tip = &self->tip[side];
    hr_lanes bend = hr_load(self->tracks.own.tip_bend[side] + block.first) -
                    hr_load(self->tracks.own.tip_curl[side] + block.first);
    if (hr_any(hr_less(hr_splat(0), hr_abs(bend)))) {
        hr_turn_locally(block, self->bones.slots[tip->slot].bone, hr_tip_turn(tip, bend));
    }
}

static void edit(const void *state, const hr_run *run, hr_block block) {
    const supports *self = state;
    hr_lanes lift = hr_load(self->tracks.out.lift + block.first);
    if (hr_any(hr_less(hr_splat(0), hr_abs(lift)))) {
        hr_lift_hips(run, block, lift);
    }
    if (self->skull.slot) {
        hr_nod(&self->tracks.own.nods, block, self->bones.slots[self->skull.slot].bone);
    }
    for (int side = 0; side < HR_SIDES; side++) {
        if (self->limb[side].usable && self->skinned > 0) {
            bend_tip(self, side, block);
        }
    }
}

const hr_pass HR_KERNEL(hr_supports_pass) = {HR_STATE(supports),
                                             HR_INPUT(supports, floor),
                                             HR_INPUT(supports, clearances),
                                             HR_TRACKS(supports, tracks),
                                             .room_per_bone = sizeof(hr_slot),
                                             .plan = plan,
                                             .measure = measure,
                                             .decide = decide,
                                             .edit = edit};
