#include <stdlib.h>

#include "cleanup/pass.h"

static const hr_pass *const PASSES[] = {HR_PASS_TABLE(HR_PASS_ADDRESS)};
enum { TARGET_SETS = 4 };

static hr_vec rest_position(const hr_body *body, int32_t bone) {
    return hr_rest_in_space(body, bone).position;
}

hr_point hr_point_at(hr_bone_set *set, const hr_body *body, int32_t bone, hr_vec place) {
    hr_pose rest = hr_rest_in_space(body, bone);
    hr_vec offset = hr_rotate(hr_inverse(rest.rotation), hr_sub(place, rest.position));
    return (hr_point){hr_include(set, bone), offset};
}

/* Where the ball of the foot is in the rest: the toe joint, else the foot's tip, else a guess. */
static hr_vec ball_of(const hr_body *body, int side, hr_vec heel, hr_vec guess) {
    int32_t foot = hr_limb_bone(body, side, HR_FOOT), toe = hr_limb_bone(body, side, HR_TOE);
    if (toe >= 0) {
        return rest_position(body, toe);
    }
    if (foot >= 0) {
        hr_vec tip = hr_scale(body->rig.tip[foot], 1 / body->leg_length);
        tip = hr_rotate(hr_rest_in_space(body, foot).rotation, tip);
        if (tip.z > HR_SHORTEST_FOOT) {
            return hr_add(heel, tip);
        }
    }
    return (hr_vec){heel.x + guess.x, fmax(heel.y + guess.y, fmin(heel.y, 0)), heel.z + guess.z};
}

/* A leg without a foot stands on the end of its last bone. */
static hr_foot plan_foot(hr_bone_set *set, const hr_body *body, int side, hr_vec usual_ball) {
    int part = HR_FOOT;
    while (hr_limb_bone(body, side, part) < 0) {
        part--;
    }
    int32_t bone = hr_limb_bone(body, side, part);
    hr_vec heel = rest_position(body, bone);
    if (part != HR_FOOT) {
        heel.y = 0;
    }
    hr_vec ball = ball_of(body, side, heel, usual_ball);
    return (hr_foot){{hr_point_at(set, body, bone, heel), hr_point_at(set, body, bone, ball)},
                     {(float)heel.y, (float)ball.y},
                     hr_rest_in_space(body, bone).rotation,
                     hr_sub(heel, ball),
                     hr_limb_bone(body, side, HR_TOE) >= 0};
}

hr_limb hr_plan_limb(hr_bone_set *set, const hr_body *body, int side, int first_part,
                     hr_vec bends_toward) {
    int32_t upper = hr_limb_bone(body, side, first_part);
    int32_t lower = hr_limb_bone(body, side, first_part + 1);
    int32_t end = hr_limb_bone(body, side, first_part + 2);
    if (upper < 0 || lower < 0 || end < 0 || !hr_is_above(set->parent, upper, lower) ||
        !hr_is_above(set->parent, lower, end)) {
        return (hr_limb){0};
    }
    hr_pose top = hr_rest_in_space(body, upper);
    hr_vec joint = rest_position(body, lower), along = hr_sub(joint, top.position);
    if (fmin(hr_length(along), hr_distance(joint, rest_position(body, end))) <
        HR_SHORTEST_SEGMENT) {
        return (hr_limb){0};
    }
    hr_limb limb = {.usable = true, .end = hr_include(set, end)};
    limb.upper = hr_include(set, upper);
    limb.lower = hr_include(set, lower);
    limb.hinge = hr_rotate(hr_inverse(top.rotation), hr_unit(hr_cross(along, bends_toward)));
    return limb;
}

