/* The passes that need a whole clip. They edit the solver's result in place. */
#pragma once

#include "cleanup/plan.h"
#include "skeleton/blocks.h"

enum { HR_MOST_FIGURES = 2 * HR_PASSES };

typedef struct {
    hr_pose_array source;
    float *target;     /* [frames][bones][7] */
    uint8_t *contacts; /* [frames][sides][ends]; may be NULL */
    /* [sides][ends][frames], from 0 to 1: how firmly each is pinned. If NULL, the source tells. */
    const float *pins;
    double fps;
    hr_backend backend;
} hr_cleanup_job;

typedef struct {
    ptrdiff_t bad_frame; /* -1, or where the source is not finite; nothing was edited then */
    int figures;
    struct {
        const char *name;
        double value;
    } figure[HR_MOST_FIGURES];            /* what the passes found or changed */
    float bent[HR_PASSES][HR_BODY_ROLES]; /* the most that each pass turned a joint, in radians */
    hr_peak missed[HR_BODY_ROLES];        /* the most that a role missed its goal by, in legs */
} hr_cleanup_outcome;

size_t hr_cleanup_scratch_size(const hr_cleanup_plan *plan, ptrdiff_t frames, double fps);

/* `scratch` needs no alignment and no clearing. */
hr_cleanup_outcome hr_clean_up(const hr_cleanup_plan *plan, void *scratch,
                               const hr_cleanup_job *job);
