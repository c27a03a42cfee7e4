/* The springs that keep a robot above the floor and out of itself. For kernels only. */
#pragma once

#include "robot/lanes_tree.h"

typedef struct {
    hr_vecs middle, half;
} hr_segments;

typedef struct {
    hr_segments *segments; /* [capsules] */
    int32_t *watched;      /* pairs */
    int32_t count;
} hr_watch;

HR_INLINE hr_lanes hr_height_of(const hr_tree_node *node, const hr_robot_ball *ball) {
    return node->shift.z - ball->radius + node->x.z * ball->centre[0] +
           node->y.z * ball->centre[1] + node->z.z * ball->centre[2];
}

/* Returns the height of the lowest point, or 0 if none is under the floor. */
static hr_lanes hr_meet_floor(const hr_robot *robot, hr_tree_node *nodes) {
    hr_lanes zero = hr_splat(0), lowest = zero;
    for (const hr_hull *hull = robot->hulls; hull < robot->hulls + robot->hull_count; hull++) {
        hr_tree_node *node = &nodes[hull->bound.node];
        if (!hr_any(hr_less(hr_height_of(node, &hull->bound), zero))) {
            continue;
        }
        int chest = robot->hinges[hull->bound.node].chest;
        for (const hr_robot_ball *ball = robot->balls + hull->first;
             ball < robot->balls + hull->end; ball++) {
            hr_lanes height = hr_height_of(node, ball);
            hr_mask under = hr_less(height, zero);
            if (hr_any(under)) {
                hr_vecs point = hr_placed(node, hr_fixed(ball->centre)),
                        up = hr_vecs_splat(HR_AXIS_Z);
                hr_lanes weight = hr_select(under, hr_splat(HR_FLOOR_WEIGHT), zero);
                hr_push(node, point, up, -height, weight);
                if (chest >= 0) {
                    hr_push(&nodes[chest], point, up, -height, weight * HR_PROP_SHARE);
                }
                lowest = hr_min(lowest, height);
            }
        }
    }
    return lowest;
}

/* From the nearest point of `b` to that of `a`, which goes into `point`. */
HR_INLINE hr_vecs hr_gap(const hr_segments *a, const hr_segments *b, hr_vecs *point) {
    hr_vecs apart = hr_vecs_sub(a->middle, b->middle);
    hr_lanes aa = hr_vecs_dot(a->half, a->half) + 1e-9f, bb = hr_vecs_dot(b->half, b->half) + 1e-9f;
    hr_lanes ab = hr_vecs_dot(a->half, b->half);
    hr_lanes on_a = hr_vecs_dot(a->half, apart), on_b = hr_vecs_dot(b->half, apart);
    hr_lanes s = hr_clamp((ab * on_b - bb * on_a) / (aa * bb * 1.001f - ab * ab), -1, 1);
    hr_lanes t = hr_clamp((ab * s + on_b) / bb, -1, 1);
    s = hr_clamp((ab * t - on_a) / aa, -1, 1);
    *point = hr_vecs_add(a->middle, hr_vecs_scale(a->half, s));
    return hr_vecs_sub(*point, hr_vecs_add(b->middle, hr_vecs_scale(b->half, t)));
}

HR_INLINE bool hr_any_within(hr_vecs gap, float distance) {
    return hr_any(hr_less(hr_vecs_dot(gap, gap), hr_splat(distance * distance)));
}

/* An arm gives way to the rest of the body. Otherwise each of the two goes half of the way. */
HR_INLINE void hr_part(const hr_robot *robot, hr_tree_node *nodes, const hr_capsule_pair *pair,
                       hr_vecs point, hr_vecs gap) {
    int first = robot->capsules[pair->first].node, second = robot->capsules[pair->second].node;
    bool first_is_arm = robot->hinges[first].chest >= 0,
         shared = first_is_arm == (robot->hinges[second].chest >= 0);
    hr_lanes depth = pair->apart - hr_vecs_length(gap);
    hr_lanes near = hr_clamp(1.0f + depth * (1 / HR_CUSHION), 0, 1);
    hr_lanes weight = HR_COLLISION_WEIGHT * near * near;
    hr_vecs way = hr_vecs_unit(gap);
    depth = hr_clamp(depth, 0, HR_LONGEST_PUSH) * (shared ? 0.5f : 1.0f);
    if (shared || first_is_arm) {
        hr_push(&nodes[first], point, way, depth, weight);
    }
    if (shared || !first_is_arm) {
        hr_push(&nodes[second], point, way, -depth, weight);
    }
}

/* Looks at the watched pairs, or `afresh` at all, and then watches those that are near. */
static void hr_meet_itself(const hr_robot *robot, hr_tree_node *nodes, hr_watch *watch,
                           bool afresh) {
    for (int number = 0; number < robot->capsule_count; number++) {
        const hr_robot_capsule *capsule = &robot->capsules[number];
        const hr_tree_node *node = &nodes[capsule->node];
        watch->segments[number] = (hr_segments){hr_placed(node, hr_fixed(capsule->middle)),
                                                hr_turned(node, hr_fixed(capsule->half))};
    }
    if (afresh) {
        watch->count = 0;
        for (int number = 0; number < robot->pair_count; number++) {
            const hr_capsule_pair *pair = &robot->pairs[number];
            float reach = robot->capsules[pair->first].reach + robot->capsules[pair->second].reach;
            hr_vecs apart = hr_vecs_sub(watch->segments[pair->first].middle,
                                        watch->segments[pair->second].middle);
            watch->watched[watch->count] = number;
            watch->count += hr_any_within(apart, reach + HR_NEAR_GAP / 2);
        }
    }
    int32_t kept = 0;
    for (int place = 0; place < watch->count; place++) {
        const hr_capsule_pair *pair = &robot->pairs[watch->watched[place]];
        hr_vecs point,
            gap = hr_gap(&watch->segments[pair->first], &watch->segments[pair->second], &point);
        watch->watched[kept] = watch->watched[place];
        kept += hr_any_within(gap, pair->apart + HR_NEAR_GAP);
        if (hr_any_within(gap, pair->apart + HR_CUSHION)) {
            hr_part(robot, nodes, pair, point, gap);
        }
    }
    watch->count = kept;
}
