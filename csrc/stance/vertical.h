/* Evidence for the up axis of a motion. */
#pragma once

#include "stance/samples.h"

enum { HR_SIGNED_AXES = 6 };

/* A score for each of +x, +y, +z, -x, -y and -z: about 1 for each kind of evidence in favour. */
void hr_score_verticals(const hr_samples *samples, double score[HR_SIGNED_AXES]);
