/* People are mostly upright, but not while they lie, crawl or stand on their hands. What holds in
 * all of these is the floor: along the true vertical, the lowest joint keeps one height, and that
 * height is usually zero. */
#include "stance/vertical.h"

#include "math/selection.h"

/* Lengths are in leg lengths. */
static const struct {
    double lowest_joint, lowest_joint_spread; /* its usual height above a floor at zero */
    double steady;                            /* how far it strays from its median on a floor */
    double lively;                            /* motion below this shows no floor */
    double floor_at_zero, level_floor;        /* weights, against 1 for an upright body */
} EVIDENCE = {.lowest_joint = 0.05,
              .lowest_joint_spread = 0.15,
              .steady = 0.03,
              .lively = 0.1,
              .floor_at_zero = 1.2,
              .level_floor = 1.0};

static double bell(double x) {
    return 1 / (1 + x * x * x * x);
}

static void find_lowest(hr_posed posed, double leg_length, double lowest[HR_SIGNED_AXES]) {
    for (int axis = 0; axis < HR_SIGNED_AXES; axis++) {
        lowest[axis] = INFINITY;
    }
    for (int role = 0; role < HR_BODY_ROLES; role++) {
        hr_vec p = hr_scale(hr_pose_of(posed, role).position, 1 / leg_length);
        const double height[HR_SIGNED_AXES] = {p.x, p.y, p.z, -p.x, -p.y, -p.z};
        for (int axis = 0; axis < HR_SIGNED_AXES && hr_maps(posed.rig, role); axis++) {
            lowest[axis] = height[axis] < lowest[axis] ? height[axis] : lowest[axis];
        }
    }
}

/* Reorders `lowest`. `liveliness` runs from 0 for a statue to 1. */
static double floor_score(float *lowest, int frames, double liveliness) {
    double middle = hr_median(lowest, frames), steady = 0, at_zero = 0;
    for (int frame = 0; frame < frames; frame++) {
        steady += bell((lowest[frame] - middle) / EVIDENCE.steady) / frames;
        at_zero += bell((lowest[frame] - EVIDENCE.lowest_joint) / EVIDENCE.lowest_joint_spread);
    }
    /* A body that merely stands near a coordinate plane also sways across it. */
    at_zero *= (1 + steady) / 2 / frames;
    return EVIDENCE.floor_at_zero * at_zero + EVIDENCE.level_floor * steady * liveliness;
}

void hr_score_verticals(const hr_samples *samples, double score[HR_SIGNED_AXES]) {
    float lowest[HR_SIGNED_AXES][HR_STANCE_SAMPLES];
    double moved = 0;
    hr_posed first = hr_sample(samples, 0);
    double leg_length = fmax(hr_leg_segments_length(first), 1e-30);
    hr_vec body = HR_ORIGIN;
    bool pinned = true;
    for (int frame = 0; frame < samples->frames; frame++) {
        hr_posed posed = hr_sample(samples, frame);
        double heights[HR_SIGNED_AXES];
        find_lowest(posed, leg_length, heights);
        for (int axis = 0; axis < HR_SIGNED_AXES; axis++) {
            lowest[axis][frame] = (float)heights[axis];
            moved = fmax(moved, fabs(heights[axis] - lowest[axis][0]));
        }
        body = hr_add(body, hr_scale(hr_body_axis(posed), 1.0 / samples->frames));
        hr_vec hips = hr_pose_of(posed, HR_HIPS).position;
        pinned = pinned && hr_distance(hips, hr_pose_of(first, HR_HIPS).position) == 0;
    }
    /* Hips that are pinned near the origin have lost their place above the floor. */
    bool placed = !pinned || hr_length(hr_pose_of(first, HR_HIPS).position) > leg_length / 2;
    const double upright[HR_SIGNED_AXES] = {body.x, body.y, body.z, -body.x, -body.y, -body.z};
    double liveliness = pinned ? 0 : fmin(moved / EVIDENCE.lively, 1);
    for (int axis = 0; axis < HR_SIGNED_AXES; axis++) {
        double on_floor = placed ? floor_score(lowest[axis], samples->frames, liveliness) : 0;
        /* Those who stand are close to their axis; those who lie may point any way. */
        double u = upright[axis];
        score[axis] = (u > 0 ? (u + u * u * u * u * u) / 2 : u / 2) + on_floor;
    }
}
