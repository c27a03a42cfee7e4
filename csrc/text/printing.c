/* Splits a number into eight digits with a few multiplications on one 64-bit word, and trims the
 * zeros by arithmetic, so that the usual number takes no branch that depends on its digits. */
#include "text/printing.h"

#include <math.h>
#include <stdint.h>

#define MILLION 1000000u
#define LARGEST_PLAIN 9e7 /* has eight digits, also after rounding */
#define ZEROS UINT64_C(0x3030303030303030)
enum { LARGEST_EXPONENT = 99 };

/* One digit a byte, the first in the lowest. */
static inline uint64_t eight_digits(uint32_t number) {
    uint64_t fours = number / 10000 | (uint64_t)(number % 10000) << 32;
    uint64_t hundreds = (fours * 10486 >> 20) & UINT64_C(0x0000007F0000007F);
    uint64_t twos = hundreds | (fours - 100 * hundreds) << 16;
    uint64_t tens = (twos * 103 >> 10) & UINT64_C(0x000F000F000F000F);
    return tens | (twos - 10 * tens) << 8;
}

/* How many bytes there are up to the highest that is not zero. Each is under 128. */
static inline unsigned used_bytes(uint64_t digits) {
#if defined(__GNUC__)
    return (unsigned)(70 - __builtin_clzll(digits << 1 | 1)) / 8;
#else
    unsigned used = 0;
    for (; digits; digits >>= 8) {
        used++;
    }
    return used;
#endif
}

static inline void put_eight(char *text, uint64_t bytes) {
    for (int i = 0; i < 8; i++) {
        text[i] = (char)(bytes >> 8 * i);
    }
}

static inline char *print_whole(uint32_t whole, char *text) {
    if (whole < 1000) {
        uint32_t hundreds = whole / 100, tens = whole / 10;
        unsigned skipped = (unsigned)(whole < 100) + (unsigned)(whole < 10);
        uint64_t digits = hundreds | (tens - 10 * hundreds) << 8 | (whole - 10 * tens) << 16;
        put_eight(text, (digits | ZEROS) >> 8 * skipped);
        return text + 3 - skipped;
    }
    uint64_t digits = eight_digits(whole);
    unsigned length = 8;
    for (; (digits & 0xFF) == 0; digits >>= 8) {
        length--;
    }
    put_eight(text, digits | ZEROS);
    return text + length;
}

static inline char *print_plain(double value, char *text) {
    uint64_t millionths = (uint64_t)(int64_t)(fabs(value) * MILLION + 0.5);
    *text = '-';
    text += (value < 0) & (millionths != 0);
    text = print_whole((uint32_t)(millionths / MILLION), text);
    /* The second of the eight digits is a zero, which becomes the point. */
    uint64_t decimals = eight_digits((uint32_t)(millionths % MILLION)) >> 8;
    put_eight(text, decimals ^ ZEROS ^ ('0' ^ '.'));
    return text + used_bytes(decimals);
}

static char *print_with_exponent(double value, char *text) {
    uint32_t exponent = 0;
    bool small = fabs(value) < 1;
    for (; (fabs(value) < 1 || fabs(value) >= 10) && exponent < LARGEST_EXPONENT; exponent++) {
        value = small ? value * 10 : value / 10;
    }
    text = print_plain(fabs(value) <= 10 ? value : 0, text);
    *text++ = 'e';
    *text++ = small ? '-' : '+';
    return print_whole(exponent, text);
}

char *hr_print_rows(const double *values, size_t rows, size_t width, bool exponents, char *text) {
    for (size_t row = 0; row < rows; row++) {
        for (size_t column = 0; column < width; column++) {
            double value = *values++;
            if (fabs(value) < LARGEST_PLAIN && !(exponents && value != 0 && fabs(value) < 1)) {
                text = print_plain(value, text);
            } else {
                text = print_with_exponent(value, text);
            }
            *text++ = ' ';
        }
        text -= width > 0;
        *text++ = '\n';
    }
    return text;
}
