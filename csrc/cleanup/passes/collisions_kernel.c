/* Collisions: hands and forearms stay out of the trunk, the head and the thighs, and a hand that
 * stays on the source's body stays on the target's.
 *
 * Each frame is solved alone, by a few rounds of pushes that turn the arm's two segments as little
 * as can be. A hand that is deep inside leaves on the side where the source has it. The changes of
 * the segments are then smoothed, and applied. */
#include "cleanup/limb.h"
#include "cleanup/passes/outputs.h"
#include "cleanup/undersides.h"
#include "skeleton/landmarks.h"

enum { ROUNDS = 5 };
enum { FOREARM_BALLS = 2 }; /* at the elbow and halfway; the hand has the wrist */

/* One rig's volumes. */
typedef struct {
    hr_balls hands; /* a group for each side */
    hr_capsules body;
} figure;

typedef struct {
    hr_vec_track outward;      /* from the source's body to its hand; up to 1 long */
    float *gap;                /* between the two; negative inside */
    float *touch;              /* 0 to 1 */
    hr_vec_track upper, lower; /* what is added to the target's segments */
} arm_tracks;

typedef struct {
    const hr_floor_output *floor;
    hr_bone_set bones, arms; /* `arms` is the start of `bones` */
    hr_limb arm[HR_SIDES];
    figure source, target;
    float forearm_radius[HR_SIDES];
    bool skinned;
    float stoutness; /* by which the source is thicker than its volumes */
    float gap_slack; /* a gap this small on the source is none on the target */
    float level;     /* of the target's floor */
    struct {
        arm_tracks arm[HR_SIDES];

    } tracks;
} collisions;

static void gather(figure *to, hr_bone_set *set, const hr_body *body, bool every_finger) {
    for (int side = 0; side < HR_SIDES; side++) {
        for (int number = 0; number < hr_ball_count(body); number++) {
            hr_resting_ball ball = hr_ball_of(body, number, every_finger);
            bool of_a_hand = ball.role >= HR_BODY_ROLES || hr_part_of(ball.role) == HR_HAND;
            if (of_a_hand && hr_side_of(ball.role) == side &&
                to->hands.count - to->hands.start[side] < HR_MOST_HAND_BALLS) {
                hr_add_ball(&to->hands, set, body, ball);
            }
        }
        to->hands.start[side + 1] = to->hands.count;
    }
    hr_add_obstacles(&to->body, set, body);
}

static const char *plan(void *state, const hr_planning *planning) {
    collisions *self = state;
    const hr_body *source = planning->request->source, *target = planning->request->target;
    self->bones = hr_empty_set(target, planning->plan->parent, planning->room);
    for (int side = 0; side < HR_SIDES; side++) {
        if (hr_has_limb(source, side, HR_UPPER_ARM)) {
            self->arm[side] = hr_plan_limb(&self->bones, target, side, HR_UPPER_ARM, HR_AXIS_Z);
        }
        self->forearm_radius[side] = hr_radius_of(target, hr_limb_role(side, HR_LOWER_ARM));
    }
    if (!self->arm[HR_LEFT].usable && !self->arm[HR_RIGHT].usable) {
        return "no arm has an upper arm, a forearm and a hand on both rigs";
    }
    self->arms = self->bones;
    self->skinned = hr_is_skinned(target);
    if (self->skinned && !hr_is_skinned(source)) {
        double excess =
            hr_length(hr_trunk(hr_at_rest(source))) / source->leg_length - HR_ADULT_TRUNK;
        self->stoutness = (float)fmin(fmax(excess * HR_STOUTNESS, 0), HR_LARGEST_STOUTNESS);
        self->gap_slack = HR_GUESSED_GAP + self->stoutness;
    }
    gather(&self->source, &planning->plan->source, source, false);
    gather(&self->target, &self->bones, target, self->skinned);
    return NULL;
}

typedef struct {
    hr_vecs from, along;
    hr_lanes inverse_square; /* of its length */
    float radius;
} placed_capsule;

typedef struct {
    int count;
    placed_capsule capsule[HR_MOST_CAPSULES];
} obstacles;

