/* One decimal number from text, whatever the locale. */
#pragma once

#include <stdbool.h>

/* Spaces, line ends and all other control characters separate words. */
static inline bool hr_is_blank(char c) {
    return (unsigned char)c <= ' ';
}

/* Reads the whole of [begin, end). False unless it is a number that is finite as a float. */
bool hr_parse_decimal(const char *begin, const char *end, float *value);

enum { HR_MOST_DECIMALS = 22 };
extern const double hr_tenths[HR_MOST_DECIMALS + 1]; /* 10^-i */
