/* What is decided over the whole clip. Each step looks both ways in time, and forgets within a
 * second, so the result hardly depends on where a clip starts. */
#pragma once

#include "robot/robot.h"

typedef struct {
    float sole[HR_SOLE_BALLS][3]; /* lowest points of the sole's balls, from the frame's origin */
    float loads[HR_SOLE_BALLS];   /* their shares of the pivot */
    float wanted[3];              /* the pivot's place */
    float turn;                   /* about the vertical, to keep its heading */
    float lowest;                 /* the height of the sole */
    float slip[2], grip; /* its step from the frame before, and how firmly that is resisted */
    float planted;       /* from 0 to 1 */
} hr_foothold;

/* A frame's origin is the point of the floor under the stand-in's hips. */
typedef struct {
    float contacts[HR_FOOT_CONTACTS]; /* eased in and out */
    hr_foothold feet[2];
} hr_robot_frame;

typedef struct {
    const hr_robot *robot;
    const hr_robot_job *job;
    ptrdiff_t spacing, keys, width;
    hr_robot_frame *frames;
    /* [frames][width]: the angles, and then the root's pose, whose rotation is from the stand-in's.
     * `before` is as the current pass found them, and `unhindered` as they are without obstacles.
     */
    float *angles, *before, *unhindered;
    float *tried;          /* [keys][seeds][nodes] */
    float *costs;          /* [keys][seeds][parts] */
    float *work;           /* [frames][8] */
    uint8_t *arrivals;     /* [keys][seeds][parts] the best seed at the key before */
    ptrdiff_t *key_frames; /* [keys], rising from the first frame to the last */
    ptrdiff_t *chosen;     /* [frames] */
    void *lanes;           /* the kernel's own */
} hr_course;

/* Vectors of lanes that the kernel may keep for each row of a table. */
enum { HR_NODE_LANES = 64, HR_AIM_LANES = 4, HR_ODOMETER_LANES = 10 };

hr_course hr_lay_out_course(const hr_robot *robot, const hr_robot_job *job, void *scratch);

static inline const float *hr_stand_in_pose(const hr_robot_job *job, ptrdiff_t frame, int bone) {
    return job->stand_in + (frame * job->stand_in_bones + bone) * 7;
}

void hr_ease_contacts(const hr_course *course);

/* Puts keys where the limbs are slowest, and evenly between. The motion decides where they fall,
 * and not the frames' numbers, so an excerpt has the keys of the whole take. */
void hr_place_keys(hr_course *course);

/* Fills `angles` along each part's cheapest path through `tried`. */
void hr_choose_branches(const hr_course *course);

/* From each foothold's `sole`, finds the pivot, and a place for it that neither slides nor floats.
 */
void hr_plant_feet(const hr_course *course);

/* Smooths over time what the footholds and the obstacles have added to `angles`. */
void hr_calm(const hr_course *course);

/* Brings `angles` within the top speeds. Lists the frames that changed in `chosen`, and counts
 * them. */
ptrdiff_t hr_limit_speeds(const hr_course *course);
