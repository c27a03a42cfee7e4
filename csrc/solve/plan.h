/* A plan: everything about one pair of bodies that does not depend on the motion. Immutable. */
#ifndef HR_PLAN_H
#define HR_PLAN_H

#include "skeleton/body.h"
#include "solve/program.h"

typedef enum { HR_NO_MODE, HR_ABSOLUTE, HR_DELTA, HR_CHARACTER_DELTA, HR_MODE_COUNT } hr_mode;

/* Why a role moves as it does. modes.py words each of these. */
typedef enum {
    HR_BY_PRESET,
    HR_BY_CALLER,
    HR_BY_TOELESS_SOURCE,
    HR_BY_POSED_HEAD,
    HR_BY_INTERPOLATION,
    HR_BY_FINGER_DIRECTION,
    HR_BY_FINGER_CURL,
    HR_BY_COPY,
} hr_reason;

typedef struct {
    uint8_t mode[HR_ROLES]; /* hr_mode; HR_NO_MODE leaves the role to the preset */
    unsigned still_digits;  /* bit d set: digit d stays at rest on both hands */
    bool copies;            /* the rigs are equal, and nothing is to change */
    bool judges_head;       /* whether the source's rest head may be a pose */
    double neutral_head_forward, neutral_head_left; /* radians; they shift the band of leans */
    double horizontal_scale, vertical_scale; /* target units per source unit; 0 is automatic */
} hr_plan_options;

typedef struct {
    hr_program program;
    uint8_t mode[HR_ROLES];   /* hr_mode; HR_NO_MODE where the role does not transfer */
    uint8_t reason[HR_ROLES]; /* hr_reason */
    double horizontal_scale, vertical_scale;
} hr_plan;

/* Both bodies have the same preset; the plan keeps no pointer to them. NULL if memory runs out. */
hr_plan *hr_plan_create(const hr_body *source, const hr_body *target,
                        const hr_plan_options *options);
void hr_plan_destroy(hr_plan *plan);

#endif
