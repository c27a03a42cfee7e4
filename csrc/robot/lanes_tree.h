/* One Gauss-Newton step for a whole robot, in time linear in its hinges. For kernels only.
 *
 * Every term of the cost is a spring on one node, so the normal equations have the form of a tree
 * of rigid bodies, and are solved as its dynamics are: by articulated bodies. A motion is six
 * numbers, a turn about the frame's origin and then a shift. */
#pragma once

#include "math/lanes_geometry.h"
#include "math/lanes_trig.h"
#include "robot/course.h"
#include "robot/tuning.h"

typedef struct {
    hr_lanes stiffness[21]; /* a lower triangle, by rows */
    hr_lanes force[6];
} hr_springs;

typedef struct {
    hr_vecs x, y, z, shift; /* takes the rest pose to the current one */
    hr_lanes angle, low, high, idle;
    hr_lanes screw[6]; /* the motion of one radian */
    hr_lanes coupling[6], free_step;
    hr_lanes torque, resistance; /* of springs on the hinge itself */
    hr_mask pressed;             /* against a bound, by the last step */
    bool loaded; /* most nodes have no springs, and theirs are then neither cleared nor read */
    hr_springs springs;
} hr_tree_node;

_Static_assert(sizeof(hr_tree_node) <= HR_NODE_LANES * sizeof(hr_lanes),
               "the scratch holds the nodes");

#if HR_LANES > 1
#define HR_UNROLLED _Pragma("GCC unroll 6")
#else
#define HR_UNROLLED
#endif

HR_INLINE int hr_entry(int row, int column) {
    return row > column ? row * (row + 1) / 2 + column : column * (column + 1) / 2 + row;
}

HR_INLINE hr_vecs hr_fixed(const float v[3]) {
    return (hr_vecs){hr_splat(v[0]), hr_splat(v[1]), hr_splat(v[2])};
}

HR_INLINE hr_vecs hr_turned(const hr_tree_node *node, hr_vecs v) {
    return (hr_vecs){node->x.x * v.x + node->y.x * v.y + node->z.x * v.z,
                     node->x.y * v.x + node->y.y * v.y + node->z.y * v.z,
                     node->x.z * v.x + node->y.z * v.y + node->z.z * v.z};
}

HR_INLINE hr_vecs hr_placed(const hr_tree_node *node, hr_vecs point) {
    return hr_vecs_add(node->shift, hr_turned(node, point));
}

HR_INLINE void hr_set_screw(hr_lanes *screw, hr_vecs first, hr_vecs second) {
    screw[0] = first.x, screw[1] = first.y, screw[2] = first.z;
    screw[3] = second.x, screw[4] = second.y, screw[5] = second.z;
}

HR_INLINE void hr_clear_springs(hr_tree_node *node) {
    node->torque = node->resistance = hr_splat(0);
    node->loaded = false;
}

/* Zeros that are computed, or the compiler would clear them with a slow string instruction. */
HR_INLINE void hr_slacken(hr_springs *springs, hr_lanes anything) {
    hr_lanes zero = anything * 0.0f;
    HR_UNROLLED for (int i = 0; i < 6; i++) {
        springs->force[i] = zero;
        HR_UNROLLED for (int j = 0; j <= i; j++) {
            springs->stiffness[hr_entry(i, j)] = zero;
        }
    }
}

HR_INLINE hr_springs *hr_springs_of(hr_tree_node *node) {
    if (!node->loaded) {
        hr_slacken(&node->springs, node->shift.x);
        node->loaded = true;
    }
    return &node->springs;
}

HR_INLINE void hr_add_springs(hr_springs *restrict sum, const hr_springs *restrict more) {
    HR_UNROLLED for (int i = 0; i < 6; i++) {
        sum->force[i] += more->force[i];
        HR_UNROLLED for (int j = 0; j <= i; j++) {
            sum->stiffness[hr_entry(i, j)] += more->stiffness[hr_entry(i, j)];
        }
    }
}

