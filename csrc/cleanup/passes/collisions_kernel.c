/* Collisions: hands and forearms stay out of the trunk, the head and the thighs, and a hand that
 * stays on the source's body stays on the target's.
 *
 * Each frame is solved alone, by a few rounds of pushes that turn the arm's two segments as little
 * as can be. A hand that is deep inside leaves on the side where the source has it. The changes of
 * the segments are then smoothed, and applied. */
#include "cleanup/passes/outputs.h"
#include "cleanup/passes/proximity.h"
#include "cleanup/undersides.h"

enum { ROUNDS = 5 };
enum { FOREARM_BALLS = 2 }; /* at the elbow and halfway; the hand has the wrist */

typedef struct {
    hr_vec_track upper, lower; /* what is added to the target's segments */
} arm_tracks;

typedef struct {
    const hr_floor_output *floor;
    const hr_touches_output *touches;
    hr_bone_set bones, arms; /* `arms` is the start of `bones` */
    hr_limb arm[HR_SIDES];
    hr_figure target;
    float forearm_radius[HR_SIDES];
    bool skinned;
    struct {
        arm_tracks arm[HR_SIDES];
    } tracks;
} collisions;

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
    hr_gather_figure(&self->target, &self->bones, target, self->skinned);
    return NULL;
}