/* Balls that move together. */
typedef struct {
    int count;
    hr_vecs offset[HR_MOST_HAND_BALLS]; /* from the middle */
    float radius[HR_MOST_HAND_BALLS];
    hr_lanes extent; /* from the middle to the farthest surface */
} cluster;

typedef struct {
    hr_lanes gap;    /* the smallest, or the range that was asked for */
    hr_vecs outward; /* a mean in which the smallest gaps count most; shorter where they disagree */
} proximity;

static void place_obstacles(const hr_capsules *body, const hr_poses *world, obstacles *placed) {
    placed->count = body->count;
    for (int i = 0; i < body->count; i++) {
        const hr_capsule *capsule = &body->capsule[i];
        hr_poses bone = world[capsule->from.slot];
        hr_vecs along = hr_quats_rotate(bone.rotation, hr_vecs_splat(capsule->along));
        placed->capsule[i] = (placed_capsule){hr_point_on(bone, capsule->from.offset), along,
                                              hr_splat(capsule->inverse_square), capsule->radius};
    }
}

/* Returns the hand's middle. */
static hr_vecs place_hand(const hr_balls *hands, int side, const hr_poses *world, cluster *hand) {
    const hr_ball *balls = hands->ball + hands->start[side];
    hr_vecs middle = hr_vecs_splat(HR_ORIGIN);
    hand->count = hands->start[side + 1] - hands->start[side];
    assert(hand->count <= HR_MOST_HAND_BALLS);
    for (int i = 0; i < hand->count; i++) {
        hand->offset[i] = hr_point_on(world[balls[i].centre.slot], balls[i].centre.offset);
        middle = hr_plus(middle, hand->offset[i], hr_splat(1 / (float)hand->count));
    }
    hand->extent = hr_splat(0);
    for (int i = 0; i < hand->count; i++) {
        hand->offset[i] = hr_vecs_sub(hand->offset[i], middle);
        hand->radius[i] = balls[i].radius;
        hand->extent = hr_max(hand->extent, hr_vecs_length(hand->offset[i]) + balls[i].radius);
    }
    return middle;
}

HR_INLINE hr_vecs from_axis(const placed_capsule *capsule, hr_vecs point) {
    hr_lanes share = hr_vecs_dot(point, capsule->along) * capsule->inverse_square;
    return hr_plus(point, capsule->along, -hr_clamp(share, 0, 1));
}

/* What lies beyond `range` counts for exactly nothing, so skipping it changes no lane. */
static proximity sense(const obstacles *body, const cluster *balls, hr_vecs middle,
                       hr_lanes range) {
    proximity found = {range, hr_vecs_splat(HR_ORIGIN)};
    hr_lanes total = hr_splat(1e-20f);
    for (const placed_capsule *capsule = body->capsule; capsule < body->capsule + body->count;
         capsule++) {
        hr_vecs start = hr_vecs_sub(middle, capsule->from), away = from_axis(capsule, start);
        hr_lanes near = range + balls->extent + capsule->radius;
        if (!hr_any(hr_less(hr_vecs_dot(away, away), near * near))) {
            continue;
        }
        for (int i = 0; i < balls->count; i++) {
            away = from_axis(capsule, hr_vecs_add(start, balls->offset[i]));
            hr_lanes distance = hr_sqrt(hr_vecs_dot(away, away) + 1e-8f);
            hr_lanes gap = distance - (capsule->radius + balls->radius[i]);
            hr_lanes weight = hr_max(range - gap, hr_splat(0));
            weight *= weight;
            weight *= weight;
            found.gap = hr_min(found.gap, gap);
            found.outward = hr_plus(found.outward, away, weight / distance);
            total += weight;
        }
    }
    found.outward = hr_vecs_scale(found.outward, 1.0f / total);
    return found;
}

