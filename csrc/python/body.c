#include "python/binding.h"

#include "skeleton/landmarks.h"
#include "skeleton/measures.h"
#include "solve/preset.h"

static const char CAPSULE[] = "humanoid_retarget.body";

static const char *const FAULTS[] = {
    [HR_BODY_NO_HIPS] = "no_hips",
    [HR_BODY_NO_UPPER_LEG] = "no_upper_leg",
    [HR_BODY_NO_SHOULDERS] = "no_shoulders",
    [HR_BODY_SHOULDERS_ON_HIPS] = "shoulders_on_hips",
    [HR_BODY_HIPS_ALONG_UP] = "hips_along_up",
    [HR_BODY_ROLE_ABOVE_ITS_LIMB] = "role_above_its_limb",
};

const hr_body *hr_body_handle(hr_call *call, const char *name) {
    return hr_handle(call, name, CAPSULE);
}

hr_rig hr_read_rig(hr_call *call) {
    hr_rig rig = {.tree = hr_hierarchy(call)};
    rig.reference =
        hr_array(call, "reference", NPY_FLOAT64, HR_SHAPE(rig.tree.bones, HR_POSE_WIDTH));
    rig.tip = hr_array(call, "tips", NPY_FLOAT64, HR_SHAPE(rig.tree.bones, 3));
    const int32_t *bone = hr_array(call, "role_bones", NPY_INT32, HR_SHAPE(HR_ROLES));
    for (int role = 0; bone && role < HR_ROLES; role++) {
        rig.bone[role] = bone[role];
        hr_require(call, bone[role] >= -1 && bone[role] < rig.tree.bones, "a bone is out of range");
    }
    return rig;
}

static hr_volumes read_volumes(hr_call *call, int32_t bones) {
    const hr_volume *each = hr_array(call, "volumes", NPY_FLOAT64,
                                     HR_SHAPE(HR_ANY_SIZE, sizeof *each / sizeof(double)));
    hr_volumes volumes = {each ? (int32_t)call->shape[0] : 0, each};
    for (int32_t at = 0; at < volumes.count; at++) {
        hr_require(call, each[at].bone >= 0 && each[at].bone < bones, "a bone is out of range");
        hr_require(call, each[at].role >= 0 && each[at].role < HR_ROLES, "a role is out of range");
    }
    return volumes;
}

HR_FUNCTION(create_body, hr_call *call) {
    hr_rig rig = hr_read_rig(call);
    hr_volumes volumes = read_volumes(call, rig.tree.bones);
    const int32_t *host = hr_array(call, "hosts", NPY_INT32, HR_SHAPE(rig.tree.bones));
    for (int32_t bone = 0; host && bone < rig.tree.bones; bone++) {
        hr_require(call, host[bone] >= -1 && host[bone] < rig.tree.bones, "a host is out of range");
    }
    hr_vec up = hr_vector(call, "up"), forward = hr_vector(call, "forward");
    hr_rest_rules rules =
        HR_PRESETS[hr_choice(call, "preset", HR_PRESET_NAMES, HR_PRESET_COUNT)].rest;
    rules.keeps_feet_flat &= !hr_flag(call, "feet_swing_with_legs");
    rules.bare_hand_turn = hr_vector(call, "bare_hand_turn");
    if (!hr_accepted(call)) {
        return NULL;
    }
    hr_body *body;
    int role = -1;
    hr_body_status status = hr_body_create(&rig, volumes, host, up, forward, rules, &body, &role);
    if (status != HR_BODY_OK) {
        return status == HR_BODY_NO_MEMORY ? PyErr_NoMemory()
                                           : hr_fault(call, "si", FAULTS[status], role);
    }
    PyObject *capsule = hr_new_handle(body, CAPSULE, free);
    if (!capsule) {
        return NULL;
    }
    return Py_BuildValue(
        "Ny#y#y#dd", capsule, body->rest, rig.tree.bones * (Py_ssize_t)sizeof(hr_pose),
        &body->frame, (Py_ssize_t)sizeof(hr_quat), &body->standing_shift,
        (Py_ssize_t)sizeof(hr_vec), body->leg_length, hr_standing_pelvis_height(body));
}

HR_FUNCTION(find_landmarks, hr_call *call) {
    const hr_body *body = hr_body_handle(call, "body");
    double least = hr_positive(call, "least");
    int32_t *earlier = hr_writable_array(call, "earlier", NPY_INT32, HR_SHAPE(HR_ROLES));
    int32_t *later = hr_writable_array(call, "later", NPY_INT32, HR_SHAPE(HR_ROLES));
    hr_vec *extents = hr_writable_array(call, "extents", NPY_FLOAT64, HR_SHAPE(HR_ROLES, 3));
    hr_vec *palms = hr_writable_array(call, "palms", NPY_FLOAT64, HR_SHAPE(HR_SIDES, 3));
    if (!hr_accepted(call)) {
        return NULL;
    }
    const int32_t *bone = body->rig.bone;
    for (int role = 0; role < HR_ROLES; role++) {
        earlier[role] = hr_next_apart(body->rest, bone, role, hr_first_of_chain(role), least);
        later[role] = hr_next_apart(body->rest, bone, role, hr_last_of_chain(role), least);
        extents[role] = bone[role] < 0 ? HR_ORIGIN : hr_bone_extent(body, bone[role]);
    }
    for (int side = 0; side < HR_SIDES; side++) {
        palms[side] = hr_find_knuckles(hr_at_rest(body), side).from_wrist;
    }
    Py_RETURN_NONE;
}

/* The roles' names are put together from these. */
static const char *const SIDES[HR_SIDES] = {[HR_LEFT] = "left", [HR_RIGHT] = "right"};
static const char *const TRUNK[HR_TRUNK_ROLES] = {
    [HR_HIPS] = "hips", [HR_SPINE0] = "spine0", "spine1", "spine2", "spine3",
    "spine4",           [HR_NECK] = "neck",     "head"};
static const char *const LIMB_PARTS[HR_LIMB_PARTS] = {
    [HR_CLAVICLE] = "clavicle",   "upper_arm", "lower_arm", "hand",
    [HR_UPPER_LEG] = "upper_leg", "lower_leg", "foot",      "toe"};
static const char *const DIGITS[HR_DIGITS] = {"thumb", "index", "middle", "ring", "pinky"};
static const char *const DIGIT_JOINTS[HR_DIGIT_JOINTS] = {"metacarpal", "proximal", "intermediate",
                                                          "distal"};

const hr_exports hr_body_exports = {
    (PyMethodDef[]){HR_METHOD(create_body), HR_METHOD(find_landmarks), {0}},
    (hr_constant[]){HR_ENUM(SIDES),
                    HR_ENUM(TRUNK),
                    HR_ENUM(LIMB_PARTS),
                    HR_ENUM(DIGITS),
                    HR_ENUM(DIGIT_JOINTS),
                    {0}},
};
