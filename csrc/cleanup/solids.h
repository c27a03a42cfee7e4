/* A rig's volumes, on the slots of a set of bones and in body space. */
#pragma once

#include "cleanup/plan.h"

enum { HR_MOST_BALLS = 160, HR_MOST_HAND_BALLS = 16, HR_MOST_CAPSULES = 32, HR_MOST_GROUPS = 12 };

/* An end of a capsule. Against a plane, its two ends are all that matters. */
typedef struct {
    hr_point centre;
    float radius;
} hr_ball;

typedef struct {
    int count;
    int start[HR_MOST_GROUPS + 1]; /* group g is [start[g], start[g + 1]) */
    hr_ball ball[HR_MOST_BALLS];
} hr_balls;

typedef struct {
    hr_point from;
    hr_vec along;
    float inverse_square; /* of its length */
    float radius;
} hr_capsule;

typedef struct {
    int count, thighs; /* those come first */
    hr_capsule capsule[HR_MOST_CAPSULES];
} hr_capsules;

/* What can collide. */
typedef struct {
    hr_balls hands;   /* a group for each side */
    hr_capsules body; /* the trunk, the head and the thighs */
} hr_figure;

/* A ball in the rest. */
typedef struct {
    int role; /* -1 for one that adds nothing */
    int32_t bone;
    hr_vec centre;
    float radius;
} hr_resting_ball;

int hr_ball_count(const hr_body *body);
hr_resting_ball hr_ball_of(const hr_body *body, int number, bool every_finger);
void hr_add_ball(hr_balls *balls, hr_bone_set *set, const hr_body *body, hr_resting_ball ball);

void hr_gather_figure(hr_figure *to, hr_bone_set *set, const hr_body *body, bool every_finger);

/* That of a role's last volume, which is the farthest out; 0 if it has none. */
float hr_radius_of(const hr_body *body, int role);

bool hr_is_skinned(const hr_body *body);

static inline bool hr_has_limb(const hr_body *body, int side, int first_part) {
    return hr_limb_bone(body, side, first_part) >= 0 &&
           hr_limb_bone(body, side, first_part + 1) >= 0 &&
           hr_limb_bone(body, side, first_part + 2) >= 0;
}
