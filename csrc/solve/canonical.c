#include "solve/canonical.h"

#include <stdlib.h>

static const double PARALLEL_SINE = 1e-4;

int hr_mapped_bones(const hr_body *body, int first, int last, int32_t *bones) {
    int count = 0;
    for (int role = first; role <= last; role++) {
        if (hr_has_role(body, role)) {
            bones[count++] = body->rig.bone[role];
        }
    }
    return count;
}

static bool has_length(const hr_body *body, hr_vec v) {
    return hr_length(v) > HR_NEGLIGIBLE * body->leg_length;
}

/* Along the chain from entry `at`: to the next joint that is elsewhere for step 1, from the
 * previous one for step -1. Zero if there is none. */
static hr_vec along(const hr_body *body, hr_span chain, int at, int step) {
    for (int other = at + step; other >= 0 && other < chain.count; other += step) {
        hr_vec offset =
            hr_sub(body->rest[chain.bone[other]].position, body->rest[chain.bone[at]].position);
        if (has_length(body, offset)) {
            return hr_scale(offset, step);
        }
    }
    return HR_ORIGIN;
}

static hr_vec either(const hr_body *body, hr_vec first, hr_vec second) {
    return has_length(body, first) ? first : second;
}

static hr_frame make_frame(const hr_body *body, hr_vec direction, hr_vec virtual_x,
                           hr_vec secondary) {
    bool is_virtual = !has_length(body, direction);
    hr_vec x = is_virtual ? virtual_x : hr_unit(direction);
    hr_vec z = hr_reject(secondary, x);
    if (hr_length(z) < PARALLEL_SINE) {
        z = hr_reject(body->forward, x);
    }
    if (hr_length(z) < PARALLEL_SINE) {
        z = hr_reject(body->up, x);
    }
    z = hr_unit(z);
    return (hr_frame){hr_from_axes(x, hr_cross(z, x), z), is_virtual};
}

static void frame_trunk(hr_anatomy *anatomy) {
    const hr_body *body = anatomy->body;
    hr_span trunk = {anatomy->trunk, anatomy->trunk_count};
    int32_t mapped[HR_TRUNK_ROLES];
    hr_span roles = {mapped, hr_mapped_bones(body, HR_HIPS, HR_HEAD, mapped)};
    for (int at = 0; at < trunk.count; at++) {
        /* The head's lean is judged over the whole neck, however many bones that has. */
        hr_vec incoming = trunk.bone[at] == body->rig.bone[HR_HEAD]
                              ? along(body, roles, roles.count - 1, -1)
                              : along(body, trunk, at, -1);
        hr_vec x = either(body, along(body, trunk, at, 1), incoming);
        anatomy->frame[trunk.bone[at]] = make_frame(body, x, body->up, body->forward);
    }
}

static void frame_leg(hr_anatomy *anatomy, int side) {
    const hr_body *body = anatomy->body;
    int32_t bones[HR_LIMB_PARTS];
    hr_span leg = {bones, hr_mapped_bones(body, hr_limb_role(side, HR_UPPER_LEG),
                                          hr_limb_role(side, HR_TOE), bones)};
    for (int at = 0; at < leg.count; at++) {
        hr_vec x = along(body, leg, at, 1);
        bool is_foot = bones[at] == body->rig.bone[hr_limb_role(side, HR_FOOT)] ||
                       bones[at] == body->rig.bone[hr_limb_role(side, HR_TOE)];
        anatomy->frame[bones[at]] =
            is_foot ? make_frame(body, x, body->forward, body->up)
                    : make_frame(body, either(body, x, along(body, leg, at, -1)),
                                 hr_scale(body->up, -1), body->forward);
    }
}

/* The normalised rest has the knuckles in line with the forearm, so the incoming segment serves a
 * hand with knuckles and one without. */
static void frame_arm(hr_anatomy *anatomy, int side, hr_vec outward) {
    const hr_body *body = anatomy->body;
    int32_t bones[HR_LIMB_PARTS];
    hr_span arm = {bones, hr_mapped_bones(body, hr_limb_role(side, HR_CLAVICLE),
                                          hr_limb_role(side, HR_HAND), bones)};
    for (int at = 0; at < arm.count; at++) {
        hr_vec x = either(body, along(body, arm, at, 1), along(body, arm, at, -1));
        hr_vec secondary = hr_cross(has_length(body, x) ? hr_unit(x) : outward, body->up);
        anatomy->frame[bones[at]] = make_frame(body, x, outward, secondary);
    }
}

