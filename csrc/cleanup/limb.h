/* Two-bone IK, shared by legs and arms. For kernels only.
 *
 * The middle joint bends in its own plane, and the whole limb then swings the shortest way onto
 * its goal. Bones between the three joints are left alone. */
#pragma once

#include "cleanup/edits.h"

typedef struct {
    hr_vecs upper, lower; /* the two segments */
    hr_vecs axis;         /* of the bend */
} hr_limb_shape;

/* The limb's squared reach is base + range cos(bend). */
typedef struct {
    hr_lanes bend, base, range;
} hr_reach;

/* A straight limb has no plane, so its hinge stands in. A knee keeps its hinge's sense when it
 * bends backward; an elbow, whose roll many captures get wrong, goes by its plane alone. */
HR_INLINE hr_limb_shape hr_shape_of(const hr_limb *limb, const hr_poses *world, bool knee) {
    hr_vecs upper = hr_vecs_sub(world[limb->lower].position, world[limb->upper].position);
    hr_vecs lower = hr_vecs_sub(world[limb->end].position, world[limb->lower].position);
    hr_vecs hinge = hr_quats_rotate(world[limb->upper].rotation, hr_vecs_splat(limb->hinge));
    hr_lanes size = hr_sqrt(hr_vecs_dot(upper, upper) * hr_vecs_dot(lower, lower));
    hr_vecs normal = hr_vecs_cross(upper, lower);
    if (knee) {
        normal = hr_vecs_scale(normal, hr_vecs_dot(normal, hinge));
        size = size * size;
    }
    hr_vecs axis = hr_vecs_add(normal, hr_vecs_scale(hinge, size * HR_HINGE_TRUST));
    return (hr_limb_shape){upper, lower, hr_vecs_unit(axis)};
}

HR_INLINE hr_reach hr_reach_of(hr_limb_shape s) {
    hr_lanes along = hr_vecs_dot(s.upper, s.axis) * hr_vecs_dot(s.lower, s.axis);
    hr_lanes cosine = hr_vecs_dot(s.upper, s.lower) - along;
    hr_lanes sine = hr_vecs_dot(hr_vecs_cross(s.upper, s.lower), s.axis);
    return (hr_reach){hr_atan2(sine, cosine),
                      hr_vecs_dot(s.upper, s.upper) + hr_vecs_dot(s.lower, s.lower) + 2.0f * along,
                      hr_max(2.0f * hr_sqrt(sine * sine + cosine * cosine), hr_splat(1e-9f))};
}

HR_INLINE hr_lanes hr_reach_at(hr_reach reach, hr_lanes bend) {
    return hr_sqrt(hr_max(reach.base + reach.range * hr_sincos(bend).cos, hr_splat(0)));
}

/* How much more the joint must bend, whichever way it is bent, to span a squared distance. */
HR_INLINE hr_lanes hr_bend_to_span(hr_reach reach, hr_lanes squared) {
    hr_lanes cosine = hr_clamp((squared - reach.base) / reach.range, -1, 1);
    hr_lanes wanted = hr_atan2(hr_sqrt(1.0f - cosine * cosine), cosine), now = hr_abs(reach.bend);
    wanted = hr_min(wanted, hr_max(now, hr_splat(HR_LARGEST_BEND)));
    return hr_max(wanted, now * (HR_KEPT_BEND * HR_KEPT_BEND)) - now;
}

HR_INLINE hr_vecs hr_at_most(hr_vecs v, hr_lanes length) {
    return hr_vecs_scale(v, length / hr_max(hr_vecs_length(v), length + 1e-9f));
}

HR_INLINE hr_vecs hr_span_of(hr_limb_shape shape) {
    return hr_vecs_add(shape.upper, shape.lower);
}

HR_INLINE hr_vecs hr_bent_span(hr_limb_shape shape, hr_quats bend) {
    return hr_vecs_add(shape.upper, hr_quats_rotate(bend, shape.lower));
}

/* The shortest turn between two directions. `least` is a floor under its w, which leaves alone
 * vectors that are too short to have a direction, or that are opposite. */
HR_INLINE hr_quats hr_swing_onto(hr_vecs from, hr_vecs to, float least) {
    hr_vecs axis = hr_vecs_cross(from, to);
    hr_lanes lengths = hr_sqrt(hr_vecs_dot(from, from) * hr_vecs_dot(to, to));
    hr_lanes w = hr_max(lengths + hr_vecs_dot(from, to), hr_splat(least));
    return hr_quats_normalize((hr_quats){axis.x, axis.y, axis.z, w});
}

/* Bends the limb, and then swings all of it. Its end keeps its world rotation. */
HR_INLINE void hr_turn_limb(const hr_bone_set *set, const hr_limb *limb, const hr_poses *world,
                            hr_block block, hr_quats swing, hr_quats bend) {
    hr_quats undo = hr_quats_inverse(hr_quats_mul(swing, bend));
    hr_turn_locally(block, set->slots[limb->upper].bone,
                    hr_seen_from(world[limb->upper].rotation, swing));
    hr_turn_locally(block, set->slots[limb->lower].bone,
                    hr_seen_from(world[limb->lower].rotation, bend));
    hr_turn_locally(block, set->slots[limb->end].bone,
                    hr_seen_from(world[limb->end].rotation, undo));
}

