/* Role numbers, in the order of `ROLES` in roles.py. */
#ifndef HR_ROLES_H
#define HR_ROLES_H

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

#endif
