/* The only translations that move: the hips', and those of bones that hang outside their limb. */
#include <stdlib.h>

#include "solve/planner.h"

/* A sum of constant offsets, each turned by a moving rotation. */
typedef struct {
    struct lever {
        hr_term rotation;
        hr_vec offset;
    } * lever; /* [count], with room for one per target bone and one for the world */
    int32_t count;
    double hips_weight; /* how often the hips' world position is part of the sum */
} lever_sum;

static void add_lever(lever_sum *sum, hr_term rotation, hr_vec offset) {
    int32_t at = 0;
    while (at < sum->count && !hr_move_together(sum->lever[at].rotation, rotation)) {
        at++;
    }
    if (at == sum->count) {
        sum->lever[sum->count++] =
            (struct lever){{rotation.left, rotation.node, HR_IDENTITY}, HR_ORIGIN};
    }
    sum->lever[at].offset = hr_add(sum->lever[at].offset, hr_rotate(rotation.right, offset));
}

/* Adds a multiple of a target bone's world position; -1 is the origin. */
static void add_joint(const hr_planner *planner, lever_sum *sum, int32_t bone, double weight) {
    const hr_body *body = planner->target.body;
    for (; bone >= 0 && bone != body->rig.bone[HR_HIPS]; bone = body->carrier[bone]) {
        add_lever(sum, hr_target_world(planner, body->carrier[bone]),
                  hr_scale(hr_carried_pose(body, bone).position, weight));
    }
    sum->hips_weight += bone >= 0 ? weight : 0;
}

static int32_t emit_levers(hr_compiler *compiler, const lever_sum *sum, int32_t total) {
    for (int32_t at = 0; at < sum->count; at++) {
        struct lever lever = sum->lever[at];
        if (hr_length(lever.offset) > 0) {
            hr_value rotation = hr_relative(compiler, HR_WORLD, lever.rotation);
            total = hr_emit_sum(
                compiler, total,
                hr_emit_rotated(compiler, rotation, hr_emit_vector(compiler, lever.offset)));
        }
    }
    return total;
}

static int32_t emit_source_joint(hr_planner *planner, int role) {
    const hr_rig *rig = &planner->source.body->rig;
    hr_compiler *compiler = &planner->compiler;
    int32_t total = HR_NONE;
    for (int32_t bone = rig->bone[role]; bone >= 0; bone = rig->tree.parent[bone]) {
        if (total != HR_NONE) {
            total = hr_emit_rotated(compiler, (hr_value){HR_IDENTITY, bone, HR_IDENTITY}, total);
        }
        total = hr_emit_sum(compiler, total,
                            hr_emit(compiler, (hr_op){.code = HR_OP_POSITION, .a = bone}));
    }
    return total;
}

static hr_vec scaled_into_target(const hr_planner *planner, hr_vec travel) {
    hr_vec up = planner->source.body->up;
    hr_vec scaled = hr_add(hr_scale(hr_reject(travel, up), planner->plan->horizontal_scale),
                           hr_scale(up, hr_dot(travel, up) * planner->plan->vertical_scale));
    return hr_rotate(planner->target_from_source, scaled);
}

/* Fills `sum` with the constant and lever parts of the target hips' world position, and returns
 * the rest. */
static int32_t follow_source(hr_planner *planner, lever_sum *sum) {
    const hr_body *source = planner->source.body, *target = planner->target.body;
    hr_vec source_rest = hr_joint(source, HR_HIPS), target_rest = hr_joint(target, HR_HIPS);
    int32_t followed = HR_NONE;
    double weight = planner->preset->follows_mid_hips ? 0.5 : 1;
    if (!planner->preset->follows_mid_hips) {
        followed = emit_source_joint(planner, HR_HIPS);
    } else {
        source_rest = hr_scale(source->up, source->standing_height);
        target_rest = hr_scale(target->up, target->standing_height);
        for (int side = 0; side < HR_SIDES; side++) {
            int thigh = hr_limb_role(side, HR_UPPER_LEG);
            followed = hr_emit_sum(&planner->compiler, followed, emit_source_joint(planner, thigh));
            add_joint(planner, sum, target->rig.bone[thigh], -weight);
        }
    }
    add_lever(sum, HR_WORLD, hr_sub(target_rest, scaled_into_target(planner, source_rest)));
    const hr_vec columns[] = {scaled_into_target(planner, (hr_vec){weight, 0, 0}),
                              scaled_into_target(planner, (hr_vec){0, weight, 0}),
                              scaled_into_target(planner, (hr_vec){0, 0, weight})};
    return hr_emit_linear(&planner->compiler, columns, followed);
}

static void place(hr_planner *planner, lever_sum sum, int32_t bone, int32_t hips_position) {
    hr_compiler *compiler = &planner->compiler;
    int32_t parent = planner->target.body->rig.tree.parent[bone];
    assert(sum.count == 0);
    add_joint(planner, &sum, bone, 1);
    add_joint(planner, &sum, parent, -1);
    int32_t offset = emit_levers(compiler, &sum, sum.hips_weight > 0 ? hips_position : HR_NONE);
    if (offset == HR_NONE) {
        offset = hr_emit_vector(compiler, HR_ORIGIN);
    }
    hr_value parent_from_world = hr_relative(compiler, hr_target_world(planner, parent), HR_WORLD);
    planner->drive[bone].position = hr_emit_rotated(compiler, parent_from_world, offset);
}

void hr_plan_positions(hr_planner *planner) {
    const hr_body *target = planner->target.body;
    const lever_sum empty = {.lever =
                                 calloc((size_t)target->rig.tree.bones + 1, sizeof(struct lever))};
    if (!empty.lever) {
        planner->compiler.out_of_memory = true;
        return;
    }
    lever_sum sum = empty;
    int32_t followed = follow_source(planner, &sum);
    int32_t hips_position = emit_levers(&planner->compiler, &sum, followed);
    for (int32_t bone = 0; bone < target->rig.tree.bones; bone++) {
        if (bone == target->rig.bone[HR_HIPS] ||
            target->carrier[bone] != target->rig.tree.parent[bone]) {
            place(planner, empty, bone, hips_position);
        }
    }
    free(empty.lever);
}
