#include "cleanup/plan.h"

#include <stdlib.h>
#include <string.h>

#include "cleanup/tuning.h"

enum { WORKING_SETS = 4, TARGET_SETS = 6 };

static int32_t limb_bone(const hr_body *body, int side, int part) {
    return body->rig.bone[hr_limb_role(side, part)];
}

static hr_vec rest_position(const hr_body *body, int32_t bone) {
    return hr_rest_in_space(body, bone).position;
}

/* The point of a bone that is at `place` in the rest. */
static hr_point point_at(hr_bone_set *set, const hr_body *body, int32_t bone, hr_vec place) {
    hr_pose rest = hr_rest_in_space(body, bone);
    hr_vec offset = hr_rotate(hr_inverse(rest.rotation), hr_sub(place, rest.position));
    return (hr_point){hr_include(set, bone), offset};
}

/* Where the ball of the foot is in the rest: the toe joint, else the foot's tip, else a guess. */
static hr_vec ball_of(const hr_body *body, int side, hr_vec heel, hr_vec guess) {
    int32_t foot = limb_bone(body, side, HR_FOOT), toe = limb_bone(body, side, HR_TOE);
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
    while (limb_bone(body, side, part) < 0) {
        part--;
    }
    int32_t bone = limb_bone(body, side, part);
    hr_vec heel = rest_position(body, bone);
    if (part != HR_FOOT) {
        heel.y = 0;
    }
    hr_vec ball = ball_of(body, side, heel, usual_ball);
    return (hr_foot){{point_at(set, body, bone, heel), point_at(set, body, bone, ball)},
                     {(float)heel.y, (float)ball.y},
                     hr_rest_in_space(body, bone).rotation,
                     hr_sub(heel, ball),
                     limb_bone(body, side, HR_TOE) >= 0};
}

