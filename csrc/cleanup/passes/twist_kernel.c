/* Turns each twist bone by its share of a joint's roll.
 *
 * A forearm does not roll with its hand, so its twist bones follow the hand, the more the nearer
 * they are. An upper arm does roll, so the bones beside it undo that, the more the nearer they are
 * to the shoulder. Legs are alike. A skinned forearm without twist bones takes a share itself. */
#include "cleanup/edits.h"

enum { MOST_GROUPS = HR_SIDES * 6 }; /* two for an upper segment, one for a lower */

/* Turns about `axis` by a share of its driver's roll. */
typedef struct {
    int32_t bone;
    hr_quat rest; /* local */
    hr_vec axis;  /* in its own frame */
    float share;
    bool in_chain;
    bool is_forearm;       /* turns from its solved rotation, not from `rest` */
    hr_vec axis_at_driver; /* for one in the chain: `axis` in the frame of the driver's parent */
} twist_bone;

typedef struct {
    int32_t driver;
    hr_quat rest;         /* the driver's local rotation without roll */
    hr_vec axis;          /* in the frame of that rest */
    int32_t first, count; /* twist bones, parents first */
} twist_group;

typedef struct {
    int32_t groups, bones;
    twist_group group[MOST_GROUPS];
    twist_bone *bone; /* [bones] */
} twist_plan;

typedef struct {
    twist_plan *twist;
    const hr_planning *planning;
    const int32_t *parent; /* [bones]; the working hierarchy */
    const hr_pose *world;  /* [bones]; the reference */
    int32_t start, end;    /* the bones at the segment's two joints */
    bool upper;
} segment;

static hr_vec span_of(const segment *s) {
    return hr_sub(s->world[s->end].position, s->world[s->start].position);
}

/* 0 at the segment's start, 1 at its end. */
static double place_of(const segment *s, int32_t bone) {
    hr_vec span = span_of(s), offset = hr_sub(s->world[bone].position, s->world[s->start].position);
    return hr_dot(offset, span) / hr_dot(span, span);
}

static bool lies_along(const segment *s, int32_t bone) {
    hr_vec span = span_of(s), offset = hr_sub(s->world[bone].position, s->world[s->start].position);
    double margin =
        s->planning->request->named_twist[bone] ? -HR_TWIST_END_ZONE : HR_TWIST_END_ZONE;
    double place = place_of(s, bone);
    return place > margin && place < 1 - margin && s->planning->request->marked[bone] < 0 &&
           hr_length(hr_reject(offset, hr_unit(span))) < HR_TWIST_OFF_AXIS * hr_length(span);
}

static bool in_chain(const segment *s, int32_t bone) {
    return hr_is_above(s->parent, s->start, bone) && hr_is_above(s->parent, bone, s->end);
}

static bool follows_the_end(const segment *s, int32_t bone) {
    for (; s->upper && bone != s->start; bone = s->parent[bone]) {
        if (in_chain(s, bone)) {
            return true;
        }
    }
    return !s->upper;
}

static bool is_twist_bone(const segment *s, int32_t bone) {
    return bone != s->end && hr_is_above(s->parent, s->start, bone) &&
           !hr_is_above(s->parent, s->end, bone) && lies_along(s, bone) &&
           (in_chain(s, bone) || !hr_leads_to_a_role(s->planning, bone));
}

/* 3ds Max hangs a segment's twist bones beside it, from the segment's own parent. */
static void adopt_siblings(const segment *s) {
    for (int32_t bone = 0; bone < s->planning->plan->bones; bone++) {
        if (s->planning->request->named_twist[bone] && s->parent[bone] == s->parent[s->start] &&
            lies_along(s, bone) && place_of(s, bone) < 1 - HR_TWIST_END_ZONE &&
            !hr_leads_to_a_role(s->planning, bone)) {
            hr_add_rider(s->planning, bone, s->start, true);
        }
    }
}

static hr_quat local_rest(const segment *s, int32_t bone) {
    int32_t parent = s->parent[bone];
    hr_quat above = parent < 0 ? HR_IDENTITY : s->world[parent].rotation;
    return hr_mul(hr_inverse(above), s->world[bone].rotation);
}

static hr_vec in_frame_of(const segment *s, int32_t bone, hr_vec direction) {
    return hr_rotate(hr_inverse(s->world[bone].rotation), hr_unit(direction));
}

static twist_bone make_bone(const segment *s, const twist_group *group, int32_t bone) {
    double share = fmin(fmax(place_of(s, bone), 0), 1) - (group->driver == s->start);
    for (int32_t i = group->first; i < group->first + group->count; i++) {
        const twist_bone *other = &s->twist->bone[i];
        share -= hr_is_above(s->parent, other->bone, bone) ? other->share : 0;
    }
    /* A bone in the chain turns about its line to the next joint, which then stays in place. */
    hr_vec to_end = hr_sub(s->world[s->end].position, s->world[bone].position);
    bool aims = in_chain(s, bone) && hr_length(to_end) > 1e-6 * hr_length(span_of(s));
    hr_vec axis = aims ? to_end : span_of(s);
    return (twist_bone){.bone = bone,
                        .rest = local_rest(s, bone),
                        .axis = in_frame_of(s, bone, axis),
                        .share = (float)share,
                        .in_chain = in_chain(s, bone),
                        .axis_at_driver = in_frame_of(s, s->parent[s->end], axis)};
}

static bool is_taken(const twist_plan *twist, int32_t bone) {
    for (int32_t i = 0; i < twist->bones; i++) {
        if (twist->bone[i].bone == bone) {
            return true;
        }
    }
    return false;
}