static void plan_source(hr_cleanup_plan *plan, const hr_cleanup_request *request, hr_slot *room) {
    const hr_body *body = request->source;
    plan->source = hr_empty_set(body, body->rig.tree.parent, room);
    for (int side = 0; side < HR_SIDES; side++) {
        hr_foot *foot = &plan->source_foot[side];
        *foot = plan_foot(&plan->source, body, side, (hr_vec){0, -1, HR_DEFAULT_FOOT_LENGTH});
        if (foot->has_toe) { /* its translation may be animated */
            foot->end[HR_BALL] =
                (hr_point){hr_include(&plan->source, hr_limb_bone(body, side, HR_TOE)), HR_ORIGIN};
        }
    }
    /* Face the way that the solver turns the source, but keep the floor level. */
    hr_quat turn = hr_mul3(hr_inverse(request->target->frame), request->turn, body->frame);
    hr_quat heading = hr_about(HR_AXIS_Y, 2 * atan2(turn.y, turn.w));
    plan->source.space_from_world = hr_mul(heading, plan->source.space_from_world);
}

static void plan_legs(hr_cleanup_plan *plan, const hr_cleanup_request *request) {
    const hr_body *body = request->target;
    for (int side = 0; side < HR_SIDES; side++) {
        plan->thigh[side] = hr_include(&plan->legs, hr_limb_bone(body, side, HR_UPPER_LEG));
    }
    for (int side = 0; side < HR_SIDES; side++) {
        hr_vec like_the_source = hr_scale(plan->source_foot[side].heel_from_ball, -1);
        plan->foot[side] = plan_foot(&plan->legs, body, side, like_the_source);
        bool toes = plan->foot[side].has_toe && plan->source_foot[side].has_toe;
        plan->leading_end[side] = toes ? HR_BALL : HR_HEEL;
        if (hr_limb_bone(request->source, side, HR_FOOT) >= 0) {
            plan->leg[side] =
                hr_plan_limb(&plan->legs, body, side, HR_UPPER_LEG, (hr_vec){0, 0, -1});
        }
    }
}

const char *hr_needs_a_leg(void *state, const hr_planning *planning) {
    (void)state;
    return planning->plan->leg[HR_LEFT].usable || planning->plan->leg[HR_RIGHT].usable
               ? NULL
               : "no leg has a foot on the source, and a thigh, shin and foot on the target";
}

bool hr_leads_to_a_role(const hr_planning *planning, int32_t bone) {
    for (int role = 0; role < HR_ROLES; role++) {
        int32_t mapped = planning->request->target->rig.bone[role];
        if (mapped == bone || hr_is_above(planning->plan->parent, bone, mapped)) {
            return true;
        }
    }
    return false;
}

bool hr_add_rider(const hr_planning *planning, int32_t bone, int32_t carrier, bool fixed) {
    hr_cleanup_plan *plan = planning->plan;
    bool rides_already = plan->parent[bone] != plan->real.parent[bone];
    if (rides_already || carrier == bone || carrier == plan->parent[bone] ||
        hr_is_above(plan->parent, bone, carrier)) {
        return false;
    }
    assert(plan->riders < plan->bones);
    assert(plan->trunk.count == 1 || !hr_leads_to_a_role(planning, bone));
    plan->parent[bone] = carrier;
    plan->has_fixed_riders |= fixed;
    hr_pose offset = hr_compose(hr_invert_pose(planning->world[carrier]), planning->world[bone]);
    plan->rider[plan->riders++] = (hr_rider){.bone = bone, .fixed = fixed, .offset = offset};
    return true;
}

static void seat_riders(hr_cleanup_plan *plan) {
    for (hr_rider *rider = plan->rider; rider < plan->rider + plan->riders; rider++) {
        if (!rider->fixed) {
            rider->real_slot = hr_include(&plan->real, rider->bone);
            rider->real_carrier_slot = hr_include(&plan->real, plan->parent[rider->bone]);
        }
        rider->working_slot = hr_include(&plan->working, rider->bone);
        rider->working_parent_slot = hr_include(&plan->working, plan->real.parent[rider->bone]);
    }
}