/* Places every node, and takes all springs off it. */
static void hr_pose_nodes(const hr_robot *robot, hr_poses root, hr_tree_node *nodes) {
    nodes->x = hr_quats_rotate(root.rotation, hr_vecs_splat(HR_AXIS_X));
    nodes->y = hr_quats_rotate(root.rotation, hr_vecs_splat(HR_AXIS_Y));
    nodes->z = hr_vecs_cross(nodes->x, nodes->y);
    nodes->shift = root.position;
    hr_clear_springs(nodes);
    for (int number = 1; number < robot->nodes; number++) {
        const hr_hinge *hinge = &robot->hinges[number];
        const hr_tree_node *parent = &nodes[hinge->parent];
        hr_tree_node *node = &nodes[number];
        hr_sin_cos turn = hr_sincos(node->angle);
        hr_vecs own = hr_fixed(hinge->axis), axis = hr_turned(parent, own);
        hr_vecs s = hr_vecs_scale(own, turn.sin), k = hr_vecs_scale(own, 1.0f - turn.cos);
        node->x = hr_turned(
            parent, (hr_vecs){k.x * own.x + turn.cos, k.x * own.y + s.z, k.x * own.z - s.y});
        node->y = hr_turned(
            parent, (hr_vecs){k.y * own.x - s.z, k.y * own.y + turn.cos, k.y * own.z + s.x});
        node->z = hr_vecs_cross(node->x, node->y);
        hr_vecs anchor = hr_placed(parent, hr_fixed(hinge->anchor));
        node->shift = hr_vecs_sub(anchor, hr_turned(node, hr_fixed(hinge->anchor)));
        hr_set_screw(node->screw, axis, hr_vecs_cross(anchor, axis));
        hr_clear_springs(node);
    }
}

/* A spring that wants a point to move `distance` along a unit vector. */
HR_INLINE void hr_push(hr_tree_node *node, hr_vecs point, hr_vecs way, hr_lanes distance,
                       hr_lanes weight) {
    hr_springs *springs = hr_springs_of(node);
    hr_lanes row[6];
    hr_set_screw(row, hr_vecs_cross(point, way), way);
    HR_UNROLLED for (int i = 0; i < 6; i++) {
        hr_lanes weighted = weight * row[i];
        springs->force[i] += weighted * distance;
        HR_UNROLLED for (int j = 0; j <= i; j++) {
            springs->stiffness[hr_entry(i, j)] += weighted * row[j];
        }
    }
}

/* The same along a world axis, where half of the terms are zero. */
HR_INLINE void hr_push_along(hr_tree_node *node, hr_vecs point, int axis, hr_lanes distance,
                             hr_lanes weight) {
    hr_springs *springs = hr_springs_of(node);
    hr_lanes place[] = {point.x, point.y, point.z};
    int rows[] = {(axis + 1) % 3, (axis + 2) % 3, axis + 3};
    hr_lanes row[] = {place[rows[1]], -place[rows[0]], hr_splat(1)};
    HR_UNROLLED for (int i = 0; i < 3; i++) {
        hr_lanes weighted = weight * row[i];
        springs->force[rows[i]] += weighted * distance;
        HR_UNROLLED for (int j = 0; j <= i; j++) {
            springs->stiffness[hr_entry(rows[i], rows[j])] += weighted * row[j];
        }
    }
}

/* A spring that turns one unit vector toward another. */
HR_INLINE void hr_turn_toward(hr_tree_node *node, hr_vecs own, hr_vecs wanted, hr_lanes weight) {
    hr_springs *springs = hr_springs_of(node);
    hr_vecs torque = hr_vecs_cross(own, wanted);
    hr_lanes v[] = {own.x, own.y, own.z}, t[] = {torque.x, torque.y, torque.z};
    HR_UNROLLED for (int i = 0; i < 3; i++) {
        springs->force[i] += weight * t[i];
        springs->stiffness[hr_entry(i, i)] += weight;
        HR_UNROLLED for (int j = 0; j <= i; j++) {
            springs->stiffness[hr_entry(i, j)] -= weight * v[i] * v[j];
        }
    }
}

/* Takes from the springs on a node what its hinge can yield; its parent gets the rest. A hinge that
 * is pressed against its bound yields nothing. */
HR_INLINE void hr_fold(hr_tree_node *restrict node, hr_springs *restrict springs, float idle_weight,
                       float damping) {
    hr_lanes resistance = node->resistance + (damping + idle_weight), coupling[6];
    hr_lanes torque = node->torque + idle_weight * (node->idle - node->angle);
    HR_UNROLLED for (int i = 0; i < 6; i++) {
        coupling[i] = hr_splat(0);
        HR_UNROLLED for (int j = 0; j < 6; j++) {
            coupling[i] += springs->stiffness[hr_entry(i, j)] * node->screw[j];
        }
        resistance += coupling[i] * node->screw[i];
        torque += springs->force[i] * node->screw[i];
    }
    hr_lanes give = 1.0f / hr_max(resistance, hr_splat(damping));
    node->free_step = torque * give;
    hr_lanes yielded = hr_select(node->pressed, hr_splat(0), node->free_step);
    HR_UNROLLED for (int i = 0; i < 6; i++) {
        node->coupling[i] = coupling[i] * give;
        hr_lanes share = hr_select(node->pressed, hr_splat(0), node->coupling[i]);
        springs->force[i] -= coupling[i] * yielded;
        HR_UNROLLED for (int j = 0; j <= i; j++) {
            springs->stiffness[hr_entry(i, j)] -= share * coupling[j];
        }
    }
}

