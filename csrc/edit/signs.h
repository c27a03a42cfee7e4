/* One choice between q and -q: each track starts with w >= 0, and never jumps to its negative. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "math/backend.h"

/* Edits `poses` [frames][bones][7] in place. They are float unless `is_double`. */
typedef void hr_settle_signs_fn(void *poses, ptrdiff_t frames, ptrdiff_t bones, bool is_double);
HR_DECLARE_KERNEL(hr_settle_signs_fn, hr_settle_signs);
