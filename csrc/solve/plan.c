/* Runs the steps of planning, and derives each moving bone's local pose from the world terms. */
#include <stdlib.h>
#include <string.h>

#include "solve/planner.h"

static double choose_scale(const hr_planner *planner, double given, hr_size size) {
    double ratio = size(planner->target.body) / size(planner->source.body);
    return !isnan(given) ? given : isfinite(ratio) && ratio > 0 ? ratio : 1;
}

static void choose_scales(hr_planner *planner) {
    planner->plan->horizontal_scale =
        choose_scale(planner, planner->options->horizontal_scale, planner->preset->horizontal_size);
    planner->plan->vertical_scale =
        choose_scale(planner, planner->options->vertical_scale, planner->preset->vertical_size);
}

static void plan_rotations(hr_planner *planner) {
    hr_transfer_role(planner, HR_HIPS);
    hr_plan_spine_and_neck(planner);
    for (int role = HR_HEAD; role < HR_BODY_ROLES; role++) {
        hr_transfer_role(planner, role);
    }
    hr_plan_fingers(planner);
}

static void write_pose(float *numbers, hr_pose pose) {
    const double wide[HR_POSE_WIDTH] = {pose.position.x, pose.position.y, pose.position.z,
                                        pose.rotation.x, pose.rotation.y, pose.rotation.z,
                                        pose.rotation.w};
    for (int i = 0; i < HR_POSE_WIDTH; i++) {
        numbers[i] = (float)wide[i];
    }
}

static void plan_outputs(hr_planner *planner) {
    const hr_rig *rig = &planner->target.body->rig;
    hr_program *program = &planner->plan->program;
    for (int32_t bone = 0; bone < rig->tree.bones; bone++) {
        const hr_drive *drive = &planner->drive[bone];
        write_pose(program->reference + (size_t)bone * HR_POSE_WIDTH, rig->reference[bone]);
        if (!drive->driven && drive->position == HR_NONE) {
            continue;
        }
        hr_value local =
            hr_relative(&planner->compiler, hr_target_world(planner, rig->tree.parent[bone]),
                        hr_target_world(planner, bone));
        if (local.reg == HR_NONE) {
            local.reg =
                hr_emit_value(&planner->compiler, (hr_value){HR_IDENTITY, HR_NONE, HR_IDENTITY});
        }
        hr_output *output = &program->outputs[program->output_count++];
        *output = (hr_output){.rotation = local.reg, .position = drive->position, .bone = bone};
        hr_product_matrix(local.left, local.right, output->matrix);
    }
}

static void plan_loads(hr_program *program) {
    for (int32_t bone = 0; bone < program->source_bones; bone++) {
        bool by_op = false, by_output = false;
        for (int32_t at = 0; at < program->op_count; at++) {
            by_op |= hr_op_reads(&program->ops[at], bone);
        }
        for (int32_t at = 0; at < program->output_count; at++) {
            by_output |= program->outputs[at].rotation == bone;
        }
        if (by_op || !by_output) {
            program->loads[program->load_count++] = bone;
        }
    }
}

/* Between two worlds, only the roots' rotations and the hips' position differ. */
static void plan_copy(hr_planner *planner) {
    assert(planner->plan->program.source_bones == planner->plan->program.target_bones);
    planner->plan->program.copies = !planner->options->turns_world;
    for (int32_t bone = 0; bone < planner->plan->program.target_bones; bone++) {
        hr_drive_bone(planner, bone, (hr_term){planner->target_from_source, bone, HR_IDENTITY});
    }
    for (int role = 0; role < HR_ROLES; role++) {
        if (hr_has_role(planner->target.body, role)) {
            hr_choose_mode(planner, role);
            planner->plan->reason[role] = HR_BY_COPY;
        }
    }
}

static bool run_steps(hr_planner *planner, const hr_body *source, const hr_body *target) {
    hr_program *program = &planner->plan->program;
    size_t bones = (size_t)target->rig.tree.bones;
    program->source_bones = source->rig.tree.bones;
    program->target_bones = target->rig.tree.bones;
    program->loads = calloc((size_t)program->source_bones, sizeof *program->loads);
    program->outputs = calloc(bones, sizeof *program->outputs);
    program->reference = calloc(bones * HR_POSE_WIDTH, sizeof *program->reference);
    planner->drive = calloc(bones, sizeof *planner->drive);
    if (!program->loads || !program->outputs || !program->reference || !planner->drive ||
        !hr_canonical_create(&planner->source, source, target, planner->preset) ||
        !hr_canonical_create(&planner->target, target, source, planner->preset) ||
        !hr_compiler_begin(&planner->compiler, program, &source->rig.tree)) {
        return false;
    }
    for (size_t bone = 0; bone < bones; bone++) {
        planner->drive[bone].position = HR_NONE;
    }
    memset(planner->plan->mode, HR_NO_MODE, sizeof planner->plan->mode);
    choose_scales(planner);
    if (planner->options->changes_nothing && planner->preset->copies_equal_rigs) {
        plan_copy(planner);
    } else {
        plan_rotations(planner);
    }
    if (!program->copies) {
        hr_plan_positions(planner);
        plan_outputs(planner);
        plan_loads(program);
    }
    return !planner->compiler.out_of_memory;
}

hr_plan *hr_plan_create(const hr_body *source, const hr_body *target,
                        const hr_plan_options *options) {
    hr_planner planner = {
        .options = options,
        .plan = calloc(1, sizeof(hr_plan)),
        .target_from_source = hr_mul(target->frame, hr_inverse(source->frame)),
        .preset = options->preset,
    };
    if (planner.plan && !run_steps(&planner, source, target)) {
        hr_plan_destroy(planner.plan);
        planner.plan = NULL;
    }
    hr_compiler_end(&planner.compiler);
    hr_canonical_destroy(&planner.source);
    hr_canonical_destroy(&planner.target);
    free(planner.drive);
    return planner.plan;
}

void hr_plan_destroy(hr_plan *plan) {
    if (plan) {
        free(plan->program.loads);
        free(plan->program.ops);
        free(plan->program.outputs);
        free(plan->program.reference);
    }
    free(plan);
}
