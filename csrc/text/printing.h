/* Rows of numbers as text, with six decimals, whatever the locale. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "math/backend.h"

enum { HR_MOST_PRINTED = 24 }; /* bytes that one number may touch */

/* `text` has room for rows * (width * HR_MOST_PRINTED + 1) bytes. Returns the end of the text.
 * With `exponents`, numbers under 1 get one, as very large numbers always do. */
typedef char *hr_print_rows_fn(const double *values, size_t rows, size_t width, bool exponents,
                               char *text);
HR_DECLARE_KERNEL(hr_print_rows_fn, hr_print_rows);