static void trace(const void *state, const hr_run *run, ptrdiff_t frame) {
    const collisions *self = state;
    obstacles body;
    cluster hand;
    place_obstacles(&self->source.body, run->slots, &body);
    for (int side = 0; side < HR_SIDES; side++) {
        const arm_tracks *tracks = &self->tracks.arm[side];
        hr_vecs middle = place_hand(&self->source.hands, side, run->slots, &hand);
        proximity found = sense(&body, &hand, middle, hr_splat(HR_SENSED_GAP));
        hr_lanes sure = hr_faded(found.gap, (hr_fade){HR_SENSED_GAP / 2, HR_SENSED_GAP});
        hr_store_vecs(tracks->outward, frame, hr_vecs_scale(found.outward, sure));
        hr_store(tracks->gap + frame, found.gap);
        hr_store(tracks->touch + frame, hr_faded(found.gap - self->stoutness, HR_TOUCHES));
    }
}

/* A hand that only swings past does not touch. */
static bool study(void *state, const hr_run *run) {
    collisions *self = state;
    self->level = hr_target_floor(self->floor, run->plan);
    for (int side = 0; side < HR_SIDES; side++) {
        float *touch = self->tracks.arm[side].touch;
        hr_smooth(run, touch, run->spare[0], HR_LONGEST_WINDOW_S);
        for (ptrdiff_t i = 0; i < run->frames; i += HR_LANES) {
            hr_store(touch + i, hr_faded(hr_load(run->spare[0] + i), HR_STAYS));
        }
    }
    return true;
}

/* An arm while it is being solved. */
typedef struct {
    hr_vecs shoulder, upper, lower;
    hr_vecs to_middle; /* from the wrist; the hand keeps its rotation */
    cluster hand;
    hr_vecs source_outward;
    hr_lanes range, least_gap, most_gap;
    hr_lanes lowest_wrist;
    hr_vecs first_upper, first_lower;
} arm_state;

HR_INLINE hr_vecs point_of(const arm_state *arm, float share_of_forearm) {
    return hr_plus(hr_vecs_add(arm->shoulder, arm->upper), arm->lower, hr_splat(share_of_forearm));
}

HR_INLINE hr_vecs moved(const arm_state *arm) {
    return hr_vecs_add(hr_vecs_sub(arm->upper, arm->first_upper),
                       hr_vecs_sub(arm->lower, arm->first_lower));
}

/* How a segment's end moves under a unit force. */
HR_INLINE hr_vecs yield(hr_vecs segment, hr_vecs force) {
    return hr_plus(hr_vecs_scale(force, hr_vecs_dot(segment, segment)), segment,
                   -hr_vecs_dot(segment, force));
}

/* Moves a point of the forearm `distance` along a direction, by the least turn of the segments. A
 * straight arm cannot yield along itself, and is left nearly alone. Returns whether it moved. */
static bool push(arm_state *arm, float share, hr_vecs direction, hr_lanes distance) {
    if (!hr_any(hr_less(hr_splat(0), hr_abs(distance)))) {
        return false;
    }
    hr_vecs upper = yield(arm->upper, direction);
    hr_vecs lower = hr_vecs_scale(yield(arm->lower, direction), hr_splat(share));
    hr_lanes size = hr_vecs_dot(arm->upper, arm->upper);
    hr_lanes softness =
        hr_vecs_dot(hr_plus(upper, lower, hr_splat(share)), direction) + HR_ARM_DAMPING * size;
    hr_lanes force = distance / softness;
    hr_lanes turn = hr_abs(force) * hr_sqrt(softness);
    force *= HR_LARGEST_ARM_STEP / hr_max(turn, hr_splat(HR_LARGEST_ARM_STEP));
    arm->upper = hr_pointed(arm->upper, hr_plus(arm->upper, upper, force));
    arm->lower = hr_pointed(arm->lower, hr_plus(arm->lower, lower, force));
    return true;
}

HR_INLINE proximity sense_hand(const obstacles *body, const arm_state *arm) {
    return sense(body, &arm->hand, hr_vecs_add(point_of(arm, 1), arm->to_middle), arm->range);
}