static twist_bone make_forearm(const segment *s) {
    hr_vec axis = in_frame_of(s, s->start, span_of(s));
    return (twist_bone){.bone = s->start,
                        .axis = axis,
                        .share = HR_FOREARM_SHARE,
                        .in_chain = true,
                        .is_forearm = true,
                        .axis_at_driver = axis};
}

static void add_group(const segment *s, int32_t driver, bool may_turn_itself) {
    twist_group group = {driver, local_rest(s, driver), in_frame_of(s, driver, span_of(s)),
                         s->twist->bones, 0};
    for (int32_t step = 0; step < s->planning->plan->bones; step++) {
        int32_t bone = s->planning->request->target->rig.tree.order[step];
        if (is_twist_bone(s, bone) && follows_the_end(s, bone) == (driver == s->end) &&
            !is_taken(s->twist, bone)) {
            s->twist->bone[s->twist->bones++] = make_bone(s, &group, bone);
            group.count++;
        }
    }
    if (!group.count && may_turn_itself && s->parent[s->end] == s->start) {
        s->twist->bone[s->twist->bones++] = make_forearm(s);
        group.count++;
    }
    if (group.count) {
        assert(s->twist->groups < MOST_GROUPS);
        s->twist->group[s->twist->groups++] = group;
    }
}

static const char *plan(void *state, const hr_planning *planning) {
    /* Lower segments come first, to adopt their bones before the upper ones claim them. */
    static const int parts[] = {HR_LOWER_ARM, HR_UPPER_ARM, HR_LOWER_LEG, HR_UPPER_LEG};
    const hr_body *body = planning->request->target;
    twist_plan *twist = state;
    twist->bone = planning->room;
    for (int index = 0; index < HR_SIDES * 4; index++) {
        int role = hr_limb_role(index / 4, parts[index % 4]);
        segment s = {twist,
                     planning,
                     planning->plan->parent,
                     planning->world,
                     body->rig.bone[role],
                     body->rig.bone[role + 1],
                     index % 2 == 1};
        if (s.start >= 0 && s.end >= 0 && hr_is_above(s.parent, s.start, s.end) &&
            hr_length(span_of(&s)) > HR_SHORTEST_SEGMENT * body->leg_length) {
            adopt_siblings(&s);
            add_group(&s, s.end, planning->request->skinned && parts[index % 4] == HR_LOWER_ARM);
            if (s.upper) {
                add_group(&s, s.start, false);
            }
        }
    }
    return twist->groups ? NULL : "the target has no twist bones";
}

/* Roll has no meaning at a swing of 180 degrees, and no sign at a roll of 180. It fades out toward
 * both, so that a share of it never jumps. */
HR_INLINE hr_lanes roll_of(const twist_group *group, hr_quats local) {
    hr_quats change = hr_quats_mul(hr_quats_splat(hr_inverse(group->rest)), local);
    hr_lanes along =
        hr_vecs_dot((hr_vecs){change.x, change.y, change.z}, hr_vecs_splat(group->axis));
    hr_lanes roll = 2.0f * hr_atan2(hr_times_sign(along, change.w), hr_abs(change.w));
    return roll * hr_faded(hr_abs(roll), HR_ROLL_LIMIT) *
           hr_faded(along * along + change.w * change.w, HR_SWING_LIMIT);
}

static void share_roll(const twist_plan *self, const twist_group *group, hr_block block) {
    float *driver = hr_bone_in(block, group->driver);
    hr_quats local = hr_load_rotations(driver, block.stride);
    hr_lanes roll = roll_of(group, local);
    bool chain_turned = false;
    for (int32_t i = group->first; i < group->first + group->count; i++) {
        const twist_bone *twist = &self->bone[i];
        hr_sin_cos half = hr_sincos(roll * (twist->share / 2));
        hr_vecs v = hr_vecs_scale(hr_vecs_splat(twist->axis), half.sin);
        hr_quats turn = {v.x, v.y, v.z, half.cos};
        if (twist->is_forearm) {
            hr_turn_locally(block, twist->bone, turn);
        } else {
            hr_store_rotations(hr_bone_in(block, twist->bone), block.stride,
                               hr_quats_mul(hr_quats_splat(twist->rest), turn));
        }
        if (twist->in_chain) { /* the driver hangs from it, and must not turn along */
            v = hr_vecs_scale(hr_vecs_splat(twist->axis_at_driver), -half.sin);
            local = hr_quats_mul((hr_quats){v.x, v.y, v.z, half.cos}, local);
            chain_turned = true;
        }
    }
    if (chain_turned) {
        hr_store_rotations(driver, block.stride, local);
    }
}

static bool study(void *state, const hr_run *run) {
    const twist_plan *self = state;
    for (int32_t i = 0; i < self->bones; i++) {
        if (self->bone[i].is_forearm) {
            hr_record(run, "forearm_twist", HR_FOREARM_SHARE);
            break;
        }
    }
    return true;
}

static void edit(const void *state, const hr_run *run, hr_block block) {
    (void)run;
    const twist_plan *self = state;
    /* An upper arm's twist bones come first, to see the elbow before the forearm takes its share.
     */
    for (int32_t group = self->groups - 1; group >= 0; group--) {
        share_roll(self, &self->group[group], block);
    }
}

const hr_pass HR_KERNEL(hr_twist_pass) = {HR_STATE(twist_plan), .room_per_bone = sizeof(twist_bone),
                                          .plan = plan, .study = study, .edit = edit};
