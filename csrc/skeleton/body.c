/* Builds a body from joint positions alone, since bone axes mean nothing on many rigs. */
#include "skeleton/body.h"

#include <stdlib.h>
#include <string.h>

#include "skeleton/measures.h"
#include "skeleton/rest.h"

bool hr_is_carried_by(const hr_body *body, int32_t bone, int32_t top) {
    while (bone >= 0 && bone != top) {
        bone = body->carrier[bone];
    }
    return bone >= 0;
}

hr_vec hr_bone_extent(const hr_body *body, int32_t bone) {
    if (hr_length(body->rig.tip[bone]) > 0) {
        return hr_rotate(body->rest[bone].rotation, body->rig.tip[bone]);
    }
    hr_vec sum = HR_ORIGIN;
    int children = 0;
    for (int32_t child = 0; child < body->rig.tree.bones; child++) {
        if (body->carrier[child] == bone) {
            sum = hr_add(sum, hr_sub(body->rest[child].position, body->rest[bone].position));
            children++;
        }
    }
    return children ? hr_scale(sum, 1.0 / children) : sum;
}

int32_t hr_last_mapped(const hr_body *body, int first, int last) {
    while (last >= first && !hr_has_role(body, last)) {
        last--;
    }
    return last >= first ? body->rig.bone[last] : -1;
}

int32_t hr_finger_base(const hr_body *body, int side) {
    int32_t arm =
        hr_last_mapped(body, hr_limb_role(side, HR_CLAVICLE), hr_limb_role(side, HR_HAND));
    return arm >= 0 ? arm : body->rig.bone[HR_HIPS];
}

/* One allocation: the struct, then its arrays by falling alignment. */
static hr_body *copy_rig(const hr_rig *rig) {
    size_t bones = (size_t)rig->tree.bones;
    size_t per_bone = 2 * sizeof(hr_pose) + sizeof(hr_vec) + 3 * sizeof(int32_t);
    hr_body *body = calloc(1, sizeof *body + bones * per_bone);
    if (!body) {
        return NULL;
    }
    body->rest = (hr_pose *)(body + 1);
    hr_pose *reference = body->rest + bones;
    hr_vec *tip = (hr_vec *)(reference + bones);
    body->carrier = (int32_t *)(tip + bones);
    body->rig = *rig;
    body->rig.reference = reference;
    for (size_t bone = 0; bone < bones; bone++) {
        reference[bone] = rig->reference[bone];
        reference[bone].rotation = hr_normalize(reference[bone].rotation);
        body->rest[bone] = reference[bone];
        body->carrier[bone] = rig->tree.parent[bone];
    }
    body->rig.tip = memcpy(tip, rig->tip, bones * sizeof *tip);
    body->rig.tree.parent =
        memcpy(body->carrier + bones, rig->tree.parent, bones * sizeof(int32_t));
    body->rig.tree.order =
        memcpy(body->carrier + 2 * bones, rig->tree.order, bones * sizeof(int32_t));
    return body;
}

/* Hangs each role of a chain from the one before, unless it is below that one already. The first
 * may be anywhere below `stem`, and is otherwise hung from `base`. Returns a role that is above its
 * predecessor, or -1. */
static int link_chain(hr_body *body, int first, int last, int32_t stem, int32_t base) {
    for (int role = first; role <= last; role++) {
        int32_t bone = body->rig.bone[role];
        if (bone < 0) {
            continue;
        }
        if (hr_is_carried_by(body, base, bone)) {
            return role;
        }
        if (!hr_is_carried_by(body, bone, stem)) {
            body->carrier[bone] = base;
        }
        stem = base = bone;
    }
    return -1;
}

static int link_chains(hr_body *body) {
    int32_t hips = body->rig.bone[HR_HIPS], chest = hr_last_mapped(body, HR_HIPS, HR_SPINE4);
    int fault = link_chain(body, HR_SPINE0, HR_HEAD, hips, hips);
    for (int side = 0; side < HR_SIDES && fault < 0; side++) {
        fault = link_chain(body, hr_limb_role(side, HR_UPPER_LEG), hr_limb_role(side, HR_TOE), hips,
                           hips);
        if (fault < 0) {
            fault = link_chain(body, hr_limb_role(side, HR_CLAVICLE), hr_limb_role(side, HR_HAND),
                               hips, chest);
        }
        int32_t hand = hr_finger_base(body, side);
        for (int digit = 0; digit < HR_DIGITS && fault < 0; digit++) {
            fault = link_chain(body, hr_finger_role(side, digit, HR_METACARPAL),
                               hr_finger_role(side, digit, HR_DISTAL), hand, hand);
        }
    }
    return fault;
}

