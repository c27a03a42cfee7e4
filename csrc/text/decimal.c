/* Gathers the digits in an integer and scales it once in double precision, which leaves an error
 * far below the spacing of floats. */
#include "text/decimal.h"

#include <float.h>
#include <stdint.h>

const double hr_tenths[HR_MOST_DECIMALS + 1] = {
    1,     1e-1,  1e-2,  1e-3,  1e-4,  1e-5,  1e-6,  1e-7,  1e-8,  1e-9,  1e-10, 1e-11,
    1e-12, 1e-13, 1e-14, 1e-15, 1e-16, 1e-17, 1e-18, 1e-19, 1e-20, 1e-21, 1e-22};

#define FULL_MANTISSA INT64_C(100000000000000000)
enum { BEYOND_FLOATS = 70 }; /* an exponent that makes any mantissa zero or too large */

typedef struct {
    const char *at, *end;
} cursor;

static bool at_digit(const cursor *text) {
    return text->at < text->end && (unsigned char)(*text->at - '0') <= 9;
}

static bool skip(cursor *text, char c) {
    bool found = text->at < text->end && *text->at == c;
    text->at += found;
    return found;
}

static bool read_minus(cursor *text) {
    bool more = text->at < text->end;
    bool minus = more && *text->at == '-', plus = more && *text->at == '+';
    text->at += minus | plus;
    return minus;
}

/* Appends digits to `number`, and returns how many of them fitted. */
static int64_t read_digits(cursor *text, int64_t *number) {
    int64_t kept = 0;
    for (; at_digit(text); text->at++) {
        if (*number < FULL_MANTISSA) {
            *number = *number * 10 + (*text->at - '0');
            kept++;
        }
    }
    return kept;
}

static double scaled(double value, int64_t exponent) {
    if (exponent < -BEYOND_FLOATS) {
        return 0;
    }
    for (; exponent < -HR_MOST_DECIMALS; exponent += HR_MOST_DECIMALS) {
        value *= hr_tenths[HR_MOST_DECIMALS];
    }
    for (int64_t step = 0; step < exponent && step < BEYOND_FLOATS; step++) {
        value *= 10;
    }
    return exponent < 0 ? value * hr_tenths[-exponent] : value;
}

bool hr_parse_decimal(const char *begin, const char *end, float *value) {
    cursor text = {begin, end};
    bool negative = read_minus(&text);
    const char *first = text.at;
    int64_t mantissa = 0;
    int64_t exponent = -read_digits(&text, &mantissa);
    exponent += text.at - first;
    bool has_point = skip(&text, '.');
    exponent -= read_digits(&text, &mantissa);
    if (text.at - first == has_point) {
        return false;
    }
    if (skip(&text, 'e') || skip(&text, 'E')) {
        bool small = read_minus(&text);
        int64_t written = 0;
        if (read_digits(&text, &written) == 0) {
            return false;
        }
        exponent += small ? -written : written;
    }
    double magnitude = scaled((double)mantissa, exponent);
    if (text.at != end || magnitude > FLT_MAX) {
        return false;
    }
    *value = (float)magnitude * (float)(1 - 2 * negative);
    return true;
}