static hr_vec finger_tip(const hr_body *body, int first_role) {
    int32_t last = hr_last_mapped(body, first_role, first_role + HR_DISTAL);
    return last < 0 ? HR_ORIGIN : hr_bone_extent(body, last);
}

/* The back of a normalised hand faces up. */
static void frame_finger(hr_anatomy *anatomy, const hr_body *other, int side, int first_role,
                         hr_vec outward) {
    const hr_body *body = anatomy->body;
    int32_t bones[1 + HR_DIGIT_JOINTS] = {hr_finger_base(body, side)};
    hr_span finger = {bones,
                      1 + hr_mapped_bones(body, first_role, first_role + HR_DISTAL, bones + 1)};
    hr_vec tip =
        has_length(other, finger_tip(other, first_role)) ? finger_tip(body, first_role) : HR_ORIGIN;
    for (int at = 1; at < finger.count; at++) {
        hr_vec x = either(body, along(body, finger, at, 1),
                          either(body, tip, along(body, finger, at, -1)));
        hr_frame *frame = &anatomy->frame[bones[at]];
        *frame = make_frame(body, x, outward, body->up);
        /* A phalanx curled past straight down has its back facing down. */
        if (at > 1 && body->preset == HR_PRESET_DEFAULT &&
            hr_dot(hr_frame_axis(anatomy, bones[at], HR_AXIS_Y),
                   hr_frame_axis(anatomy, bones[at - 1], HR_AXIS_Y)) < 0) {
            frame->rotation = hr_mul(frame->rotation, hr_about(HR_AXIS_X, HR_PI));
        }
    }
}

/* Appends the chain of the roles `first` to `last`. `next` is the bone that follows it, or -1. */
static hr_span append_chain(hr_anatomy *anatomy, int first, int last, int32_t next) {
    const hr_body *body = anatomy->body;
    int32_t *bones = anatomy->trunk + anatomy->trunk_count;
    int count = hr_mapped_bones(body, first, last, bones);
    if (count > 0 && body->preset == HR_PRESET_DEFAULT) {
        int32_t bottom = bones[0], top = next >= 0 ? body->carrier[next] : bones[count - 1];
        count = 1;
        for (int32_t bone = top; bone != bottom; bone = body->carrier[bone]) {
            count++;
        }
        for (int at = count - 1; at >= 0; at--, top = body->carrier[top]) {
            bones[at] = top;
        }
    }
    anatomy->trunk_count += count;
    return (hr_span){bones, count};
}

bool hr_anatomy_create(hr_anatomy *anatomy, const hr_body *body, const hr_body *other) {
    size_t bones = (size_t)body->rig.tree.bones;
    *anatomy = (hr_anatomy){.body = body,
                            .frame = calloc(bones, sizeof(hr_frame)),
                            .trunk = calloc(bones, sizeof(int32_t))};
    if (!anatomy->frame || !anatomy->trunk) {
        return false;
    }
    append_chain(anatomy, HR_HIPS, HR_HIPS, -1);
    anatomy->spine = append_chain(anatomy, HR_SPINE0, HR_SPINE4, body->rig.bone[HR_NECK]);
    anatomy->neck = append_chain(anatomy, HR_NECK, HR_NECK, body->rig.bone[HR_HEAD]);
    append_chain(anatomy, HR_HEAD, HR_HEAD, -1);
    frame_trunk(anatomy);
    for (int side = 0; side < HR_SIDES; side++) {
        hr_vec outward = hr_scale(body->left, side == HR_LEFT ? 1 : -1);
        frame_leg(anatomy, side);
        frame_arm(anatomy, side, outward);
        for (int digit = 0; digit < HR_DIGITS; digit++) {
            frame_finger(anatomy, other, side, hr_finger_role(side, digit, HR_METACARPAL), outward);
        }
    }
    return true;
}

void hr_anatomy_destroy(hr_anatomy *anatomy) {
    free(anatomy->frame);
    free(anatomy->trunk);
}