/* Turns the root's force into its motion, by elimination. */
HR_INLINE void hr_free_motion(hr_springs *root, float damping) {
    hr_lanes *matrix = root->stiffness, *x = root->force, give[6];
    HR_UNROLLED for (int i = 0; i < 6; i++) {
        give[i] = 1.0f / (hr_max(matrix[hr_entry(i, i)], hr_splat(0)) + damping);
        HR_UNROLLED for (int j = i + 1; j < 6; j++) {
            hr_lanes share = matrix[hr_entry(j, i)] * give[i];
            x[j] -= share * x[i];
            HR_UNROLLED for (int k = i + 1; k <= j; k++) {
                matrix[hr_entry(j, k)] -= share * matrix[hr_entry(k, i)];
            }
        }
    }
    HR_UNROLLED for (int i = 5; i >= 0; i--) {
        HR_UNROLLED for (int j = i + 1; j < 6; j++) {
            x[i] -= matrix[hr_entry(j, i)] * x[j];
        }
        x[i] *= give[i];
    }
}

HR_INLINE hr_lanes hr_within_reach(hr_lanes step, hr_lanes reach) {
    return hr_min(hr_max(step, -reach), reach);
}

/* Moves the root and the hinges as the springs ask, each by `reach` at most. Returns the largest
 * step. */
static hr_lanes hr_relax(const hr_robot *robot, hr_poses *root, hr_tree_node *nodes,
                         float idle_weight, float damping, hr_lanes reach) {
    hr_springs handed; /* down a chain of nodes */
    hr_slacken(&handed, reach);
    for (int number = robot->nodes - 1; number > 0; number--) {
        const hr_hinge *hinge = &robot->hinges[number];
        if (nodes[number].loaded) {
            hr_add_springs(&handed, &nodes[number].springs);
        }
        hr_fold(&nodes[number], &handed, idle_weight, damping);
        bool is_shoulder = hinge->parent == hinge->chest; /* an arm does not pull the body about */
        if (is_shoulder || hinge->parent != number - 1) {
            if (!is_shoulder) {
                hr_add_springs(hr_springs_of(&nodes[hinge->parent]), &handed);
            }
            hr_slacken(&handed, reach);
        }
    }
    hr_add_springs(&handed, hr_springs_of(nodes));
    hr_free_motion(&handed, damping);
    hr_lanes *motion = nodes->coupling; /* once a node has moved, this holds its motion */
    HR_UNROLLED for (int i = 0; i < 6; i++) {
        motion[i] = hr_within_reach(handed.force[i], reach);
    }
    hr_vecs turn = {motion[0], motion[1], motion[2]};
    hr_vecs shift = hr_vecs_add((hr_vecs){motion[3], motion[4], motion[5]},
                                hr_vecs_cross(turn, root->position));
    hr_quats half = {turn.x * 0.5f, turn.y * 0.5f, turn.z * 0.5f, hr_splat(1)};
    root->position = hr_vecs_add(root->position, shift);
    root->rotation = hr_quats_normalize(hr_quats_mul(half, root->rotation));
    hr_lanes largest = hr_max(hr_vecs_length(turn), hr_vecs_length(shift));
    for (int number = 1; number < robot->nodes; number++) {
        hr_tree_node *node = &nodes[number];
        const hr_lanes *carried = nodes[robot->hinges[number].parent].coupling;
        hr_lanes step = node->free_step;
        HR_UNROLLED for (int i = 0; i < 6; i++) {
            step -= node->coupling[i] * carried[i];
        }
        hr_lanes wish = node->angle + hr_within_reach(step, reach);
        hr_lanes angle = hr_min(hr_max(wish, node->low), node->high);
        node->pressed = hr_less(wish, node->low) | hr_less(node->high, wish);
        step = angle - node->angle;
        node->angle = angle;
        largest = hr_max(largest, hr_abs(step));
        HR_UNROLLED for (int i = 0; i < 6; i++) {
            node->coupling[i] = carried[i] + node->screw[i] * step;
        }
    }
    return largest;
}
