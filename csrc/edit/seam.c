/* Each joint gives four numbers in each of the four frames around the seam. Their differences are
 * angles, as long as they are small, and the three steps of all joints are compared as vectors. */
#include "edit/seam.h"

enum { ENDS = 4, LAST = 1 };
enum { ARRIVING, LEAVING, MEAN, GUESSES }; /* the steps that may foretell the gap */

static const double FAR_APART = 0.7071; /* the half cosine of 90 degrees; too far for one frame */
static const double FEWEST_STEPS = 0.5,
                    MOST_STEPS = 1.5; /* in the gap of a loop that stops short */
static const double OFF_COURSE = 0.9; /* steps; how far that gap may stray from their direction */

typedef struct {
    double gap, step[GUESSES], product[GUESSES]; /* sums of squares, and of step times gap */
    double widest, stride;                       /* squared */
} sums;

static void add_row(sums *to, const hr_quat *row) {
    hr_quat gap = hr_quat_mix(row[2], 1, row[1], -1), step[GUESSES];
    step[ARRIVING] = hr_quat_mix(row[1], 1, row[0], -1);
    step[LEAVING] = hr_quat_mix(row[3], 1, row[2], -1);
    step[MEAN] = hr_quat_mix(step[ARRIVING], 0.5, step[LEAVING], 0.5);
    for (int guess = 0; guess < GUESSES; guess++) {
        to->step[guess] += hr_quat_dot(step[guess], step[guess]);
        to->product[guess] += hr_quat_dot(step[guess], gap);
    }
    to->gap += hr_quat_dot(gap, gap);
    to->widest = fmax(to->widest, hr_quat_dot(gap, gap));
    to->stride = fmax(to->stride, hr_quat_dot(step[MEAN], step[MEAN]));
}

static hr_pose pose_at(const hr_seam_job *job, int end, int32_t bone) {
    hr_pose pose =
        hr_view_pose(&job->poses, end <= LAST ? job->poses.frames - 2 + end : end - 2, bone);
    return (hr_pose){pose.position, hr_normalize(pose.rotation)};
}

static bool add_joint(sums *to, const hr_seam_job *job, int32_t bone) {
    hr_quat row[ENDS], last = pose_at(job, LAST, bone).rotation;
    for (int end = 0; end < ENDS; end++) {
        hr_quat turn = pose_at(job, end, bone).rotation;
        double agreement = hr_quat_dot(turn, last);
        if (!(fabs(agreement) > FAR_APART)) {
            return false;
        }
        row[end] = hr_quat_mix(turn, copysign(2, agreement), turn, 0);
    }
    add_row(to, row);
    return true;
}

/* The vertical as the hips see it, and their height in metres. */
static void add_posture(sums *to, const hr_seam_job *job) {
    hr_quat row[ENDS];
    for (int end = 0; end < ENDS; end++) {
        hr_pose hips = pose_at(job, end, job->hips);
        for (int32_t bone = job->tree.parent[job->hips]; bone >= 0; bone = job->tree.parent[bone]) {
            hips = hr_compose(pose_at(job, end, bone), hips);
        }
        hr_vec tilt = hr_rotate(hr_inverse(hips.rotation), job->up);
        row[end] = (hr_quat){tilt.x, tilt.y, tilt.z,
                             hr_dot(hips.position, job->up) * job->meters_per_unit};
    }
    add_row(to, row);
}

hr_seam hr_measure_seam(const hr_seam_job *job) {
    sums all = {0};
    bool near = true;
    for (ptrdiff_t joint = 0; near && joint < job->joint_count; joint++) {
        near = add_joint(&all, job, job->joints[joint]);
    }
    if (job->hips >= 0) {
        add_posture(&all, job);
    }
    if (!near || !isfinite(all.gap + all.step[MEAN])) {
        return (hr_seam){.widest = HR_PI};
    }
    /* Keyed motion often has a corner at the seam, and then only one side foretells the gap. */
    int best = 0;
    for (int guess = 1; guess < GUESSES; guess++) {
        bool nearer =
            all.step[guess] - 2 * all.product[guess] < all.step[best] - 2 * all.product[best];
        best = nearer ? guess : best;
    }
    double steps = all.product[best] / all.step[best];
    bool follows = all.gap - steps * all.product[best] < OFF_COURSE * OFF_COURSE * all.step[best];
    return (hr_seam){sqrt(all.widest), sqrt(all.stride),
                     follows && steps > FEWEST_STEPS && steps < MOST_STEPS};
}