/* An arm while it is being solved. */
typedef struct {
    hr_vecs shoulder, upper, lower;
    hr_vecs to_middle; /* from the wrist; the hand keeps its rotation */
    hr_cluster hand;
    hr_vecs source_outward;
    hr_lanes range, least_gap, most_gap, most_lap_gap, in_lap;
    hr_lanes lowest_elbow, lowest_wrist;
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

HR_INLINE hr_vecs turned_toward(hr_vecs first, hr_vecs goal, float largest_chord) {
    hr_vecs change = hr_vecs_sub(hr_pointed(first, goal), first);
    return hr_pointed(
        first, hr_vecs_add(first, hr_at_most(change, hr_vecs_length(first) * largest_chord)));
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
    arm->upper =
        turned_toward(arm->first_upper, hr_plus(arm->upper, upper, force), HR_LARGEST_UPPER_PUSH);
    arm->lower =
        turned_toward(arm->first_lower, hr_plus(arm->lower, lower, force), HR_LARGEST_LOWER_PUSH);
    return true;
}

HR_INLINE hr_proximity sense_hand(const hr_obstacles *body, const arm_state *arm) {
    return hr_sense(body, &arm->hand, hr_vecs_add(point_of(arm, 1), arm->to_middle), arm->range);
}

/* The largest gap that a hand may keep. */
HR_INLINE hr_lanes drawn_in(const arm_state *arm, hr_lanes now, hr_lanes wanted, hr_lanes touch) {
    now = hr_max(now, arm->least_gap);
    hr_lanes pull = touch * hr_faded(now / arm->range, HR_IN_REACH);
    return now + HR_OVERSHOOT - hr_max(now - hr_max(wanted, arm->least_gap), hr_splat(0)) * pull;
}

/* Guessed volumes push a hand out no further than the source's is. */
static hr_proximity begin_arm(const collisions *self, const hr_run *run, int side,
                              const hr_obstacles *body, ptrdiff_t frame, arm_state *arm) {
    const hr_hand_touches *tracks = &self->touches->hand[side];
    const hr_poses *world = run->slots;
    hr_vecs elbow = world[self->arm[side].lower].position,
            wrist = world[self->arm[side].end].position;
    arm->shoulder = world[self->arm[side].upper].position;
    arm->upper = arm->first_upper = hr_vecs_sub(elbow, arm->shoulder);
    arm->lower = arm->first_lower = hr_vecs_sub(wrist, elbow);
    arm->to_middle =
        hr_vecs_sub(hr_place_hand(&self->target.hands, side, world, &arm->hand), wrist);
    arm->source_outward = hr_load_vecs(tracks->outward, frame);
    float floor = hr_target_floor(self->floor, run->plan);
    hr_lanes room = hr_underside(&self->target.hands, side, world) - floor;
    arm->lowest_elbow = hr_min(elbow.y, hr_splat(floor + self->forearm_radius[side]));
    arm->lowest_wrist = wrist.y - hr_max(room, hr_splat(0));

    hr_lanes gap = hr_load(tracks->gap + frame), touch = hr_load(tracks->touch + frame);
    arm->least_gap = self->skinned ? hr_splat(HR_SKIN_GAP) : hr_min(gap, hr_splat(0));
    arm->range = HR_SENSED_CONTACT + (HR_SENSED_GAP - HR_SENSED_CONTACT) * touch;
    hr_proximity found = sense_hand(body, arm);
    hr_lanes lap_gap = hr_load(tracks->lap_gap + frame);
    arm->most_gap = drawn_in(arm, found.gap, gap, touch);
    arm->in_lap = touch * hr_faded(lap_gap - gap, HR_IN_THE_LAP);
    arm->most_lap_gap = drawn_in(arm, found.lap_gap, lap_gap, hr_splat(1));
    return found;
}

static bool push_hand(arm_state *arm, hr_proximity found) {
    hr_lanes depth = hr_max(arm->least_gap - found.gap, hr_splat(0));
    hr_lanes excess = hr_max(found.gap - arm->most_gap, hr_splat(0));
    hr_vecs out = hr_plus(found.outward, arm->source_outward,
                          HR_SOURCE_VOTE * hr_faded(depth, HR_LOST_INSIDE));
    out = hr_vecs_scale(out, 1.0f / hr_max(hr_vecs_length(out), hr_splat(HR_UNSURE_WAY)));
    /* A hand in the lap may meet the belly first, and then slides down it. */
    hr_lanes above = hr_max(found.lap_gap - arm->most_lap_gap - excess, hr_splat(0)) * arm->in_lap;
    hr_vecs down =
        hr_plus(found.lap_outward, found.outward, -hr_vecs_dot(found.lap_outward, found.outward));
    bool slides = push(arm, 1, hr_vecs_unit(down), -above * hr_vecs_length(down));
    return push(arm, 1, out, depth - excess) || slides;
}

static bool push_forearm(const hr_obstacles *body, arm_state *arm, float radius, float share) {
    hr_cluster ball;
    ball.count = 1;
    ball.offset[0] = hr_vecs_splat(HR_ORIGIN);
    ball.radius[0] = radius - HR_SLEEVE_GIVE;
    ball.extent = hr_splat(ball.radius[0]);
    hr_proximity found = hr_sense(body, &ball, point_of(arm, share), hr_splat(0));
    return push(arm, share, found.outward, -found.gap);
}

HR_INLINE bool push_off_floor(arm_state *arm, float share, hr_lanes lowest) {
    hr_lanes depth = lowest - point_of(arm, share).y - (float)HR_SMALLEST_SHIFT;
    return push(arm, share, hr_vecs_splat(HR_AXIS_Y), hr_max(depth, hr_splat(0)));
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
    hr_obstacles body;
    arm_state arms[HR_SIDES];
    hr_proximity found[HR_SIDES];
    hr_place_obstacles(&self->target.body, world, &body);
    int first = !self->arm[HR_LEFT].usable, last = self->arm[HR_RIGHT].usable;
    for (int side = first; side <= last; side++) {
        found[side] = begin_arm(self, run, side, &body, block.first, &arms[side]);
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
            moves[side] |= push_off_floor(arm, 0, arm->lowest_elbow);
            moves[side] |= push_off_floor(arm, 1, arm->lowest_wrist);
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
            hr_change_limb(run, &self->arms, &self->arm[side], block, arm->upper, arm->lower);
        }
    }
}

const hr_pass HR_KERNEL(hr_collisions_pass) = {HR_STATE(collisions),
                                               HR_INPUT(collisions, floor),
                                               HR_INPUT(collisions, touches),
                                               HR_TRACKS(collisions, tracks),
                                               .room_per_bone = sizeof(hr_slot),
                                               .plan = plan,

                                               .measure = measure,
                                               .decide = decide,
                                               .edit = edit};
