/* The state that the steps of planning share. Each step gives some target bones their world
 * rotation as a term; plan.c then derives the locals. */
#pragma once

#include "solve/canonical.h"
#include "solve/compiler.h"
#include "solve/plan.h"

typedef struct {
    bool driven; /* otherwise the bone keeps its reference pose on its carrier */
    hr_term world;
    int32_t position; /* the register of its local translation, or HR_NONE */
} hr_drive;

typedef struct {
    hr_canonical source, target;
    const hr_preset *preset;
    const hr_plan_options *options;
    hr_plan *plan;
    hr_compiler compiler;
    hr_drive *drive;            /* [target bones] */
    hr_quat target_from_source; /* between the two character frames */
} hr_planner;

/* transfer.c */
/* Decides a role's mode, and records it and its reason in the plan. */
hr_mode hr_choose_mode(hr_planner *planner, int role);
/* The world rotation that a mode prescribes for a target bone that follows a source bone. */
hr_term hr_transfer(const hr_planner *planner, hr_mode mode, int32_t source_bone,
                    int32_t target_bone);
/* Lets the role's target bone follow its source bone, if both exist. */
void hr_transfer_role(hr_planner *planner, int role);
void hr_drive_bone(hr_planner *planner, int32_t target_bone, hr_term world);
/* A target bone's world rotation under the steps so far; the identity for -1. */
hr_term hr_target_world(const hr_planner *planner, int32_t target_bone);
/* A target bone's reference pose relative to its carrier. */
hr_pose hr_carried_pose(const hr_body *body, int32_t bone);

/* spine.c, fingers.c and placement.c, in the order in which they must run */
void hr_plan_spine_and_neck(hr_planner *planner);
void hr_plan_fingers(hr_planner *planner);
void hr_plan_positions(hr_planner *planner);