static hr_limb plan_limb(hr_bone_set *set, const hr_body *body, int side, int first_part,
                         hr_vec bends_toward) {
    int32_t upper = limb_bone(body, side, first_part);
    int32_t lower = limb_bone(body, side, first_part + 1);
    int32_t end = limb_bone(body, side, first_part + 2);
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

static void add_prop(hr_source_plan *plan, int32_t bone, float radius) {
    if (bone >= 0) {
        plan->prop[plan->props] = hr_include(&plan->set, bone);
        plan->prop_radius[plan->props++] = radius;
    }
}

static void plan_source(hr_source_plan *plan, const hr_cleanup_request *request, hr_slot *room) {
    const hr_body *body = request->source;
    plan->bones = body->rig.tree.bones;
    plan->set = hr_empty_set(body, body->rig.tree.parent, room);
    plan->standing_height = (float)(body->standing_height / body->leg_length);
    for (int side = 0; side < HR_SIDES; side++) {
        plan->thigh[side] = hr_include(&plan->set, limb_bone(body, side, HR_UPPER_LEG));
        plan->foot[side] =
            plan_foot(&plan->set, body, side, (hr_vec){0, -1, HR_DEFAULT_FOOT_LENGTH});
        int32_t toe = limb_bone(body, side, HR_TOE);
        if (toe >= 0) { /* its translation may be animated */
            plan->foot[side].end[HR_BALL] = (hr_point){hr_include(&plan->set, toe), HR_ORIGIN};
        }
        add_prop(plan, limb_bone(body, side, HR_LOWER_LEG), HR_LIMB_RADIUS);
        add_prop(plan, limb_bone(body, side, HR_HAND), HR_LIMB_RADIUS);
        add_prop(plan, limb_bone(body, side, HR_UPPER_ARM), HR_TRUNK_RADIUS);
    }
    /* Face the way that the solver turns the source, but keep the floor level. */
    hr_quat turn = hr_mul3(hr_inverse(request->target->frame), request->turn, body->frame);
    hr_quat heading = hr_about(HR_AXIS_Y, 2 * atan2(turn.y, turn.w));
    plan->set.space_from_world = hr_mul(heading, plan->set.space_from_world);
}

static void plan_legs(hr_cleanup_plan *plan, const hr_cleanup_request *request) {
    const hr_body *body = request->target;
    for (int side = 0; side < HR_SIDES; side++) {
        plan->thigh[side] = hr_include(&plan->legs, limb_bone(body, side, HR_UPPER_LEG));
        plan->real_foot[side] = hr_include(&plan->feet, limb_bone(body, side, HR_FOOT));
        hr_vec like_the_source = hr_scale(plan->source.foot[side].heel_from_ball, -1);
        plan->foot[side] = plan_foot(&plan->legs, body, side, like_the_source);
        bool toes = plan->foot[side].has_toe && plan->source.foot[side].has_toe;
        plan->leading_end[side] = toes ? HR_BALL : HR_HEEL;
        if (limb_bone(request->source, side, HR_FOOT) >= 0) {
            plan->leg[side] = plan_limb(&plan->legs, body, side, HR_UPPER_LEG, (hr_vec){0, 0, -1});
        }
    }
    if (!plan->leg[HR_LEFT].usable && !plan->leg[HR_RIGHT].usable) {
        plan->passes &= ~(unsigned)(HR_PASS_FEET | HR_PASS_SOLES);
    }
}

/* From the wrist to the palm, in leg lengths; 0 for a hand without knuckles. */
static double palm_length(const hr_body *body, int side) {
    for (int digit = HR_MIDDLE; digit >= HR_INDEX; digit--) {
        int role = hr_finger_role(side, digit, HR_PROXIMAL);
        if (hr_has_role(body, role)) {
            hr_vec wrist = hr_joint(body, hr_limb_role(side, HR_HAND));
            return HR_PALM_SHARE * hr_distance(hr_joint(body, role), wrist) / body->leg_length;
        }
    }
    return 0;
}

static double arm_length(const hr_body *body) {
    return hr_distance(hr_joint(body, hr_limb_role(HR_LEFT, HR_UPPER_ARM)),
                       hr_joint(body, hr_limb_role(HR_LEFT, HR_HAND))) /
           body->leg_length;
}

static double shoulder_width(const hr_body *body) {
    return hr_distance(hr_joint(body, hr_limb_role(HR_LEFT, HR_UPPER_ARM)),
                       hr_joint(body, hr_limb_role(HR_RIGHT, HR_UPPER_ARM))) /
           body->leg_length;
}

/* In the normalised rest, a hand points straight out to its side. */
static hr_point palm_point(hr_bone_set *set, const hr_body *body, int side, double length) {
    int32_t hand = limb_bone(body, side, HR_HAND);
    hr_vec outward = {side == HR_LEFT ? length : -length, 0, 0};
    return point_at(set, body, hand, hr_add(rest_position(body, hand), outward));
}

static void plan_arms(hr_cleanup_plan *plan, const hr_cleanup_request *request) {
    const hr_body *source = request->source, *target = request->target;
    for (int side = 0; side < HR_SIDES; side++) {
        plan->arm[side] = plan_limb(&plan->arms, target, side, HR_UPPER_ARM, HR_AXIS_Z);
        if (!plan->arm[side].usable || limb_bone(source, side, HR_HAND) < 0 ||
            limb_bone(source, side, HR_UPPER_ARM) < 0) {
            plan->passes &= ~(unsigned)HR_PASS_HANDS;
        }
    }
    if (!(plan->passes & HR_PASS_HANDS)) {
        return;
    }
    plan->gap_scale = (float)(arm_length(target) / fmax(arm_length(source), HR_SHORTEST_SEGMENT));
    plan->held_closing = (float)(HR_HELD_CLOSING * shoulder_width(source)) * plan->gap_scale;
    for (int side = 0; side < HR_SIDES; side++) {
        double from = palm_length(source, side), to = palm_length(target, side);
        if (fmin(from, to) < HR_SHORTEST_FOOT) {
            from = HR_DEFAULT_PALM;
            to = from * plan->gap_scale;
        }
        plan->source.palm[side] = palm_point(&plan->source.set, source, side, from);
        plan->palm[side] = palm_point(&plan->arms, target, side, to).offset;
    }
}

static void plan_root(hr_cleanup_plan *plan, const hr_cleanup_request *request,
                      const hr_pose *world) {
    const hr_body *body = request->target;
    plan->hips = hr_include(&plan->trunk, body->rig.bone[HR_HIPS]);
    plan->hips_rest = hr_rest_in_space(body, body->rig.bone[HR_HIPS]).rotation;
    plan->root_motion = request->root_motion;
    if (request->root_motion == HR_ROOT_EXTRACT) {
        double height = hr_dot(world[request->root].position, body->up) / body->leg_length;
        plan->root = hr_include(&plan->trunk, request->root);
        plan->root_rest = (hr_pose){{0, height, 0}, hr_rest_in_space(body, request->root).rotation};
    }
}

void hr_add_rider(hr_cleanup_plan *plan, const hr_pose *world, int32_t bone, int32_t carrier,
                  bool fixed) {
    bool rides_already = plan->parent[bone] != plan->real.parent[bone];
    if (rides_already || carrier == bone || carrier == plan->parent[bone] ||
        hr_is_above(plan->parent, bone, carrier)) {
        return;
    }
    plan->parent[bone] = carrier;
    hr_pose offset = hr_compose(hr_invert_pose(world[carrier]), world[bone]);
    plan->rider[plan->riders++] = (hr_rider){.bone = bone, .fixed = fixed, .offset = offset};
}

static void find_riders(hr_cleanup_plan *plan, const hr_cleanup_request *request,
                        const hr_pose *world) {
    const hr_body *body = request->target;
    for (int32_t step = 0; step < plan->bones; step++) {
        int32_t bone = body->rig.tree.order[step];
        if (body->carrier[bone] >= 0) {
            hr_add_rider(plan, world, bone, body->carrier[bone], false);
        }
    }
    int32_t before = plan->riders;
    for (int32_t bone = 0; bone < plan->bones; bone++) {
        if (request->marked[bone] >= 0 && (request->copied || (plan->passes & HR_PASS_MARKERS))) {
            hr_add_rider(plan, world, bone, request->marked[bone], !request->copied);
        }
    }
    if (plan->riders == before) {
        plan->passes &= ~(unsigned)HR_PASS_MARKERS;
    }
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

static void fill(hr_cleanup_plan *plan, const hr_cleanup_request *request, hr_pose *world) {
    const hr_body *source = request->source, *target = request->target;
    size_t bones = (size_t)plan->bones;
    memcpy(plan->parent, target->rig.tree.parent, bones * sizeof *plan->parent);
    memcpy(plan->reference, target->rig.reference, bones * sizeof *world);
    memcpy(world, target->rig.reference, bones * sizeof *world);
    hr_to_world(&target->rig.tree, world);

    plan->passes = request->passes;
    plan->travel_scale = (float)(request->scale[0] * source->leg_length / target->leg_length);
    plan->height_scale = (float)(request->scale[1] * source->leg_length / target->leg_length);
    plan->standing_height = (float)(target->standing_height / target->leg_length);
    plan->level_path = request->tilted_path && (request->passes & HR_PASS_GROUND);

    hr_bone_set *sets[] = {&plan->trunk, &plan->legs, &plan->arms, &plan->working};
    hr_slot *room = plan->slot_room;
    for (int set = 0; set < WORKING_SETS; set++, room += bones + 1) {
        *sets[set] = hr_empty_set(target, plan->parent, room);
    }
    plan->real = hr_empty_set(target, target->rig.tree.parent, room);
    plan->feet = hr_empty_set(target, target->rig.tree.parent, room + bones + 1);
    plan_source(&plan->source, request, room + 2 * (bones + 1));

    find_riders(plan, request, world);
    if (plan->passes & HR_PASS_TWIST) {
        hr_plan_twist(plan, request, world);
    }
    seat_riders(plan);
    plan_root(plan, request, world);
    plan_legs(plan, request);
    plan_arms(plan, request);
    /* These hierarchies are the bodies', which the plan may outlive. */
    plan->real.parent = plan->feet.parent = plan->source.set.parent = NULL;
    plan->most_slots =
        plan->source.set.count > plan->bones ? plan->source.set.count : plan->bones + 1;
}

hr_cleanup_plan *hr_cleanup_plan_create(const hr_cleanup_request *request) {
    hr_cleanup_plan *plan = calloc(1, sizeof *plan);
    if (!plan) {
        return NULL;
    }
    plan->bones = request->target->rig.tree.bones;
    size_t bones = (size_t)plan->bones, source_bones = (size_t)request->source->rig.tree.bones;
    plan->parent = malloc(bones * sizeof *plan->parent);
    plan->reference = malloc(bones * sizeof *plan->reference);
    plan->twist_bone = malloc(bones * sizeof *plan->twist_bone);
    plan->rider = malloc(bones * sizeof *plan->rider);
    plan->slot_room = malloc((TARGET_SETS * (bones + 1) + source_bones + 1) * sizeof(hr_slot));
    hr_pose *world = malloc(bones * sizeof *world);
    if (plan->parent && plan->reference && plan->twist_bone && plan->rider && plan->slot_room &&
        world) {
        fill(plan, request, world);
    } else {
        hr_cleanup_plan_destroy(plan);
        plan = NULL;
    }
    free(world);
    return plan;
}

void hr_cleanup_plan_destroy(hr_cleanup_plan *plan) {
    if (plan) {
        free(plan->parent);
        free(plan->reference);
        free(plan->twist_bone);
        free(plan->rider);
        free(plan->slot_room);
        free(plan);
    }
}
