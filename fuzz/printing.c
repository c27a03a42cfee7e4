/* Any bits, taken as doubles, print within their room, and floats read back. */
#include "text/printing.h"

#include <float.h>
#include <math.h>
#include <string.h>

#include "harness.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    size_t count = size / sizeof(double);
    if (count == 0) {
        return 0;
    }
    double *values = allocate(count, sizeof(double));
    memcpy(values, data, count * sizeof(double));
    char *text = allocate(count * HR_MOST_PRINTED + 1, 1);
    for (int backend = 0; backend < HR_BACKEND_COUNT; backend++) {
        if (!hr_backend_available(backend)) {
            continue;
        }
        char *at = text;
        HR_PICK_NARROW_KERNEL(hr_print_rows, backend)(values, 1, count, size % 2, text);
        for (size_t i = 0; i < count; i++) {
            double error = fabs(strtod(at, &at) - values[i]), magnitude = fabs(values[i]);
            require(*at == (i + 1 < count ? ' ' : '\n'), "each value is one number");
            require(!(magnitude <= FLT_MAX) || error <= 5.1e-7 * fmax(magnitude, 1),
                    "it reads back");
        }
    }
    free(text);
    free(values);
    return 0;
}
