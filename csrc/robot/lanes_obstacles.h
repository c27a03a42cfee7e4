/* The springs that keep a robot above the floor and out of itself. For kernels only. */
#pragma once

#include "robot/lanes_tree.h"

typedef struct {
    hr_vecs middle, half;
} hr_segments;

/* How far any point of a node can have gone, in all, and where the node was last seen. */
typedef struct {
    hr_lanes travel;
    hr_vecs middle, x, y;
} hr_odometer;

_Static_assert(sizeof(hr_odometer) <= HR_ODOMETER_LANES * sizeof(hr_lanes),
               "the scratch holds the odometers");

/* A pair is not looked at again until its nodes have gone far enough to close its gap. */
typedef struct {
    hr_odometer *odometers; /* [nodes] */
    hr_lanes *due;          /* [pairs] the sum of the two travels */
} hr_watch;

HR_INLINE hr_lanes hr_height_of(const hr_tree_node *node, const hr_robot_ball *ball) {
    return node->shift.z - ball->radius + node->x.z * ball->centre[0] +
           node->y.z * ball->centre[1] + node->z.z * ball->centre[2];
}

/* Returns the height of the lowest point, or 0 if none is under the floor. */
static hr_lanes hr_meet_floor(const hr_robot *robot, hr_tree_node *nodes) {
    hr_lanes zero = hr_splat(0), lowest = zero, cushion = hr_splat(HR_FLOOR_CUSHION);
    for (const hr_hull *hull = robot->hulls; hull < robot->hulls + robot->hull_count; hull++) {
        hr_tree_node *node = &nodes[hull->bound.node];
        if (!hr_any(hr_less(hr_height_of(node, &hull->bound), cushion))) {
            continue;
        }
        int chest = robot->hinges[hull->bound.node].chest;
        for (const hr_robot_ball *ball = robot->balls + hull->first;
             ball < robot->balls + hull->end; ball++) {
            hr_lanes height = hr_height_of(node, ball);
            if (hr_any(hr_less(height, cushion))) {
                hr_vecs point = hr_placed(node, hr_fixed(ball->centre));
                hr_lanes near = hr_clamp(1.0f - height * (1 / HR_FLOOR_CUSHION), 0, 1);
                hr_lanes weight = HR_FLOOR_WEIGHT * near * near * near,
                         depth = hr_clamp(-height, 0, HR_LONGEST_LIFT);
                hr_push_along(node, point, 2, depth, weight);
                if (chest >= 0) {
                    hr_push_along(&nodes[chest], point, 2, depth, weight * HR_PROP_SHARE);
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

/* All that two nodes have near each other, which acts as one spring. */
typedef struct {
    hr_vecs point, way; /* sums, weighted by `nearness` */
    hr_lanes nearness, depth;
} hr_encounter;

HR_INLINE hr_lanes hr_nearness(hr_lanes depth) {
    hr_lanes near = hr_max(1.0f + depth * (1 / HR_CUSHION), hr_splat(0));
    return near * near;
}

HR_INLINE hr_lanes hr_lever(const hr_tree_node *node, const hr_lanes *row) {
    hr_lanes lever = hr_splat(0);
    HR_UNROLLED for (int i = 0; i < 6; i++) {
        lever += node->screw[i] * row[i];
    }
    return lever;
}

/* Parts a node from one that carries it, by the hinges between them alone. Each is as stiff as if
 * all turned together, so that none overshoots. */
HR_INLINE void hr_unfold(const hr_robot *robot, hr_tree_node *nodes, int carrier, int carried,
                         const hr_lanes *row, hr_lanes depth, hr_lanes weight) {
    hr_lanes total = hr_splat(0);
    for (int number = carried; number != carrier; number = robot->hinges[number].parent) {
        total += hr_abs(hr_lever(&nodes[number], row));
    }
    for (int number = carried; number != carrier; number = robot->hinges[number].parent) {
        hr_lanes lever = weight * hr_lever(&nodes[number], row);
        nodes[number].torque -= lever * depth;
        nodes[number].resistance += hr_abs(lever) * total;
    }
}

/* An arm gives way to the rest of the body. Otherwise each of the two goes half of the way. */
HR_INLINE void hr_part(const hr_robot *robot, hr_tree_node *nodes, int first, int second,
                       const hr_encounter *met) {
    bool first_is_arm = robot->hinges[first].chest >= 0,
         shared = first_is_arm == (robot->hinges[second].chest >= 0);
    hr_lanes share = 1.0f / (met->nearness + 1e-12f);
    hr_vecs point = hr_vecs_scale(met->point, share), way = hr_vecs_unit(met->way);
    hr_lanes weight = HR_COLLISION_WEIGHT * hr_min(hr_nearness(met->depth), hr_splat(1));
    hr_lanes depth = hr_clamp(met->depth, 0, HR_LONGEST_PUSH);
    int above = second;
    while (above > first) {
        above = robot->hinges[above].parent;
    }
    if (shared && above == first) {
        hr_lanes row[6];
        hr_set_screw(row, hr_vecs_cross(point, way), way);
        hr_unfold(robot, nodes, first, second, row, depth, weight);
        return;
    }
    depth *= shared ? 0.5f : 1.0f;
    if (shared || first_is_arm) {
        hr_push(&nodes[first], point, way, depth, weight);
    }
    if (shared || !first_is_arm) {
        hr_push(&nodes[second], point, way, -depth, weight);
    }
}

static void hr_reset_watch(const hr_robot *robot, const hr_watch *watch) {
    memset(watch->odometers, 0, (size_t)robot->nodes * sizeof *watch->odometers);
    memset(watch->due, 0, (size_t)robot->pair_count * sizeof *watch->due);
}

HR_INLINE void hr_read_odometers(const hr_robot *robot, const hr_tree_node *nodes,
                                 const hr_watch *watch) {
    hr_lanes furthest = hr_splat(0);
    for (int number = 0; number < robot->nodes; number++) {
        const hr_tree_node *node = &nodes[number];
        const hr_robot_capsule *bound = &robot->capsules[number];
        hr_odometer *last = &watch->odometers[number];
        hr_vecs middle = hr_placed(node, hr_fixed(bound->middle));
        hr_vecs x = hr_vecs_sub(node->x, last->x), y = hr_vecs_sub(node->y, last->y);
        hr_lanes step = hr_vecs_length(hr_vecs_sub(middle, last->middle)) +
                        bound->reach * hr_sqrt(hr_vecs_dot(x, x) + hr_vecs_dot(y, y));
        *last = (hr_odometer){last->travel + step, middle, node->x, node->y};
        furthest = hr_max(furthest, last->travel);
    }
    if (hr_any(hr_less(hr_splat(HR_LONGEST_TRAVEL), furthest))) {
        for (int number = 0; number < robot->nodes; number++) {
            watch->odometers[number].travel = hr_splat(0);
        }
        memset(watch->due, 0, (size_t)robot->pair_count * sizeof *watch->due);
    }
}

HR_INLINE hr_segments hr_segment_of(const hr_tree_node *nodes, const hr_robot_capsule *capsule) {
    const hr_tree_node *node = &nodes[capsule->node];
    return (hr_segments){hr_placed(node, hr_fixed(capsule->middle)),
                         hr_turned(node, hr_fixed(capsule->half))};
}

/* Adds a pair to `met`, and tells whether it is near. Only what cannot be near is skipped, so no
 * lane's result depends on another lane. */
HR_INLINE bool hr_look_at(const hr_robot *robot, const hr_tree_node *nodes, const hr_watch *watch,
                          int number, hr_lanes travel, hr_encounter *met) {
    if (!hr_any(hr_less(watch->due[number], travel))) {
        return false;
    }
    const hr_capsule_pair *pair = &robot->pairs[number];
    hr_segments one = hr_segment_of(nodes, &robot->capsules[pair->first]),
                other = hr_segment_of(nodes, &robot->capsules[pair->second]);
    hr_vecs point, gap = hr_gap(&one, &other, &point);
    hr_lanes length = hr_vecs_length(gap), depth = pair->apart - length;
    watch->due[number] = hr_max(watch->due[number], travel - depth - HR_CUSHION);
    if (!hr_any(hr_less(watch->due[number], travel))) {
        return false;
    }
    if (met) {
        hr_lanes near = hr_nearness(depth);
        met->point = hr_vecs_add(met->point, hr_vecs_scale(point, near));
        met->way = hr_vecs_add(met->way, hr_vecs_scale(gap, near / (length + 1e-9f)));
        met->nearness += near;
        met->depth = hr_max(met->depth, depth);
    }
    return true;
}

static void hr_meet_itself(const hr_robot *robot, hr_tree_node *nodes, const hr_watch *watch,
                           hr_mask moving) {
    hr_read_odometers(robot, nodes, watch);
    for (int number = 0; number < robot->pair_count; number += 1 + robot->pairs[number].inside) {
        const hr_capsule_pair *pair = &robot->pairs[number];
        const hr_odometer *first = &watch->odometers[pair->first],
                          *second = &watch->odometers[pair->second];
        hr_lanes travel = hr_select(moving, first->travel + second->travel, hr_splat(-INFINITY));
        if (!hr_any(hr_less(watch->due[number], travel))) {
            continue;
        }
        float reach = robot->capsules[pair->first].reach + robot->capsules[pair->second].reach;
        hr_lanes gap = hr_vecs_length(hr_vecs_sub(first->middle, second->middle)) - reach;
        watch->due[number] = hr_max(watch->due[number], travel + gap - HR_CUSHION);
        if (!hr_look_at(robot, nodes, watch, number, travel, NULL)) {
            continue;
        }
        hr_encounter met = {.depth = hr_splat(-HR_CUSHION)};
        hr_lanes soonest = hr_splat(INFINITY);
        bool near = false;
        for (int inner = number + 1; inner <= number + pair->inside; inner++) {
            near |= hr_look_at(robot, nodes, watch, inner, travel, &met);
            soonest = hr_min(soonest, watch->due[inner]);
        }
        watch->due[number] = hr_max(watch->due[number], soonest);
        if (near) {
            hr_part(robot, nodes, pair->first, pair->second, &met);
        }
    }
}
