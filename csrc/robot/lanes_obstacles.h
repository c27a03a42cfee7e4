/* The springs that keep a robot above the floor and out of itself. For kernels only. */
#pragma once

#include "robot/lanes_tree.h"

enum { HR_LIST_CHUNK = 8 }; /* `listed` has this much room past its end */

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
    int32_t *listed;        /* [pairs] those that are left to look at */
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
                         depth = hr_clamp(-height, 0, HR_LONGEST_PUSH);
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

typedef struct {
    hr_vecs middle, axis;
    float half;
} hr_segments;

HR_INLINE hr_segments hr_segment_of(const hr_tree_node *node, const hr_robot_capsule *capsule) {
    return (hr_segments){hr_placed(node, hr_fixed(capsule->middle)),
                         hr_turned(node, hr_fixed(capsule->axis)), capsule->half};
}

/* From the nearest point of `b` to that of `a`, which goes into `point`. */
HR_INLINE hr_vecs hr_gap(const hr_segments *a, const hr_segments *b, hr_vecs *point) {
    hr_vecs apart = hr_vecs_sub(a->middle, b->middle);
    hr_lanes ab = hr_vecs_dot(a->axis, b->axis);
    hr_lanes on_a = hr_vecs_dot(a->axis, apart), on_b = hr_vecs_dot(b->axis, apart);
    hr_lanes s = hr_clamp((ab * on_b - on_a) / (1.001f - ab * ab), -a->half, a->half);
    hr_lanes t = hr_clamp(ab * s + on_b, -b->half, b->half);
    hr_vecs along = hr_vecs_scale(a->axis, hr_clamp(ab * t - on_a, -a->half, a->half));
    *point = hr_vecs_add(a->middle, along);
    return hr_vecs_sub(hr_vecs_add(apart, along), hr_vecs_scale(b->axis, t));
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

/* Each of two nodes goes a share of the way, by how freely its part moves. */
HR_INLINE void hr_part(const hr_robot *robot, hr_tree_node *nodes, int first, int second,
                       const hr_encounter *met, const hr_lanes *freedoms) {
    const hr_hinge *one = &robot->hinges[first], *other = &robot->hinges[second];
    hr_lanes share = 1.0f / (met->nearness + 1e-12f);
    hr_vecs point = hr_placed(&nodes[first], hr_vecs_scale(met->point, share)),
            way = hr_vecs_unit(hr_turned(&nodes[first], hr_vecs_scale(met->way, share)));
    hr_lanes weight = HR_COLLISION_WEIGHT * hr_min(hr_nearness(met->depth), hr_splat(HR_HARDENING));
    hr_lanes depth = hr_clamp(met->depth, 0, HR_LONGEST_PUSH);
    int above = second;
    while (above > first) {
        above = robot->hinges[above].parent;
    }
    if (above == first && (one->chest < 0) == (other->chest < 0)) {
        hr_lanes row[6];
        hr_set_screw(row, hr_vecs_cross(point, way), way);
        hr_unfold(robot, nodes, first, second, row, depth, weight);
        return;
    }
    share = freedoms[one->part] / (freedoms[one->part] + freedoms[other->part]);
    hr_lanes rest = 1.0f - share;
    hr_push(&nodes[first], point, way, depth * share, weight * hr_min(2.0f * share, hr_splat(1)));
    hr_push(&nodes[second], point, way, -depth * rest, weight * hr_min(2.0f * rest, hr_splat(1)));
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
        hr_lanes step =
            hr_vecs_length(hr_vecs_sub(middle, last->middle)) +
            (bound->half + bound->radius) * hr_sqrt(hr_vecs_dot(x, x) + hr_vecs_dot(y, y));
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

HR_INLINE hr_lanes hr_travel_of(const hr_watch *watch, const hr_capsule_pair *bounds,
                                hr_mask moving) {
    return hr_select(
        moving, watch->odometers[bounds->first].travel + watch->odometers[bounds->second].travel,
        hr_splat(-INFINITY));
}

/* Notes how wide a pair's gap is at least, and tells whether it may still be near. */
HR_INLINE bool hr_postpone(const hr_watch *watch, int number, hr_lanes travel, hr_lanes gap) {
    watch->due[number] = hr_max(watch->due[number], travel + gap - HR_CUSHION);
    return hr_any(hr_less(watch->due[number], travel));
}

/* A number, or -1. Sieves mark in place and close the gaps afterwards: a branch, or a store whose
 * address waits for the test, would keep the tests from overlapping. */
HR_INLINE int32_t hr_marked(int32_t number, bool kept) {
    return number | (kept - 1);
}

HR_INLINE int hr_close_gaps(int32_t *listed, int count) {
    int kept = 0;
    for (int first = 0; first < count; first += HR_LIST_CHUNK) {
        int32_t chunk[HR_LIST_CHUNK];
        for (int i = 0; i < HR_LIST_CHUNK; i++) {
            chunk[i] = hr_marked(listed[first + i], first + i < count);
        }
        for (int i = 0; i < HR_LIST_CHUNK; i++) {
            listed[kept] = chunk[i];
            kept += chunk[i] >= 0;
        }
    }
    return kept;
}

/* Lists the pairs of nodes that are near: by their travel, by spheres, and by capsules. */
HR_INLINE int hr_sift(const hr_robot *robot, const hr_tree_node *nodes, const hr_watch *watch,
                      hr_mask moving) {
    int32_t *listed = watch->listed, count = 0;
    for (; count < robot->pair_count && robot->pairs[count].end; count++) {
        hr_lanes travel = hr_travel_of(watch, &robot->pairs[count], moving);
        listed[count] = hr_marked(count, hr_any(hr_less(watch->due[count], travel)));
    }
    count = hr_close_gaps(listed, count);
    for (int place = 0; place < count; place++) {
        int number = listed[place];
        const hr_capsule_pair *pair = &robot->pairs[number];
        float reach =
            pair->apart + robot->capsules[pair->first].half + robot->capsules[pair->second].half;
        hr_lanes gap = hr_vecs_length(hr_vecs_sub(watch->odometers[pair->first].middle,
                                                  watch->odometers[pair->second].middle));
        hr_lanes travel = hr_travel_of(watch, pair, moving);
        listed[place] = hr_marked(number, hr_postpone(watch, number, travel, gap - reach));
    }
    count = hr_close_gaps(listed, count);
    for (int place = 0; place < count; place++) {
        int number = listed[place];
        const hr_capsule_pair *pair = &robot->pairs[number];
        hr_segments a = hr_segment_of(&nodes[pair->first], &robot->capsules[pair->first]);
        hr_segments b = hr_segment_of(&nodes[pair->second], &robot->capsules[pair->second]);
        hr_vecs point;
        hr_lanes gap = hr_vecs_length(hr_gap(&a, &b, &point)) - pair->apart;
        hr_lanes travel = hr_travel_of(watch, pair, moving);
        listed[place] = hr_marked(number, hr_postpone(watch, number, travel, gap));
    }
    return hr_close_gaps(listed, count);
}

HR_INLINE hr_vecs hr_unturned(const hr_tree_node *node, hr_vecs v) {
    return (hr_vecs){hr_vecs_dot(node->x, v), hr_vecs_dot(node->y, v), hr_vecs_dot(node->z, v)};
}

/* Measures in the rest pose of the first node, where its capsules need not be placed. */
HR_INLINE hr_encounter hr_encounter_of(const hr_robot *robot, const hr_tree_node *one,
                                       const hr_tree_node *other, const hr_watch *watch,
                                       const int32_t *pairs, int count, hr_lanes travel) {
    hr_encounter met = {.depth = hr_splat(-HR_CUSHION)};
    for (int each = 0; each < count;) {
        int second = robot->pairs[pairs[each]].second;
        hr_segments b = hr_segment_of(other, &robot->capsules[second]);
        b.middle = hr_unturned(one, hr_vecs_sub(b.middle, one->shift));
        b.axis = hr_unturned(one, b.axis);
        for (; each < count && robot->pairs[pairs[each]].second == second; each++) {
            const hr_capsule_pair *pair = &robot->pairs[pairs[each]];
            const hr_robot_capsule *capsule = &robot->capsules[pair->first];
            hr_segments a = {hr_fixed(capsule->middle), hr_fixed(capsule->axis), capsule->half};
            hr_vecs point, gap = hr_gap(&a, &b, &point);
            hr_lanes depth = pair->apart - hr_vecs_length(gap), near = hr_nearness(depth);
            hr_postpone(watch, pairs[each], travel, -depth);
            met.point = hr_vecs_add(met.point, hr_vecs_scale(point, near));
            met.way = hr_vecs_add(met.way, hr_vecs_scale(gap, near));
            met.nearness += near;
            met.depth = hr_max(met.depth, depth);
        }
    }
    return met;
}

/* Only what cannot be near is skipped, so no lane's result depends on another lane. */
static void hr_meet_itself(const hr_robot *robot, hr_tree_node *nodes, const hr_watch *watch,
                           const hr_lanes *freedoms, hr_mask moving) {
    hr_read_odometers(robot, nodes, watch);
    int count = hr_sift(robot, nodes, watch, moving);
    for (int place = 0; place < count; place++) {
        const hr_capsule_pair *bounds = &robot->pairs[watch->listed[place]];
        hr_lanes travel = hr_travel_of(watch, bounds, moving);
        int32_t *inner = watch->listed + count, due = 0;
        for (int number = bounds->start; number < bounds->end; number++) {
            inner[due++] = hr_marked(number, hr_any(hr_less(watch->due[number], travel)));
        }
        due = hr_close_gaps(inner, due);
        hr_encounter met = hr_encounter_of(robot, &nodes[bounds->first], &nodes[bounds->second],
                                           watch, inner, due, travel);
        if (hr_any(hr_less(hr_splat(0), met.nearness))) {
            hr_part(robot, nodes, bounds->first, bounds->second, &met, freedoms);
        }
    }
}
