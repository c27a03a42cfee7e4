#include "edit/mirror.h"

#include <string.h>

#include "math/geometry.h"

/* GCC would unroll the loop over four numbers first, and then fail to vectorize it. */
#define AS_ONE_VECTOR _Pragma("GCC unroll 1")

enum { BLOCK = 16 }; /* frames for which a bone's map stays in registers */

// NOLINTBEGIN(bugprone-macro-parentheses): `number` is a type
#define DEFINE_MIRROR(name, number)                                                                \
    static bool name(const hr_mirroring *job) {                                                    \
        ptrdiff_t width = job->bones * HR_POSE_WIDTH;                                              \
        number zeros[4] = {0}, m[8][4], position[4], rotation[4];                                  \
        for (ptrdiff_t first = 0; first < job->frames; first += BLOCK) {                           \
            ptrdiff_t count = job->frames - first < BLOCK ? job->frames - first : BLOCK;           \
            for (ptrdiff_t bone = 0; bone < job->bones; bone++) {                                  \
                ptrdiff_t source = job->sources[bone];                                             \
                const number *p =                                                                  \
                    (const number *)job->poses + first * width + source * HR_POSE_WIDTH;           \
                number *to = (number *)job->result + first * width + bone * HR_POSE_WIDTH;         \
                memcpy(m, (const char *)job->maps + bone * sizeof m, sizeof m);                    \
                for (ptrdiff_t row = 0; row < count; row++, p += width, to += width) {             \
                    AS_ONE_VECTOR for (int i = 0; i < 4; i++) {                                    \
                        position[i] = m[7][i] + p[0] * m[0][i] + p[1] * m[1][i] + p[2] * m[2][i];  \
                        rotation[i] =                                                              \
                            p[3] * m[3][i] + p[4] * m[4][i] + p[5] * m[5][i] + p[6] * m[6][i];     \
                        zeros[i] += 0 * position[i] + 0 * rotation[i];                             \
                    }                                                                              \
                    memcpy(to, position, sizeof position);                                         \
                    memcpy(to + 3, rotation, sizeof rotation);                                     \
                }                                                                                  \
            }                                                                                      \
        }                                                                                          \
        return zeros[0] + zeros[1] + zeros[2] + zeros[3] == 0;                                     \
    }

DEFINE_MIRROR(mirror_floats, float)
DEFINE_MIRROR(mirror_doubles, double)
// NOLINTEND(bugprone-macro-parentheses)

bool HR_KERNEL(hr_mirror)(const hr_mirroring *job) {
    return (job->is_double ? mirror_doubles : mirror_floats)(job);
}
