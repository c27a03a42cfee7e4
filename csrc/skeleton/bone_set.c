#include "skeleton/bone_set.h"

hr_bone_set hr_empty_set(const hr_body *body, const int32_t *parent, hr_slot *room) {
    room[0] = (hr_slot){-1, 0};
    return (hr_bone_set){parent, room, 1, hr_inverse(body->frame), (float)body->leg_length};
}

hr_bone_set hr_whole_set(const hr_tree *tree, void *room) {
    hr_bone_set set = {tree->parent, room, tree->bones + 1, HR_IDENTITY, 1};
    int32_t *slots = (int32_t *)(set.slots + set.count) + 1; /* of each bone, from bone -1 */
    slots[-1] = 0;
    set.slots[0] = (hr_slot){-1, 0};
    for (int32_t slot = 1; slot < set.count; slot++) {
        int32_t bone = tree->order[slot - 1];
        set.slots[slot] = (hr_slot){bone, slots[tree->parent[bone]]};
        slots[bone] = slot;
    }
    return set;
}

static int32_t slot_of(const hr_bone_set *set, int32_t bone) {
    int32_t slot = set->count - 1;
    while (slot >= 0 && set->slots[slot].bone != bone) {
        slot--;
    }
    return slot;
}

int32_t hr_include(hr_bone_set *set, int32_t bone) {
    int32_t missing = 0, known = bone;
    for (; slot_of(set, known) < 0; known = set->parent[known]) {
        assert(known >= 0);
        missing++;
    }
    int32_t joint = slot_of(set, known), first = set->count;
    set->count += missing;
    for (int32_t slot = set->count - 1; slot >= first; slot--, bone = set->parent[bone]) {
        set->slots[slot] = (hr_slot){bone, slot > first ? slot - 1 : joint};
    }
    return missing ? set->count - 1 : joint;
}

hr_pose hr_rest_in_space(const hr_body *body, int32_t bone) {
    hr_pose pose = hr_compose((hr_pose){HR_ORIGIN, hr_inverse(body->frame)}, body->rest[bone]);
    return (hr_pose){hr_scale(pose.position, 1 / body->leg_length), pose.rotation};
}
