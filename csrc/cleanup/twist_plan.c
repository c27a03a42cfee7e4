/* Finds the twist bones of each limb segment, and their shares of the roll.
 *
 * A forearm does not roll with its hand, so its twist bones follow the hand, the more the nearer
 * they are. An upper arm does roll, so the bones beside it undo that, the more the nearer they are
 * to the shoulder. Legs are alike. */
#include "cleanup/plan.h"
#include "cleanup/tuning.h"

typedef struct {
    hr_cleanup_plan *plan;
    const hr_cleanup_request *request;
    const hr_pose *world; /* [bones]; the reference */
    int32_t start, end;   /* the bones at the segment's two joints */
    bool upper;
} segment;

static bool leads_to_a_role(const segment *s, int32_t bone) {
    for (int role = 0; role < HR_ROLES; role++) {
        int32_t mapped = s->request->target->rig.bone[role];
        if (mapped == bone || hr_is_above(s->plan->parent, bone, mapped)) {
            return true;
        }
    }
    return false;
}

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
    double margin = s->request->named_twist[bone] ? -HR_TWIST_END_ZONE : HR_TWIST_END_ZONE;
    double place = place_of(s, bone);
    return place > margin && place < 1 - margin && s->request->marked[bone] < 0 &&
           hr_length(hr_reject(offset, hr_unit(span))) < HR_TWIST_OFF_AXIS * hr_length(span);
}

static bool in_chain(const segment *s, int32_t bone) {
    return hr_is_above(s->plan->parent, s->start, bone) &&
           hr_is_above(s->plan->parent, bone, s->end);
}

static bool follows_the_end(const segment *s, int32_t bone) {
    for (; s->upper && bone != s->start; bone = s->plan->parent[bone]) {
        if (in_chain(s, bone)) {
            return true;
        }
    }
    return !s->upper;
}

static bool is_twist_bone(const segment *s, int32_t bone) {
    const int32_t *parent = s->plan->parent;
    return bone != s->end && hr_is_above(parent, s->start, bone) &&
           !hr_is_above(parent, s->end, bone) && lies_along(s, bone) &&
           (in_chain(s, bone) || !leads_to_a_role(s, bone));
}

/* 3ds Max hangs a segment's twist bones beside it, from the segment's own parent. */
static void adopt_siblings(const segment *s) {
    hr_cleanup_plan *plan = s->plan;
    for (int32_t bone = 0; bone < plan->bones; bone++) {
        if (s->request->named_twist[bone] && plan->parent[bone] == plan->parent[s->start] &&
            lies_along(s, bone) && place_of(s, bone) < 1 - HR_TWIST_END_ZONE &&
            !leads_to_a_role(s, bone)) {
            hr_add_rider(plan, s->world, bone, s->start, true);
        }
    }
}

static hr_quat local_rest(const segment *s, int32_t bone) {
    int32_t parent = s->plan->parent[bone];
    hr_quat above = parent < 0 ? HR_IDENTITY : s->world[parent].rotation;
    return hr_mul(hr_inverse(above), s->world[bone].rotation);
}

static hr_vec in_frame_of(const segment *s, int32_t bone, hr_vec direction) {
    return hr_rotate(hr_inverse(s->world[bone].rotation), hr_unit(direction));
}

static hr_twist_bone twist_bone(const segment *s, const hr_twist_group *group, int32_t bone) {
    double share = fmin(fmax(place_of(s, bone), 0), 1) - (group->driver == s->start);
    for (int32_t i = group->first; i < group->first + group->count; i++) {
        const hr_twist_bone *other = &s->plan->twist_bone[i];
        share -= hr_is_above(s->plan->parent, other->bone, bone) ? other->share : 0;
    }
    /* A bone in the chain turns about its line to the next joint, which then stays in place. */
    hr_vec to_end = hr_sub(s->world[s->end].position, s->world[bone].position);
    bool aims = in_chain(s, bone) && hr_length(to_end) > 1e-6 * hr_length(span_of(s));
    hr_vec axis = aims ? to_end : span_of(s);
    return (hr_twist_bone){.bone = bone,
                           .rest = local_rest(s, bone),
                           .axis = in_frame_of(s, bone, axis),
                           .share = (float)share,
                           .in_chain = in_chain(s, bone),
                           .axis_at_driver = in_frame_of(s, s->plan->parent[s->end], axis)};
}

static bool is_taken(const hr_cleanup_plan *plan, int32_t bone) {
    for (int32_t i = 0; i < plan->twist_bones; i++) {
        if (plan->twist_bone[i].bone == bone) {
            return true;
        }
    }
    return false;
}

static void add_group(const segment *s, int32_t driver) {
    hr_cleanup_plan *plan = s->plan;
    hr_twist_group group = {driver, local_rest(s, driver), in_frame_of(s, driver, span_of(s)),
                            plan->twist_bones, 0};
    for (int32_t step = 0; step < plan->bones; step++) {
        int32_t bone = s->request->target->rig.tree.order[step];
        if (is_twist_bone(s, bone) && follows_the_end(s, bone) == (driver == s->end) &&
            !is_taken(plan, bone)) {
            plan->twist_bone[plan->twist_bones++] = twist_bone(s, &group, bone);
            group.count++;
        }
    }
    if (group.count) {
        plan->twist_group[plan->twist_groups++] = group;
    }
}

void hr_plan_twist(hr_cleanup_plan *plan, const hr_cleanup_request *request, const hr_pose *world) {
    /* Lower segments come first, to adopt their bones before the upper ones claim them. */
    static const int parts[] = {HR_LOWER_ARM, HR_UPPER_ARM, HR_LOWER_LEG, HR_UPPER_LEG};
    const hr_body *body = request->target;
    for (int index = 0; index < HR_SIDES * 4; index++) {
        int role = hr_limb_role(index / 4, parts[index % 4]);
        segment s = {plan,          request, world, body->rig.bone[role], body->rig.bone[role + 1],
                     index % 2 == 1};
        if (s.start >= 0 && s.end >= 0 && hr_is_above(plan->parent, s.start, s.end) &&
            hr_length(span_of(&s)) > HR_SHORTEST_SEGMENT * body->leg_length) {
            adopt_siblings(&s);
            add_group(&s, s.end);
            if (s.upper) {
                add_group(&s, s.start);
            }
        }
    }
    if (!plan->twist_groups) {
        plan->passes &= ~(unsigned)HR_PASS_TWIST;
    }
}
