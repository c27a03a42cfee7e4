#include "edit/signs.h"

#include "skeleton/pose_array.h"

// NOLINTBEGIN(bugprone-macro-parentheses): `number` is a type
#define DEFINE_SETTLE(name, number)                                                                \
    static void name(void *poses, ptrdiff_t frames, ptrdiff_t bones) {                             \
        static const number identity[4] = {0, 0, 0, 1};                                            \
        for (ptrdiff_t at = 0; at < frames * bones; at++) {                                        \
            number(*q)[HR_POSE_WIDTH] = poses;                                                     \
            const number *own = q[at] + 3, *before = at < bones ? identity : q[at - bones] + 3;    \
            if (own[0] * before[0] + own[1] * before[1] + own[2] * before[2] +                     \
                    own[3] * before[3] <                                                           \
                0) {                                                                               \
                for (int part = 3; part < HR_POSE_WIDTH; part++) {                                 \
                    q[at][part] = -q[at][part];                                                    \
                }                                                                                  \
            }                                                                                      \
        }                                                                                          \
    }

DEFINE_SETTLE(settle_floats, float)
DEFINE_SETTLE(settle_doubles, double)
// NOLINTEND(bugprone-macro-parentheses)

void hr_settle_signs(void *poses, ptrdiff_t frames, ptrdiff_t bones, bool is_double) {
    (is_double ? settle_doubles : settle_floats)(poses, frames, bones);
}