static void plan_rigs(const hr_planning *planning, hr_pose *world, hr_slot *room) {
    hr_cleanup_plan *plan = planning->plan;
    const hr_cleanup_request *request = planning->request;
    const hr_body *source = request->source, *target = request->target;
    plan->bones = target->rig.tree.bones;
    plan->source_bones = source->rig.tree.bones;
    memcpy(plan->bone, target->rig.bone, sizeof plan->bone);
    memcpy(plan->parent, target->rig.tree.parent, (size_t)plan->bones * sizeof *plan->parent);
    memcpy(world, target->rig.reference, (size_t)plan->bones * sizeof *world);
    hr_to_world(&target->rig.tree, world);
    plan->travel_scale = (float)(request->scale[0] * source->leg_length / target->leg_length);
    plan->height_scale = (float)(request->scale[1] * source->leg_length / target->leg_length);
    plan->standing_height = (float)(target->standing_height / target->leg_length);
    plan->source_standing_height = (float)(source->standing_height / source->leg_length);

    hr_bone_set *sets[TARGET_SETS] = {&plan->real, &plan->working, &plan->trunk, &plan->legs};
    for (int set = 0; set < TARGET_SETS; set++, room += plan->bones + 1) {
        *sets[set] = hr_empty_set(target, plan->parent, room);
    }
    plan->real.parent = target->rig.tree.parent;
    for (int32_t step = 0; step < plan->bones; step++) {
        int32_t bone = target->rig.tree.order[step];
        if (target->carrier[bone] >= 0) {
            hr_add_rider(planning, bone, target->carrier[bone], false);
        }
    }
    hr_include(&plan->trunk, target->rig.bone[HR_HIPS]);
    plan_source(plan, request, room);
    plan_legs(plan, request);
}

static void plan_pass(const hr_planning *planning, int number, void *state) {
    const hr_pass *pass = PASSES[number];
    hr_cleanup_plan *plan = planning->plan;
    for (int input = 0; input < HR_PASSES; input++) {
        assert(!pass->input_at[input] || input < number);
        if (pass->input_at[input] && !plan->state[input]) {
            plan->lacks[number] =
                plan->lacks[input] ? plan->lacks[input] : "a pass that it reads is off";
            return;
        }
    }
    plan->lacks[number] = pass->plan ? pass->plan(state, planning) : NULL;
    plan->state[number] = plan->lacks[number] ? NULL : state;
}

static hr_cleanup_plan *build(hr_arena *from, const hr_cleanup_request *request) {
    size_t bones = (size_t)request->target->rig.tree.bones;
    size_t slots = TARGET_SETS * (bones + 1) + (size_t)request->source->rig.tree.bones + 1;
    hr_cleanup_plan *plan = hr_take(from, sizeof *plan);
    int32_t *parent = hr_take(from, bones * sizeof *parent);
    hr_rider *rider = hr_take(from, bones * sizeof *rider);
    hr_slot *slot_room = hr_take(from, slots * sizeof *slot_room);
    hr_pose *world = hr_take(from, bones * sizeof *world);
    hr_planning planning = {plan, request, world, NULL};
    if (plan) {
        *plan = (hr_cleanup_plan){.parent = parent, .rider = rider};
        plan_rigs(&planning, world, slot_room);
    }
    for (int pass = 0; pass < HR_PASSES; pass++) {
        void *state = hr_take(from, PASSES[pass]->state_bytes);
        planning.room = hr_take(from, PASSES[pass]->room_per_bone * (bones + 1));
        if (plan && request->wanted[pass]) {
            plan_pass(&planning, pass, state);
        }
    }
    return plan;
}

hr_cleanup_plan *hr_cleanup_plan_create(const hr_cleanup_request *request) {
    hr_arena counter = {0};
    build(&counter, request);
    hr_cleanup_plan *plan = build(&(hr_arena){calloc(1, counter.used), 0}, request);
    if (plan) {
        seat_riders(plan);
        /* These hierarchies are the bodies', which the plan may outlive. */
        plan->real.parent = plan->source.parent = NULL;
    }
    return plan;
}
