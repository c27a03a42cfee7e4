/* A block of text that holds nothing but numbers, such as the motion of a BVH file. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "math/backend.h"

/* A line ends at LF, at CR LF, at a lone CR, and at the end of the text. */
typedef struct {
    const char *text; /* [size] */
    size_t size;
    size_t words, lines;
    float *values;      /* [words] */
    int64_t *line_ends; /* [lines]; how many words there are up to the end of each line */
} hr_numbers;

/* Sets `words` and `lines`. */
typedef void hr_count_words_fn(hr_numbers *numbers);
HR_DECLARE_KERNEL(hr_count_words_fn, hr_count_words);

/* Fills `values` and `line_ends`. Returns `size`, or the offset of the first word that is no
 * number or for which there is no room. */
typedef size_t hr_parse_numbers_fn(const hr_numbers *numbers);
HR_DECLARE_KERNEL(hr_parse_numbers_fn, hr_parse_numbers);