/* Guessed volumes push a hand out no further than the source's is. */
static proximity begin_arm(const collisions *self, int side, const hr_poses *world,
                           const obstacles *body, ptrdiff_t frame, arm_state *arm) {
    const arm_tracks *tracks = &self->tracks.arm[side];
    hr_vecs elbow = world[self->arm[side].lower].position,
            wrist = world[self->arm[side].end].position;
    arm->shoulder = world[self->arm[side].upper].position;
    arm->upper = arm->first_upper = hr_vecs_sub(elbow, arm->shoulder);
    arm->lower = arm->first_lower = hr_vecs_sub(wrist, elbow);
    arm->to_middle = hr_vecs_sub(place_hand(&self->target.hands, side, world, &arm->hand), wrist);
    arm->source_outward = hr_load_vecs(tracks->outward, frame);
    hr_lanes room = hr_underside(&self->target.hands, side, world) - self->level;
    arm->lowest_wrist = wrist.y - hr_max(room, hr_splat(0));

    hr_lanes gap = hr_load(tracks->gap + frame), touch = hr_load(tracks->touch + frame);
    arm->least_gap = self->skinned ? hr_splat(HR_SKIN_GAP) : hr_min(gap, hr_splat(0));
    arm->range = HR_SENSED_CONTACT + (HR_SENSED_GAP - HR_SENSED_CONTACT) * touch;
    proximity found = sense_hand(body, arm);
    hr_lanes wanted = hr_max(gap - self->gap_slack, arm->least_gap);
    hr_lanes now = hr_max(found.gap, arm->least_gap);
    hr_lanes pull = touch * hr_faded(now / arm->range, HR_IN_REACH);
    arm->most_gap = now + HR_OVERSHOOT - hr_max(now - wanted, hr_splat(0)) * pull;
    return found;
}

static bool push_hand(arm_state *arm, proximity found) {
    hr_lanes depth = hr_max(arm->least_gap - found.gap, hr_splat(0));
    hr_lanes excess = hr_max(found.gap - arm->most_gap, hr_splat(0));
    hr_vecs out = hr_plus(found.outward, arm->source_outward,
                          HR_SOURCE_VOTE * hr_faded(depth, HR_LOST_INSIDE));
    out = hr_vecs_scale(out, 1.0f / hr_max(hr_vecs_length(out), hr_splat(HR_UNSURE_WAY)));
    return push(arm, 1, out, depth - excess);
}

static bool push_forearm(const obstacles *body, arm_state *arm, float radius, float share) {
    cluster ball;
    ball.count = 1;
    ball.offset[0] = hr_vecs_splat(HR_ORIGIN);
    ball.radius[0] = radius - HR_SLEEVE_GIVE;
    ball.extent = hr_splat(ball.radius[0]);
    proximity found = sense(body, &ball, point_of(arm, share), hr_splat(0));
    return push(arm, share, found.outward, -found.gap);
}

/* Hands that are together make the same move. */
static void keep_together(arm_state *arms, hr_lanes together) {
    hr_vecs parted = hr_vecs_sub(moved(&arms[HR_LEFT]), moved(&arms[HR_RIGHT]));
    hr_lanes half = hr_vecs_length(parted) * together * 0.5f;
    push(&arms[HR_LEFT], 1, hr_vecs_unit(parted), -half);
    push(&arms[HR_RIGHT], 1, hr_vecs_unit(parted), half);
}

