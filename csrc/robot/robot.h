/* Fits a robot's hinges to the motion of a human of its own proportions, the stand-in.
 *
 * A node is all that one hinge moves; node 0 is the free root. Points and directions of the robot
 * are given as they lie in its rest pose, from the middle of its hips. Lengths are in legs, and Z
 * is up. Every field is four bytes wide, so that NumPy can lay the tables out. */
#pragma once

#include <stddef.h>

#include "math/backend.h"

enum {
    HR_ROBOT_SEEDS = 4,
    HR_ROBOT_PARTS = 5, /* the trunk, the left leg and arm, the right leg and arm */
    HR_SOLE_BALLS = 8,
    HR_FOOT_CONTACTS = 4 /* left heel, left toe, right heel, right toe */
};

typedef struct {
    int32_t parent; /* lower than its own number */
    int32_t part, bone;
    int32_t chest; /* the node that carries it, if it is of an arm; else -1 */
    float axis[3], anchor[3];
    float bone_axis[3], bone_anchor[3]; /* the same in the bone's frame and the rig's units */
    float low, high, speed;             /* radians from the rest pose, and per second */
    float seeds[HR_ROBOT_SEEDS];        /* the first is also where an idle hinge stays */
} hr_hinge;

/* A direction of a node that should follow one of a bone of the stand-in. */
typedef struct {
    int32_t node, bone;
    int32_t contacts; /* bits; while all of these are planted, the direction is level */
    float weight, own[3], wanted[3];
} hr_aim;

typedef struct {
    int32_t node;
    float centre[3], radius;
} hr_robot_ball;

/* The balls of one node that must stay above the floor. */
typedef struct {
    hr_robot_ball bound;
    int32_t first, end;
} hr_hull;

typedef struct {
    int32_t node;
    float middle[3], axis[3], half, radius; /* half: of its length */
} hr_robot_capsule;

typedef struct {
    int32_t first, second; /* capsules */
    int32_t start, end;    /* of a pair of whole nodes: the pairs inside it; else 0 */
    float apart;           /* the least distance between their axes */
} hr_capsule_pair;

typedef struct {
    int32_t nodes, aim_count, hull_count, capsule_count, pair_count, bones;
    const hr_hinge *hinges; /* [nodes]; the root's is unused */
    const hr_aim *aims;
    const hr_robot_ball *balls;
    const hr_hull *hulls;
    const hr_robot_capsule *capsules; /* the first `nodes` each take in all others of that node */
    const hr_capsule_pair *pairs;     /* those of whole nodes come first */
    const hr_robot_ball *soles;       /* [2][HR_SOLE_BALLS]; the big toe first */
    const float *rest;       /* [bones][7] local poses; the root's is from the middle of the hips */
    int32_t pelvis, feet[2]; /* nodes */
    int32_t root_follows;    /* a bone of the stand-in, whose bone 0 is its hips */
    float root_turn[4];      /* from the rest pose to the T-pose */
    float leg;               /* in the rig's units */
} hr_robot;

typedef struct {
    ptrdiff_t frames;
    int32_t stand_in_bones;
    float fps;
    const float *stand_in;   /* [frames][stand_in_bones][7] world poses, in the rig's units */
    const uint8_t *contacts; /* [frames][HR_FOOT_CONTACTS] */
    bool has_floor;
    float *poses; /* [frames][bones][7]; the result */
} hr_robot_job;

size_t hr_robot_scratch_bytes(const hr_robot *robot, const hr_robot_job *job);

/* `scratch` is aligned, and there is at least one frame. */
typedef void hr_drive_robot_fn(const hr_robot *robot, const hr_robot_job *job, void *scratch);
HR_DECLARE_KERNEL(hr_drive_robot_fn, hr_drive_robot);
