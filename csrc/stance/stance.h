/* Infers a neutral standing pose for a rig whose rest is none. */
#pragma once

#include "stance/draft.h"

typedef struct {
    hr_samples samples;              /* with no frames, the stance comes from geometry */
    hr_vec up;                       /* of the samples */
    hr_quat frame;                   /* of the result: X to left, Y to up, Z to forward */
    const hr_convention *convention; /* [HR_ROLES] */
    bool legs_only;                  /* the rest of the body stays as in the first sample */
} hr_stance_job;

typedef struct {
    hr_quat world; /* in the stance, in the axes of the character */
    int role;      /* -1 for none */
    bool on_body;  /* has a role, or hangs from a bone that has one */
    bool rigid;    /* never turns on its parent */
} hr_stance_bone;

/* Fills `pose` [bones] with the stance, which has the translations of the rig's reference.
 * `scratch` and `typical` are [bones]. The hips must be mapped. */
void hr_infer_stance(const hr_stance_job *job, hr_stance_bone *scratch, hr_pose *typical,
                     hr_pose *pose);
