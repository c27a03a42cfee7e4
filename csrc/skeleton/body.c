/* Builds a body from joint positions alone, since bone axes mean nothing on many rigs. */
#include "skeleton/body.h"

#include <stdlib.h>
#include <string.h>

#include "skeleton/landmarks.h"
#include "skeleton/measures.h"
#include "skeleton/rest.h"

/* More than the last joint of a relaxed finger bends. */
static const double STRAY_TIP = 60 * HR_DEGREE;

bool hr_is_carried_by(const hr_body *body, int32_t bone, int32_t top) {
    return top >= 0 && (bone == top || hr_is_above(body->carrier, top, bone));
}

hr_vec hr_rest_segment(const hr_body *body, int role, int end) {
    return hr_along(body->rest, body->rig.bone, role, end, HR_NEGLIGIBLE * body->leg_length);
}

static hr_vec stated_extent(const hr_body *body, int32_t bone) {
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

/* Some exporters point every tip up, wherever its bone points. */
static bool is_stray(const hr_body *body, int role, hr_vec extent) {
    int part = hr_part_of(role), last = hr_last_of_chain(role);
    bool is_finger = role >= HR_BODY_ROLES;
    if (!(is_finger || part == HR_LOWER_ARM || part == HR_HAND) ||
        hr_last_mapped(body, role + 1, last) >= 0) {
        return false;
    }
    hr_vec incoming = hr_rest_segment(body, role, hr_first_of_chain(role));
    if (is_finger && hr_is_zero(incoming)) {
        incoming =
            hr_sub(hr_joint(body, role), body->rest[body->carrier[body->rig.bone[role]]].position);
    }
    /* An elbow may rest bent, but only forward. */
    bool is_hinged = part == HR_LOWER_ARM && hr_angle_between(extent, body->forward) < STRAY_TIP;
    bool has_direction = hr_length(incoming) > HR_NEGLIGIBLE * body->leg_length;
    return has_direction && !is_hinged && hr_angle_between(incoming, extent) > STRAY_TIP;
}

hr_vec hr_bone_extent(const hr_body *body, int32_t bone) {
    hr_vec extent = stated_extent(body, bone);
    for (int role = 0; body->checks_tips && role < HR_ROLES; role++) {
        if (body->rig.bone[role] == bone && is_stray(body, role, extent)) {
            return HR_ORIGIN;
        }
    }
    return extent;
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
static hr_body *copy_rig(const hr_rig *rig, hr_volumes volumes) {
    size_t bones = (size_t)rig->tree.bones;
    size_t per_bone = 2 * sizeof(hr_pose) + sizeof(hr_vec) + 3 * sizeof(int32_t);
    size_t flesh = (size_t)volumes.count * sizeof(hr_volume);
    hr_body *body = calloc(1, sizeof *body + flesh + bones * per_bone);
    if (!body) {
        return NULL;
    }
    body->volumes = (hr_volumes){volumes.count, memcpy(body + 1, volumes.each, flesh)};
    body->rest = (hr_pose *)((hr_volume *)(body + 1) + volumes.count);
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

/* A bone above its own host stays where it is. */
static void link_followers(hr_body *body, const int32_t *host) {
    for (int32_t bone = 0; bone < body->rig.tree.bones; bone++) {
        if (host[bone] >= 0 && !hr_is_carried_by(body, host[bone], bone)) {
            body->carrier[bone] = host[bone];
        }
    }
}

static hr_body_status find_character_frame(hr_body *body, hr_rest_rules rules) {
    if (!hr_maps_both(&body->rig, HR_UPPER_LEG)) {
        return HR_BODY_NO_UPPER_LEG;
    }
    if (!hr_maps_both(&body->rig, HR_UPPER_ARM) && !hr_maps_both(&body->rig, HR_CLAVICLE) &&
        !hr_has_role(body, HR_NECK)) {
        return HR_BODY_NO_SHOULDERS;
    }
    hr_vec trunk = hr_trunk(hr_at_rest(body)), across = hr_across(hr_at_rest(body), HR_UPPER_LEG);
    if (!(hr_length(trunk) > HR_NEGLIGIBLE * hr_length(across))) {
        return HR_BODY_SHOULDERS_ON_HIPS;
    }
    body->up = rules.stands_on_axes ? body->vertical : hr_unit(trunk);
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
static void face_forward(hr_body *body, hr_vec forward) {
    double heading = hr_angle_about(body->up, body->forward, forward);
    move_rest(body, (hr_pose){HR_ORIGIN, hr_about(body->up, heading)});
    body->forward = forward;
    body->left = hr_cross(body->up, body->forward);
}

static hr_body_status analyze(hr_body *body, const int32_t *host, hr_vec forward,
                              hr_rest_rules rules, int *faulty_role) {
    if (!hr_has_role(body, HR_HIPS)) {
        return HR_BODY_NO_HIPS;
    }
    hr_to_world(&body->rig.tree, body->rest);
    hr_body_status status = find_character_frame(body, rules);
    if (status != HR_BODY_OK) {
        return status;
    }
    *faulty_role = link_chains(body);
    if (*faulty_role >= 0) {
        return HR_BODY_ROLE_ABOVE_ITS_LIMB;
    }
    link_followers(body, host);
    body->leg_length = hr_leg_length(body);
    assert(body->leg_length > 0 || isnan(body->leg_length));
    body->standing_shift = hr_find_standing_shift(body);
    double clearance = hr_lowest_sole(body) + hr_dot(body->standing_shift, body->vertical);
    if (rules.stands_on_axes) {
        face_forward(body, forward);
    }
    body->frame = hr_from_axes(body->left, body->up, body->forward);
    body->reference_limbs = hr_measure_limb_angles(body);
    hr_normalize_rest(body, rules);
    hr_vec mid_hips = hr_mid_hips(hr_at_rest(body));
    body->standing_height = hr_dot(mid_hips, body->vertical) - hr_lowest_sole(body) + clearance;
    if (rules.stands_on_axes) {
        hr_vec standing = hr_scale(body->up, body->standing_height);
        move_rest(body, (hr_pose){hr_sub(standing, mid_hips), HR_IDENTITY});
    }
    return HR_BODY_OK;
}

hr_body_status hr_body_create(const hr_rig *rig, hr_volumes volumes, const int32_t *host, hr_vec up,
                              hr_vec forward, hr_rest_rules rules, hr_body **body,
                              int *faulty_role) {
    *body = copy_rig(rig, volumes);
    if (!*body) {
        return HR_BODY_NO_MEMORY;
    }
    (*body)->vertical = up;
    (*body)->checks_tips = rules.checks_tips;
    hr_body_status status = analyze(*body, host, forward, rules, faulty_role);
    if (status != HR_BODY_OK) {
        free(*body);
        *body = NULL;
    }
    return status;
}
