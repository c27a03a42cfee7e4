/* Role numbers: the trunk, then each side's arm and leg, then each side's digits. */
#pragma once

#include <assert.h>
#include <stdbool.h>

enum { HR_HIPS, HR_SPINE0, HR_SPINE4 = HR_SPINE0 + 4, HR_NECK, HR_HEAD, HR_TRUNK_ROLES };
enum { HR_LEFT, HR_RIGHT, HR_SIDES };
enum {
    HR_CLAVICLE,
    HR_UPPER_ARM,
    HR_LOWER_ARM,
    HR_HAND,
    HR_UPPER_LEG,
    HR_LOWER_LEG,
    HR_FOOT,
    HR_TOE,
    HR_LIMB_PARTS
};
enum { HR_THUMB, HR_INDEX, HR_MIDDLE, HR_RING, HR_PINKY, HR_DIGITS };
enum { HR_METACARPAL, HR_PROXIMAL, HR_INTERMEDIATE, HR_DISTAL, HR_DIGIT_JOINTS };
enum {
    HR_BODY_ROLES = HR_TRUNK_ROLES + HR_SIDES * HR_LIMB_PARTS,
    HR_ROLES = HR_BODY_ROLES + HR_SIDES * HR_DIGITS * HR_DIGIT_JOINTS
};

static inline int hr_limb_role(int side, int part) {
    return HR_TRUNK_ROLES + side * HR_LIMB_PARTS + part;
}

static inline int hr_finger_role(int side, int digit, int joint) {
    return HR_BODY_ROLES + (side * HR_DIGITS + digit) * HR_DIGIT_JOINTS + joint;
}

/* HR_CLAVICLE and so on; -1 for a role of the trunk or a digit. */
static inline int hr_part_of(int role) {
    return role >= HR_TRUNK_ROLES && role < HR_BODY_ROLES ? (role - HR_TRUNK_ROLES) % HR_LIMB_PARTS
                                                          : -1;
}

static inline bool hr_is_limb_part(int role, int first, int last) {
    return hr_part_of(role) >= first && hr_part_of(role) <= last;
}

static inline int hr_side_of(int role) {
    assert(role >= HR_TRUNK_ROLES);
    return role >=
           (role < HR_BODY_ROLES ? hr_limb_role(HR_RIGHT, 0) : hr_finger_role(HR_RIGHT, 0, 0));
}

/* The ends of a role's chain. Every arm, leg and digit has four roles, from a multiple of four. */
static inline int hr_first_of_chain(int role) {
    return role < HR_TRUNK_ROLES ? HR_HIPS : role - role % HR_DIGIT_JOINTS;
}

static inline int hr_last_of_chain(int role) {
    return role < HR_TRUNK_ROLES ? HR_HEAD : hr_first_of_chain(role) + HR_DISTAL;
}
