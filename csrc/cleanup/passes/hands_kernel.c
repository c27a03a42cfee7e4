/* Hand contacts. As the source's hands come together, the gap between the target's palms becomes
 * the source's, scaled. Hands that only come near are left alone.
 *
 * The turn that closes a gap with the least change of direction leans all four segments toward one
 * vector: the left arm's along it and the right arm's against it. That vector's length is about the
 * sine of the largest turn. Leaning alike, the segments of a straight arm stay in line. */
#include "cleanup/filters.h"
#include "cleanup/limb.h"
#include "skeleton/landmarks.h"

enum { LEAN_ROUNDS = 6 };
#define OVER_RELAXATION 1.4f

typedef struct {
    hr_bone_set arms;
    hr_limb arm[HR_SIDES];
    hr_point source_palm[HR_SIDES];
    hr_vec palm[HR_SIDES];
    float gap_scale;
    float held_closing; /* how far the gap between hands that are held for long may change */
    struct {
        hr_vec_track gap;        /* from the source's right palm to its left */
        float *nearness, *touch; /* 0 to 1; their product is how firmly the target takes that gap */
        float *most_closing;     /* how far the gap may change */
    } tracks;
} hands;

/* From the wrist to the palm, in leg lengths; 0 for a hand without knuckles. */
static double palm_length(const hr_body *body, int side) {
    for (int digit = HR_MIDDLE; digit >= HR_INDEX; digit--) {
        int role = hr_finger_role(side, digit, HR_PROXIMAL);
        if (hr_has_role(body, role)) {
            hr_vec wrist = hr_joint(body, hr_limb_role(side, HR_HAND));
            return HR_PALM_SHARE * hr_distance(hr_joint(body, role), wrist) / body->leg_length;
        }
    }
    return 0;
}

static double arm_length(const hr_body *body) {
    return hr_distance(hr_joint(body, hr_limb_role(HR_LEFT, HR_UPPER_ARM)),
                       hr_joint(body, hr_limb_role(HR_LEFT, HR_HAND))) /
           body->leg_length;
}

/* In the normalised rest, a hand points straight out to its side. */
static hr_point palm_point(hr_bone_set *set, const hr_body *body, int side, double length) {
    int32_t hand = hr_limb_bone(body, side, HR_HAND);
    hr_vec outward = {side == HR_LEFT ? length : -length, 0, 0};
    return hr_point_at(set, body, hand, hr_add(hr_rest_in_space(body, hand).position, outward));
}

static const char *plan(void *state, const hr_planning *planning) {
    hands *self = state;
    const hr_body *source = planning->request->source, *target = planning->request->target;
    self->arms = hr_empty_set(target, planning->plan->parent, planning->room);
    for (int side = 0; side < HR_SIDES; side++) {
        self->arm[side] = hr_plan_limb(&self->arms, target, side, HR_UPPER_ARM, HR_AXIS_Z);
        if (!self->arm[side].usable || hr_limb_bone(source, side, HR_HAND) < 0 ||
            hr_limb_bone(source, side, HR_UPPER_ARM) < 0) {
            return "a rig lacks a hand, or an arm's joints";
        }
    }
    self->gap_scale = (float)(arm_length(target) / fmax(arm_length(source), HR_SHORTEST_SEGMENT));
    double shoulders = hr_length(hr_across(hr_at_rest(source), HR_UPPER_ARM)) / source->leg_length;
    self->held_closing = (float)(HR_HELD_CLOSING * shoulders) * self->gap_scale;
    for (int side = 0; side < HR_SIDES; side++) {
        double from = palm_length(source, side), to = palm_length(target, side);
        if (fmin(from, to) < HR_SHORTEST_FOOT) {
            from = HR_DEFAULT_PALM;
            to = from * self->gap_scale;
        }
        self->source_palm[side] = palm_point(&planning->plan->source, source, side, from);
        self->palm[side] = palm_point(&self->arms, target, side, to).offset;
    }
    return NULL;
}

static void trace(const void *state, const hr_run *run, ptrdiff_t frame) {
    const hands *self = state;
    const hr_poses *world = run->slots;
    const hr_point *palm = self->source_palm;
    hr_poses left = world[palm[HR_LEFT].slot], right = world[palm[HR_RIGHT].slot];
    hr_vecs gap = hr_vecs_sub(hr_point_on(left, palm[HR_LEFT].offset),
                              hr_point_on(right, palm[HR_RIGHT].offset));
    hr_vecs wrists = hr_vecs_sub(left.position, right.position);
    hr_lanes nearest = hr_sqrt(hr_min(hr_vecs_dot(gap, gap), hr_vecs_dot(wrists, wrists)));
    hr_store_vecs(self->tracks.gap, frame, gap);
    hr_store(self->tracks.nearness + frame, hr_faded(nearest, HR_HANDS_NEAR));
    hr_store(self->tracks.touch + frame, hr_faded(nearest, HR_HANDS_TOUCH));
}

/* A clap closes at almost any cost. Hands that are held for long shape the whole pose, so they
 * close only as far as shoulders that are moderately wider would need. */