static void measure(const void *state, const hr_run *run, hr_block block) {
    const collisions *self = state;
    const hr_poses *world = hr_place_set(run, &self->bones, block, false);
    obstacles body;
    arm_state arms[HR_SIDES];
    proximity found[HR_SIDES];
    place_obstacles(&self->target.body, world, &body);
    int first = !self->arm[HR_LEFT].usable, last = self->arm[HR_RIGHT].usable;
    for (int side = first; side <= last; side++) {
        found[side] = begin_arm(self, side, world, &body, block.first, &arms[side]);
    }
    hr_vecs apart = hr_vecs_sub(hr_vecs_add(point_of(&arms[first], 1), arms[first].to_middle),
                                hr_vecs_add(point_of(&arms[last], 1), arms[last].to_middle));
    hr_lanes together = hr_faded(hr_vecs_length(apart), HR_HANDS_TOGETHER);
    bool coupled = first != last && hr_any(hr_less(hr_splat(0), together));
    bool moves[HR_SIDES] = {true, true};
    for (int round = 0; round < ROUNDS; round++) {
        if (coupled && round) {
            keep_together(arms, together);
        }
        for (int side = first; side <= last; side++) {
            arm_state *arm = &arms[side];
            if (!moves[side] && !coupled) {
                continue;
            }
            found[side] = round ? sense_hand(&body, arm) : found[side];
            moves[side] = push_hand(arm, found[side]);
            for (int ball = 0; self->skinned && round < ROUNDS - 1 && ball < FOREARM_BALLS;
                 ball++) {
                moves[side] |= push_forearm(&body, arm, self->forearm_radius[side],
                                            (float)ball / FOREARM_BALLS);
            }
            moves[side] |= push(arm, 1, hr_vecs_splat(HR_AXIS_Y),
                                hr_max(arm->lowest_wrist - point_of(arm, 1).y, hr_splat(0)));
        }
    }
    for (int side = first; side <= last; side++) {
        const arm_tracks *tracks = &self->tracks.arm[side];
        hr_store_vecs(tracks->upper, block.first,
                      hr_vecs_sub(arms[side].upper, arms[side].first_upper));
        hr_store_vecs(tracks->lower, block.first,
                      hr_vecs_sub(arms[side].lower, arms[side].first_lower));
        if (self->skinned) {
            hr_note_peak(&run->outcome->missed[hr_limb_role(side, HR_HAND)], block,
                         -found[side].gap);
        }
    }
}

/* A plain mean would cut the peaks, so it is scaled up by what the mean of their size loses. */
static void smooth_changes(const hr_run *run, const arm_tracks *arm) {
    float *size = run->spare[0], *mean = run->spare[1], *wide = run->spare[2],
          *gain = run->spare[3];
    for (ptrdiff_t i = 0; i < run->frames; i += HR_LANES) {
        hr_vecs upper = hr_load_vecs(arm->upper, i), lower = hr_load_vecs(arm->lower, i);
        hr_store(size + i, hr_sqrt(hr_vecs_dot(upper, upper) + hr_vecs_dot(lower, lower)));
    }
    hr_smooth(run, size, mean, HR_PUSH_BLEND_S);
    hr_widen(run, size, wide, HR_PUSH_HOLD_S);
    float *changes[] = {arm->upper.x, arm->upper.y, arm->upper.z,
                        arm->lower.x, arm->lower.y, arm->lower.z};
    for (ptrdiff_t i = 0; i < run->frames; i += HR_LANES) {
        hr_store(gain + i, (hr_load(wide + i) + 1e-4f) / (hr_load(mean + i) + 1e-4f));
    }
    for (size_t track = 0; track < sizeof changes / sizeof *changes; track++) {
        hr_smooth(run, changes[track], wide, HR_PUSH_BLEND_S);
        for (ptrdiff_t i = 0; i < run->frames; i += HR_LANES) {
            hr_store(wide + i, hr_load(wide + i) * hr_load(gain + i));
        }
        hr_smooth(run, wide, changes[track], HR_PUSH_BLEND_S);
    }
}

static void decide(void *state, const hr_run *run) {
    const collisions *self = state;
    for (int side = 0; side < HR_SIDES; side++) {
        if (self->arm[side].usable) {
            smooth_changes(run, &self->tracks.arm[side]);
        }
    }
}

static void edit(const void *state, const hr_run *run, hr_block block) {
    const collisions *self = state;
    for (int side = 0; side < HR_SIDES; side++) {
        const arm_tracks *arm = &self->tracks.arm[side];
        if (self->arm[side].usable) {
            hr_change_limb(
                run, &self->arms, &self->arm[side], block, arm->upper, arm->lower,
                &run->outcome->turned[HR_BY_COLLISIONS][hr_limb_role(side, HR_UPPER_ARM)]);
        }
    }
}

const hr_pass HR_KERNEL(hr_collisions_pass) = {HR_STATE(collisions),
                                               HR_INPUT(collisions, floor),
                                               HR_TRACKS(collisions, tracks),
                                               .room_per_bone = sizeof(hr_slot),
                                               .plan = plan,
                                               .trace = trace,
                                               .study = study,
                                               .measure = measure,
                                               .decide = decide,
                                               .edit = edit};
