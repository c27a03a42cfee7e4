#include "solve/canonical.h"

#include <stdlib.h>

#include "skeleton/landmarks.h"

static const double PARALLEL_SINE = 1e-4, STEEP_SINE = 0.9;

static bool has_length(const hr_body *body, hr_vec v) {
    return hr_length(v) > HR_NEGLIGIBLE * body->leg_length;
}

/* Along the chain from entry `at`: to the next joint that is elsewhere for step 1, from the
 * previous one for step -1. Zero if there is none. */
static hr_vec along(const hr_body *body, hr_chain chain, int at, int step) {
    return hr_along(body->rest, chain.bone, at, step > 0 ? chain.count - 1 : 0,
                    HR_NEGLIGIBLE * body->leg_length);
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

static void frame_trunk(hr_canonical *canonical) {
    const hr_body *body = canonical->body;
    hr_chain trunk = {canonical->trunk, canonical->trunk_count};
    for (int at = 0; at < trunk.count; at++) {
        /* The head's lean is judged over the whole neck, however many bones that has. */
        hr_vec incoming = trunk.bone[at] == body->rig.bone[HR_HEAD]
                              ? hr_rest_segment(body, HR_HEAD, HR_HIPS)
                              : along(body, trunk, at, -1);
        hr_vec x = either(body, along(body, trunk, at, 1), incoming);
        canonical->frame[trunk.bone[at]] = make_frame(body, x, body->up, body->forward);
    }
}

/* The normalised rest has the knuckles in line with the forearm, so the incoming segment serves a
 * hand with knuckles and one without. */
static void frame_limbs(hr_canonical *canonical, int side, hr_vec outward) {
    const hr_body *body = canonical->body;
    for (int part = 0; part < HR_LIMB_PARTS; part++) {
        int role = hr_limb_role(side, part);
        hr_vec onward = hr_rest_segment(body, role, hr_last_of_chain(role));
        hr_vec x = either(body, onward, hr_rest_segment(body, role, hr_first_of_chain(role)));
        hr_vec ahead = hr_cross(has_length(body, x) ? hr_unit(x) : outward, body->up);
        if (hr_has_role(body, role)) {
            canonical->frame[body->rig.bone[role]] =
                part <= HR_HAND  ? make_frame(body, x, outward, ahead)
                : part < HR_FOOT ? make_frame(body, x, hr_scale(body->up, -1), body->forward)
                                 : make_frame(body, onward, body->forward, body->up);
        }
    }
}

/* The mapped bones of the roles `first` to `last`. Returns how many there are. */
static int mapped_bones(const hr_body *body, int first, int last, int32_t *bones) {
    int count = 0;
    for (int role = first; role <= last; role++) {
        if (hr_has_role(body, role)) {
            bones[count++] = body->rig.bone[role];
        }
    }
    return count;
}

static hr_vec finger_tip(const hr_body *body, int first_role) {
    int32_t last = hr_last_mapped(body, first_role, first_role + HR_DISTAL);
    return last < 0 ? HR_ORIGIN : hr_bone_extent(body, last);
}

/* The back of a normalised hand faces up. That says nothing about the roll of a phalanx that points
 * down, which is better known from the frame before it. */
static void frame_finger(hr_canonical *canonical, const hr_body *other, int side, int first_role,
                         hr_vec outward) {
    const hr_body *body = canonical->body;
    int32_t bones[1 + HR_DIGIT_JOINTS] = {hr_finger_base(body, side)};
    hr_chain finger = {bones,
                       1 + mapped_bones(body, first_role, first_role + HR_DISTAL, bones + 1)};
    hr_vec tip =
        has_length(other, finger_tip(other, first_role)) ? finger_tip(body, first_role) : HR_ORIGIN;
    hr_quat previous = make_frame(body, HR_ORIGIN, outward, body->up).rotation;
    for (int at = 1; at < finger.count; at++) {
        hr_vec x = either(body, along(body, finger, at, 1),
                          either(body, tip, along(body, finger, at, -1)));
        hr_frame *frame = &canonical->frame[bones[at]];
        *frame = make_frame(body, x, outward, body->up);
        hr_vec ahead = hr_frame_axis(canonical, bones[at], HR_AXIS_X);
        if (canonical->preset->carries_finger_frames &&
            (at > 1 || fabs(hr_dot(ahead, body->up)) > STEEP_SINE)) {
            hr_quat swing =
                hr_swing(hr_rotate(previous, HR_AXIS_X), ahead, hr_rotate(previous, HR_AXIS_Y));
            frame->rotation = hr_mul(swing, previous);
        }
        previous = frame->rotation;
    }
}

/* Appends the chain of the roles `first` to `last`. `next` is the bone that follows it, or -1. */
static hr_chain append_chain(hr_canonical *canonical, int first, int last, int32_t next) {
    const hr_body *body = canonical->body;
    int32_t *bones = canonical->trunk + canonical->trunk_count;
    int count = mapped_bones(body, first, last, bones);
    if (count > 0 && canonical->preset->drives_unmapped_links) {
        int32_t bottom = bones[0], top = next >= 0 ? body->carrier[next] : bones[count - 1];
        count = 1;
        for (int32_t bone = top; bone != bottom; bone = body->carrier[bone]) {
            assert(bone >= 0);
            count++;
        }
        for (int at = count - 1; at >= 0; at--, top = body->carrier[top]) {
            bones[at] = top;
        }
    }
    canonical->trunk_count += count;
    return (hr_chain){bones, count};
}

bool hr_canonical_create(hr_canonical *canonical, const hr_body *body, const hr_body *other,
                         const hr_preset *preset) {
    size_t bones = (size_t)body->rig.tree.bones;
    *canonical = (hr_canonical){.body = body,
                                .preset = preset,
                                .frame = calloc(bones, sizeof(hr_frame)),
                                .trunk = calloc(bones, sizeof(int32_t))};
    if (!canonical->frame || !canonical->trunk) {
        return false;
    }
    append_chain(canonical, HR_HIPS, HR_HIPS, -1);
    canonical->spine = append_chain(canonical, HR_SPINE0, HR_SPINE4, body->rig.bone[HR_NECK]);
    canonical->neck = append_chain(canonical, HR_NECK, HR_NECK, body->rig.bone[HR_HEAD]);
    append_chain(canonical, HR_HEAD, HR_HEAD, -1);
    frame_trunk(canonical);
    for (int side = 0; side < HR_SIDES; side++) {
        hr_vec outward = hr_scale(body->left, side == HR_LEFT ? 1 : -1);
        frame_limbs(canonical, side, outward);
        for (int digit = 0; digit < HR_DIGITS; digit++) {
            frame_finger(canonical, other, side, hr_finger_role(side, digit, HR_METACARPAL),
                         outward);
        }
    }
    return true;
}

void hr_canonical_destroy(hr_canonical *canonical) {
    free(canonical->frame);
    free(canonical->trunk);
}
