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

/* Bends the limb, and points it at `goal`. Its end keeps its world rotation. */
HR_INLINE void hr_pose_limb(const hr_bone_set *set, const hr_limb *limb, const hr_poses *world,
                            hr_block block, hr_quats bend, hr_vecs span, hr_vecs goal) {
    hr_vecs axis = hr_vecs_cross(span, goal);
    hr_lanes lengths = hr_sqrt(hr_vecs_dot(span, span) * hr_vecs_dot(goal, goal));
    /* The floor under w leaves a limb alone whose goal is at its root, or right behind it. */
    hr_lanes w = hr_max(lengths + hr_vecs_dot(span, goal), hr_splat(1e-4f));
    hr_quats swing = hr_quats_normalize((hr_quats){axis.x, axis.y, axis.z, w});
    hr_quats undo = hr_quats_inverse(hr_quats_mul(swing, bend));
    hr_turn_locally(block, set->slots[limb->upper].bone,
                    hr_seen_from(world[limb->upper].rotation, swing));
    hr_turn_locally(block, set->slots[limb->lower].bone,
                    hr_seen_from(world[limb->lower].rotation, bend));
    hr_turn_locally(block, set->slots[limb->end].bone,
                    hr_seen_from(world[limb->end].rotation, undo));
}