static void limit_closing(const hands *self, const hr_run *run) {
    const float *touch = self->tracks.touch;
    for (ptrdiff_t first = 0, stop = 0; first < run->frames; first = stop) {
        ptrdiff_t touching = 1, held = 1; /* the longest hold, and the present one */
        for (; stop < run->frames && (touch[stop] > 0) == (touch[first] > 0); stop++) {
            float nearness = self->tracks.nearness[stop];
            held = nearness < HR_PARTED ? 1 : held + (nearness > HR_REALLY_TOUCHING);
            touching = held > touching ? held : touching;
        }
        double brevity = fmax(HR_LONG_HOLD_S * run->job->fps / (double)touching, 1);
        float most = (float)fmin(self->held_closing * brevity * brevity, HR_FARTHEST);
        for (ptrdiff_t i = first; i < stop; i++) {
            self->tracks.most_closing[i] = most;
        }
    }
}

static bool study(void *state, const hr_run *run) {
    const hands *self = state;
    hr_envelop(run, self->tracks.touch, HR_TOUCH_BLEND_S);
    limit_closing(self, run);
    hr_extend(run, self->tracks.most_closing, 0);
    return true;
}

HR_INLINE hr_vecs leaned(hr_vecs segment, hr_vecs lean) {
    hr_lanes length = hr_vecs_length(segment);
    return hr_vecs_scale(hr_vecs_unit(hr_vecs_add(segment, hr_vecs_scale(lean, length))), length);
}

/* From the shoulder to the wrist. */
HR_INLINE hr_vecs leaned_span(const hr_limb_shape *arms, int side, hr_vecs lean) {
    lean = hr_vecs_scale(lean, hr_splat(side == HR_LEFT ? 1.0f : -1.0f));
    return hr_vecs_add(leaned(arms[side].upper, lean), leaned(arms[side].lower, lean));
}

/* Stopping after a few rounds also gives up on moves along the arms, which no lean can make. */
static hr_vecs find_lean(const hr_limb_shape *arms, hr_vecs closing) {
    hr_vecs lean = hr_vecs_splat(HR_ORIGIN), left = hr_span_of(arms[HR_LEFT]);
    hr_vecs wanted = hr_vecs_add(hr_vecs_sub(left, hr_span_of(arms[HR_RIGHT])), closing);
    hr_lanes length = hr_splat(0);
    for (int side = 0; side < HR_SIDES; side++) {
        length += hr_vecs_length(arms[side].upper) + hr_vecs_length(arms[side].lower);
    }
    for (int pass = 0; pass < LEAN_ROUNDS; pass++) {
        hr_vecs now =
            hr_vecs_sub(leaned_span(arms, HR_LEFT, lean), leaned_span(arms, HR_RIGHT, lean));
        lean = hr_vecs_add(lean, hr_vecs_scale(hr_vecs_sub(wanted, now), OVER_RELAXATION / length));
        lean = hr_at_most(lean, hr_splat(HR_LARGEST_LEAN));
    }
    return lean;
}

static void join_hands(const hands *self, const hr_run *run, hr_block block, hr_lanes meeting) {
    const hr_poses *world = hr_place_set(run, &self->arms, block, false);
    hr_vecs gap = hr_vecs_sub(hr_point_on(world[self->arm[HR_LEFT].end], self->palm[HR_LEFT]),
                              hr_point_on(world[self->arm[HR_RIGHT].end], self->palm[HR_RIGHT]));
    hr_vecs wanted =
        hr_vecs_scale(hr_load_vecs(self->tracks.gap, block.first), hr_splat(self->gap_scale));
    hr_vecs closing =
        hr_at_most(hr_vecs_sub(wanted, gap), hr_load(self->tracks.most_closing + block.first));
    hr_limb_shape arms[HR_SIDES] = {hr_shape_of(&self->arm[HR_LEFT], world, false),
                                    hr_shape_of(&self->arm[HR_RIGHT], world, false)};
    hr_vecs lean = hr_vecs_scale(find_lean(arms, closing), meeting);
    for (int side = 0; side < HR_SIDES; side++) {
        hr_vecs goal = leaned_span(arms, side, lean);
        hr_lanes more = hr_bend_to_span(hr_reach_of(arms[side]), hr_vecs_dot(goal, goal));
        more = hr_select(hr_less(hr_splat(0), meeting), more, hr_splat(0));
        hr_quats bend = hr_turn_about(arms[side].axis, more);
        hr_pose_limb(&self->arms, &self->arm[side], world, block, bend,
                     hr_bent_span(arms[side], bend), goal);
    }
}

static void edit(const void *state, const hr_run *run, hr_block block) {
    const hands *self = state;
    hr_lanes meeting =
        hr_load(self->tracks.nearness + block.first) * hr_load(self->tracks.touch + block.first);
    if (hr_any(hr_less(hr_splat(0), meeting))) {
        join_hands(self, run, block, meeting);
    }
}

const hr_pass HR_KERNEL(hr_hands_pass) = {
    HR_STATE(hands), HR_TRACKS(hands, tracks), .room_per_bone = sizeof(hr_slot),
    .plan = plan,    .trace = trace,           .study = study,
    .edit = edit};
