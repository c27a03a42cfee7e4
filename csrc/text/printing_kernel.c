/* Works on batches, in two loops. The first has no branch, so that the compiler vectorises it: it
 * splits each number into digits, four to a 32-bit word. The second only places those words. */
#include "text/printing.h"

#include <math.h>
#include <stdint.h>
#include <string.h>

#define LARGEST_USUAL 9999.0
#define LARGEST_PLAIN 1e9
#define ZEROS 0x30303030u
enum { BATCH = 64, LARGEST_EXPONENT = 99 };

/* Characters, with the first of each word in its lowest byte. */
typedef struct {
    uint32_t whole[BATCH];                       /* without leading zeros */
    uint32_t thousandths[BATCH];                 /* the point, and three decimals */
    uint32_t millionths[BATCH];                  /* three more */
    uint32_t whole_length[BATCH], length[BATCH]; /* the second is without trailing zeros */
    uint32_t minus[BATCH];
} batch;

static inline uint32_t four_digits(uint32_t number) {
    uint32_t hundreds = number * 5243 >> 19;
    uint32_t twos = hundreds | (number - 100 * hundreds) << 16;
    uint32_t tens = (twos * 103 >> 10) & 0x000F000Fu;
    return tens | (twos - 10 * tens) << 8;
}

/* How many bytes there are up to the highest that is not zero. */
static inline uint32_t used_bytes(uint32_t digits) {
    int32_t bits = (int32_t)digits;
    return (uint32_t)((bits > 0) + (bits > 0xFF) + (bits > 0xFFFF) + (bits > 0xFFFFFF));
}

/* The parts are right for numbers under LARGEST_USUAL. Returns whether all of them are. */
static inline bool split(const double *values, size_t count, batch *parts) {
    double rounded[BATCH];
    int32_t largest = 0;
    for (size_t i = 0; i < count; i++) {
        double size = fabs(values[i]) + 5e-7;
        rounded[i] = size < LARGEST_USUAL + 0.5 ? size : LARGEST_USUAL + 0.5;
    }
    for (size_t i = 0; i < count; i++) {
        int32_t whole = (int32_t)rounded[i];
        uint32_t fraction = (uint32_t)(int32_t)((rounded[i] - whole) * 1e6);
        uint32_t first = four_digits(fraction / 1000), second = four_digits(fraction % 1000) >> 8;
        uint32_t skipped = (uint32_t)((whole < 10) + (whole < 100) + (whole < 1000));
        parts->whole[i] = (four_digits((uint32_t)whole) | ZEROS) >> 8 * skipped;
        parts->thousandths[i] = first ^ ZEROS ^ ('0' ^ '.');
        parts->millionths[i] = second | ZEROS;
        parts->whole_length[i] = 4 - skipped;
        parts->length[i] =
            4 - skipped + used_bytes(first | (uint32_t)(second != 0) << 24) + used_bytes(second);
        parts->minus[i] = (uint32_t)(values[i] < 0) & (((uint32_t)whole | fraction) != 0);
        largest = whole > largest ? whole : largest;
    }
    return largest < LARGEST_USUAL;
}

static inline void put_four(char *text, uint32_t word) {
#if defined(__BYTE_ORDER__) && __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__
    word = __builtin_bswap32(word);
#endif
    memcpy(text, &word, sizeof word);
}

static inline char *place(const batch *parts, size_t i, char *text) {
    *text = '-';
    text += parts->minus[i];
    char *point = text + parts->whole_length[i], *end = text + parts->length[i];
    put_four(text, parts->whole[i]);
    put_four(point, parts->thousandths[i]);
    put_four(point + 4, parts->millionths[i]);
    return end;
}

static inline bool is_usual(double value, bool exponents) {
    return fabs(value) < LARGEST_USUAL && !(exponents && value != 0 && fabs(value) < 1);
}

static char *print_whole(uint32_t whole, char *text) {
    text = whole >= 10 ? print_whole(whole / 10, text) : text;
    *text = (char)('0' + whole % 10);
    return text + 1;
}

static char *print_unusual(double value, char *text) {
    double size = fabs(value);
    bool small = size < 1, plain = !small && size < LARGEST_PLAIN;
    uint32_t exponent = 0;
    for (; !plain && (size < 1 || size >= 10) && exponent < LARGEST_EXPONENT; exponent++) {
        size = small ? size * 10 : size / 10;
    }
    uint64_t millionths = size < LARGEST_PLAIN ? (uint64_t)llround(size * 1e6) : 0;
    *text = '-';
    text = print_whole((uint32_t)(millionths / 1000000), text + (value < 0));
    /* A leading 1 keeps the decimals' zeros, and then gives way to the point. */
    char *end = print_whole((uint32_t)(1000000 + millionths % 1000000), text);
    *text = '.';
    if (plain) {
        return end;
    }
    end[0] = 'e';
    end[1] = small ? '-' : '+';
    return print_whole(exponent, end + 2);
}

char *HR_KERNEL(hr_print_rows)(const double *values, size_t rows, size_t width, bool exponents,
                               char *text) {
    size_t total = rows * width, left_in_row = width;
    for (size_t first = 0; first < total; first += BATCH) {
        size_t count = total - first < BATCH ? total - first : BATCH;
        batch parts;
        bool all_usual = split(values + first, count, &parts) && !exponents;
        for (size_t i = 0; i < count; i++) {
            if (all_usual || is_usual(values[first + i], exponents)) {
                text = place(&parts, i, text);
            } else {
                text = print_unusual(values[first + i], text);
            }
            *text++ = ' ';
            if (--left_in_row == 0) {
                text[-1] = '\n';
                left_in_row = width;
            }
        }
    }
    if (width == 0) {
        memset(text, '\n', rows);
        text += rows;
    }
    return text;
}
