/* Measures one clip with no source: series over frames, which the checks hold against their limits.
 *
 * Everything is in body space: Y up. Lengths are in the job's unit, which is about a leg. */
#pragma once

#include "skeleton/blocks.h"
#include "skeleton/bone_set.h"

enum {
    HR_MOST_JOINTS = 16,
    HR_MOST_POINTS = 256,
    HR_MOST_LAG = 8,
    HR_LEG_GROUPS = 4, /* the first groups: the feet, and then the shins */
    HR_PART_GROUPS = 10
};

/* The first points of a table. Knees, ankles, elbows and wrists are left and right in turn. */
enum {
    HR_THIGH_POINTS,
    HR_KNEE_POINTS = 2,
    HR_ANKLE_POINTS = 4,
    HR_HEAD_POINT = 10,
    HR_MOVING_POINTS,
    HR_PALM_POINTS = HR_MOVING_POINTS + 4, /* after each side's heel and toe */
    HR_FIRST_END = HR_PALM_POINTS + 2      /* the rest are the two ends of each capsule */
};

/* A series that spans several frames stands at the last of them. Before the clip, the first frame
 * is held. */
typedef enum {
    HR_HIPS_X,
    HR_HIPS_Z,
    HR_MASS_HEIGHT,
    HR_UPRIGHT,    /* the cosine between up and the line from hips to head */
    HR_KNEES_LEAD, /* positive where the knees bend as a person's do */
    HR_LOWEST,     /* of all the parts */
    HR_HIPS_STEP,
    HR_POSE_STEP, /* the RMS step of the moving points, less that of the hips */
    HR_SPIKE,     /* the farthest that a point went out and came back, in three frames */
    HR_NOISE,     /* the deviation of white noise that has this sixth difference over lags */
    HR_SLIP,      /* the level step over one lag of the slowest bearing sole; -1 if none bears */
    HR_SLIP_X,
    HR_SLIP_Z,
    HR_HAND_DEPTHS,                               /* of each palm's middle, in the body */
    HR_PART_HEIGHTS = HR_HAND_DEPTHS + HR_SIDES,  /* of each group's underside */
    HR_STRAINS = HR_PART_HEIGHTS + HR_PART_GROUPS /* each joint's degrees beyond its range */
} hr_series;

enum { HR_BEND, HR_SIDEWAYS, HR_TWIST, HR_WAYS };

typedef struct {
    int32_t bone[2];     /* the parent and the child */
    float frame[2][4];   /* in each bone; they agree in mid-range, with X along and Y the bend */
    float most[HR_WAYS]; /* degrees to either side */
} hr_judged_joint;

typedef struct {
    int32_t bone, group, is_obstacle;
    float offset[3]; /* in the bone's frame */
    float radius, mass_share;
} hr_body_point;

typedef struct {
    const hr_body *body;
    hr_pose_array poses;
    const hr_judged_joint *joints; /* [joint_count] */
    const hr_body_point *points;   /* [point_count] */
    int32_t joint_count, point_count;
    int32_t lag;        /* frames, from 1 to HR_MOST_LAG */
    float unit;         /* in the rig's units */
    float bearing_band; /* a foot this near the lowest part may bear the body */
    ptrdiff_t stride;   /* the frames, rounded up to whole blocks */
    float *series;      /* [HR_STRAINS + joint_count][stride] */
    float *strains;     /* [joint_count][HR_WAYS]; the most beyond the range in each way */
} hr_motion;

enum { HR_MOTION_TILE = 128, HR_MOTION_HISTORY = 6 * HR_MOST_LAG };
typedef float hr_motion_track[3][HR_MOTION_HISTORY + HR_MOTION_TILE];

static inline size_t hr_motion_scratch_size(const hr_motion *job) {
    size_t slots = (size_t)job->poses.bones + 1;
    size_t lanes = slots * 2 * HR_POSE_WIDTH + slots * 9 + (size_t)job->point_count * 3;
    return lanes * HR_MAX_LANES * sizeof(float) + HR_PALM_POINTS * sizeof(hr_motion_track) +
           slots * sizeof(hr_slot);
}

/* False if a pose is not finite, or holds no rotation. */
typedef bool hr_measure_motion_fn(const hr_motion *job, void *scratch);
HR_DECLARE_KERNEL(hr_measure_motion_fn, hr_measure_motion);
