/* How near a hand is to the body, and which way is out, on one frame per lane. For kernels only. */
#pragma once

#include "cleanup/limb.h"
#include "cleanup/solids.h"

typedef struct {
    hr_vecs from, along;
    hr_lanes inverse_square; /* of its length */
    float radius;
} hr_placed_capsule;

typedef struct {
    int count, thighs;
    hr_placed_capsule capsule[HR_MOST_CAPSULES];
} hr_obstacles;

/* Balls that move together. */
typedef struct {
    int count;
    hr_vecs offset[HR_MOST_HAND_BALLS]; /* from the middle */
    float radius[HR_MOST_HAND_BALLS];
    hr_lanes extent; /* from the middle to the farthest surface */
} hr_cluster;

typedef struct {
    hr_lanes gap;    /* the smallest, or the range that was asked for */
    hr_vecs outward; /* a mean in which the smallest gaps count most; shorter where they disagree */
    hr_lanes lap_gap; /* the same, of the thighs alone */
    hr_vecs lap_outward;
} hr_proximity;

static inline void hr_place_obstacles(const hr_capsules *body, const hr_poses *world,
                                      hr_obstacles *placed) {
    placed->count = body->count;
    placed->thighs = body->thighs;
    for (int i = 0; i < body->count; i++) {
        const hr_capsule *capsule = &body->capsule[i];
        hr_poses bone = world[capsule->from.slot];
        hr_vecs along = hr_quats_rotate(bone.rotation, hr_vecs_splat(capsule->along));
        placed->capsule[i] =
            (hr_placed_capsule){hr_point_on(bone, capsule->from.offset), along,
                                hr_splat(capsule->inverse_square), capsule->radius};
    }
}

/* Returns the hand's middle. */
static inline hr_vecs hr_place_hand(const hr_balls *hands, int side, const hr_poses *world,
                                    hr_cluster *hand) {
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

HR_INLINE hr_vecs hr_from_axis(const hr_placed_capsule *capsule, hr_vecs point) {
    hr_lanes share = hr_vecs_dot(point, capsule->along) * capsule->inverse_square;
    return hr_plus(point, capsule->along, -hr_clamp(share, 0, 1));
}

/* What lies beyond `range` counts for exactly nothing, so skipping it changes no lane. */
static inline hr_proximity hr_sense(const hr_obstacles *body, const hr_cluster *balls,
                                    hr_vecs middle, hr_lanes range) {
    hr_proximity found = {range, hr_vecs_splat(HR_ORIGIN), range, hr_vecs_splat(HR_ORIGIN)};
    hr_lanes total = hr_splat(1e-20f);
    for (const hr_placed_capsule *capsule = body->capsule; capsule < body->capsule + body->count;
         capsule++) {
        if (capsule == body->capsule + body->thighs) {
            found.lap_gap = found.gap;
            found.lap_outward = hr_vecs_scale(found.outward, 1.0f / total);
        }
        hr_vecs start = hr_vecs_sub(middle, capsule->from), away = hr_from_axis(capsule, start);
        hr_lanes near = range + balls->extent + capsule->radius;
        if (!hr_any(hr_less(hr_vecs_dot(away, away), near * near))) {
            continue;
        }
        for (int i = 0; i < balls->count; i++) {
            away = hr_from_axis(capsule, hr_vecs_add(start, balls->offset[i]));
            hr_lanes squared = hr_vecs_dot(away, away) + 1e-8f;
            float radii = capsule->radius + balls->radius[i];
            if (!hr_any(hr_less(squared, (range + radii) * (range + radii)))) {
                continue;
            }
            hr_lanes distance = hr_sqrt(squared), gap = distance - radii;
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