static bool find_mid_shoulders(const hr_body *body, hr_vec *middle) {
    for (int part = HR_UPPER_ARM; part >= HR_CLAVICLE; part--) {
        int left = hr_limb_role(HR_LEFT, part), right = hr_limb_role(HR_RIGHT, part);
        if (hr_has_role(body, left) && hr_has_role(body, right)) {
            *middle = hr_midpoint(hr_joint(body, left), hr_joint(body, right));
            return true;
        }
    }
    if (hr_has_role(body, HR_NECK)) {
        *middle = hr_joint(body, HR_NECK);
    }
    return hr_has_role(body, HR_NECK);
}

static hr_body_status find_character_frame(hr_body *body) {
    int left_hip = hr_limb_role(HR_LEFT, HR_UPPER_LEG),
        right_hip = hr_limb_role(HR_RIGHT, HR_UPPER_LEG);
    hr_vec mid_shoulders;
    if (!hr_has_role(body, left_hip) || !hr_has_role(body, right_hip)) {
        return HR_BODY_NO_UPPER_LEG;
    }
    if (!find_mid_shoulders(body, &mid_shoulders)) {
        return HR_BODY_NO_SHOULDERS;
    }
    hr_vec trunk = hr_sub(mid_shoulders, hr_mid_hips(body));
    hr_vec across = hr_sub(hr_joint(body, left_hip), hr_joint(body, right_hip));
    if (!(hr_length(trunk) > HR_NEGLIGIBLE * hr_length(across))) {
        return HR_BODY_SHOULDERS_ON_HIPS;
    }
    body->up = body->preset == HR_PRESET_CLASSIC ? hr_unit(trunk) : body->rig.up;
    across = hr_reject(across, body->up);
    if (!(hr_length(across) > HR_NEGLIGIBLE * hr_length(trunk))) {
        return HR_BODY_HIPS_ALONG_UP;
    }
    body->left = hr_unit(across);
    body->forward = hr_cross(body->left, body->up);
    return HR_BODY_OK;
}

static void move_rest(hr_body *body, hr_pose motion) {
    for (int32_t bone = 0; bone < body->rig.tree.bones; bone++) {
        body->rest[bone] = hr_compose(motion, body->rest[bone]);
    }
}

/* With every rig facing a coordinate axis, the map between two worlds is an exact permutation. */
static void face_forward(hr_body *body) {
    double heading = hr_angle_about(body->up, body->forward, body->rig.forward);
    move_rest(body, (hr_pose){HR_ORIGIN, hr_about(body->up, heading)});
    body->forward = body->rig.forward;
    body->left = hr_cross(body->up, body->forward);
}

static hr_body_status analyze(hr_body *body, int *faulty_role) {
    if (!hr_has_role(body, HR_HIPS)) {
        return HR_BODY_NO_HIPS;
    }
    hr_to_world(&body->rig.tree, body->rest);
    hr_body_status status = find_character_frame(body);
    if (status != HR_BODY_OK) {
        return status;
    }
    *faulty_role = link_chains(body);
    if (*faulty_role >= 0) {
        return HR_BODY_ROLE_ABOVE_ITS_LIMB;
    }
    body->leg_length = hr_measure_leg(body);
    body->standing_shift = hr_find_standing_shift(body);
    double clearance = hr_lowest_sole(body) + hr_dot(body->standing_shift, body->rig.up);
    if (body->preset == HR_PRESET_DEFAULT) {
        face_forward(body);
    }
    body->frame = hr_from_axes(body->left, body->up, body->forward);
    hr_normalize_rest(body);
    body->hip_height = hr_measure_hip_height(body);
    hr_vec mid_hips = hr_mid_hips(body);
    body->standing_height = hr_dot(mid_hips, body->rig.up) - hr_lowest_sole(body) + clearance;
    if (body->preset == HR_PRESET_DEFAULT) {
        hr_vec standing = hr_scale(body->up, body->standing_height);
        move_rest(body, (hr_pose){hr_sub(standing, mid_hips), HR_IDENTITY});
    }
    return HR_BODY_OK;
}

hr_body_status hr_body_create(const hr_rig *rig, hr_preset preset, hr_body **body,
                              int *faulty_role) {
    *body = copy_rig(rig);
    if (!*body) {
        return HR_BODY_NO_MEMORY;
    }
    (*body)->preset = preset;
    hr_body_status status = analyze(*body, faulty_role);
    if (status != HR_BODY_OK) {
        hr_body_destroy(*body);
        *body = NULL;
    }
    return status;
}

void hr_body_destroy(hr_body *body) {
    free(body);
}