/* Bends the limb, and points it at `goal`. */
HR_INLINE void hr_pose_limb(const hr_bone_set *set, const hr_limb *limb, const hr_poses *world,
                            hr_block block, hr_quats bend, hr_vecs span, hr_vecs goal) {
    hr_turn_limb(set, limb, world, block, hr_swing_onto(span, goal, HR_SMALLEST_SWING), bend);
}

HR_INLINE hr_vecs hr_plus(hr_vecs v, hr_vecs direction, hr_lanes amount) {
    return hr_vecs_add(v, hr_vecs_scale(direction, amount));
}

/* `segment`, turned to point along `toward`. */
HR_INLINE hr_vecs hr_pointed(hr_vecs segment, hr_vecs toward) {
    return hr_vecs_scale(toward, hr_sqrt(hr_vecs_dot(segment, segment) /
                                         hr_max(hr_vecs_dot(toward, toward), hr_splat(1e-12f))));
}

/* Points both segments anew. The upper bone rolls with the limb's plane, so that the middle joint
 * stays a hinge, and the end keeps its world rotation. */
static inline void hr_aim_limb(const hr_bone_set *set, const hr_limb *limb, const hr_poses *world,
                               hr_block block, hr_vecs upper, hr_vecs lower) {
    hr_vecs joint = world[limb->lower].position;
    hr_vecs old_upper = hr_vecs_unit(hr_vecs_sub(joint, world[limb->upper].position));
    hr_vecs old_lower = hr_vecs_unit(hr_vecs_sub(world[limb->end].position, joint));
    upper = hr_vecs_unit(upper);
    lower = hr_vecs_unit(lower);
    hr_quats turn = hr_swing_onto(old_upper, upper, HR_SMALLEST_SWING);
    hr_vecs plane = hr_quats_rotate(turn, hr_vecs_cross(old_upper, old_lower));
    turn = hr_quats_mul(hr_swing_onto(plane, hr_vecs_cross(upper, lower), HR_ROLL_DAMPING), turn);
    hr_quats back = hr_quats_inverse(turn);
    hr_quats bend = hr_swing_onto(old_lower, hr_quats_rotate(back, lower), HR_SMALLEST_SWING);
    hr_turn_limb(set, limb, world, block, turn, bend);
}

/* Gives two segments their lengths back, and keeps their sum and their plane. A limb that is nearly
 * straight has no plane, and keeps its directions instead. */
HR_INLINE hr_limb_shape hr_with_lengths_of(hr_limb_shape was, hr_vecs upper, hr_vecs lower) {
    hr_vecs goal = hr_vecs_add(upper, lower);
    hr_lanes square = hr_vecs_dot(was.upper, was.upper),
             reach = hr_max(hr_vecs_dot(goal, goal), hr_splat(1e-9f));
    hr_lanes share = (square - hr_vecs_dot(was.lower, was.lower) + reach) / (2.0f * reach);
    hr_vecs aside = hr_plus(upper, goal, -hr_vecs_dot(upper, goal) / reach);
    hr_lanes now = hr_max(hr_vecs_length(aside), hr_splat(1e-9f));
    hr_lanes wanted =
        hr_sqrt(hr_max(square - share * share * reach, now * now * (HR_KEPT_BEND * HR_KEPT_BEND)));
    hr_vecs exact = hr_plus(hr_vecs_scale(goal, share), aside, wanted / now);
    upper =
        hr_plus(upper, hr_vecs_sub(exact, upper), hr_faded(now / hr_sqrt(square), HR_HAS_PLANE));
    return (hr_limb_shape){.upper = upper, .lower = hr_vecs_sub(goal, upper)};
}

/* Adds two tracks to a limb's segments, unless they are zero. */
static inline void hr_change_limb(const hr_run *run, const hr_bone_set *set, const hr_limb *limb,
                                  hr_block block, hr_vec_track upper_change,
                                  hr_vec_track lower_change) {
    hr_vecs upper = hr_load_vecs(upper_change, block.first),
            lower = hr_load_vecs(lower_change, block.first);
    if (hr_any(hr_less(hr_splat(0), hr_vecs_dot(upper, upper) + hr_vecs_dot(lower, lower)))) {
        const hr_poses *world = hr_place_set(run, set, block, false);
        hr_vecs joint = world[limb->lower].position;
        hr_limb_shape was = {.upper = hr_vecs_sub(joint, world[limb->upper].position),
                             .lower = hr_vecs_sub(world[limb->end].position, joint)};
        hr_limb_shape now =
            hr_with_lengths_of(was, hr_vecs_add(was.upper, upper), hr_vecs_add(was.lower, lower));
        hr_aim_limb(set, limb, world, block, now.upper, now.lower);
    }
}
