/* Works in two steps, so that no number waits for the one before it. The first turns 64 bytes at a
 * time into bit masks, and lists where words begin and end. The second converts the listed words,
 * with AVX2 four at once. */
#include "text/numbers.h"

#include <assert.h>

#include "text/byte_masks.h"
#include "text/decimal.h"
#include "text/decimal_avx2.h"

enum { BATCH_EDGES = 1024 };

typedef struct {
    uint64_t edges;  /* the first byte of a word, and the first byte after it */
    uint64_t breaks; /* the last byte of a line end */
} block;

/* `in_word` carries from block to block whether the last byte belonged to a word. */
HR_INLINE block scan(const hr_numbers *numbers, size_t at, uint64_t *in_word) {
    const char *bytes = numbers->text + at;
    char padded[HR_BLOCK_BYTES + 1];
    if (numbers->size - at <= HR_BLOCK_BYTES) {
        memset(padded, ' ', sizeof padded);
        bytes = memcpy(padded, bytes, numbers->size - at);
    }
    hr_byte_masks masks = hr_classify_bytes(bytes);
    uint64_t before_feed = masks.feeds >> 1 | (uint64_t)(bytes[HR_BLOCK_BYTES] == '\n') << 63;
    uint64_t edges = masks.words ^ (masks.words << 1 | *in_word);
    *in_word = masks.words >> 63;
    return (block){edges, masks.feeds | (masks.returns & ~before_feed)};
}

void HR_KERNEL(hr_count_words)(hr_numbers *numbers) {
    size_t edges = 0, breaks = 0;
    uint64_t in_word = 0;
    for (size_t at = 0; at <= numbers->size; at += HR_BLOCK_BYTES) {
        block found = scan(numbers, at, &in_word);
        edges += hr_count_bits(found.edges);
        breaks += hr_count_bits(found.breaks);
    }
    numbers->words = edges / 2;
    numbers->lines = breaks + 1;
}

/* Writes whole groups of eight, since a loop of the exact length would often be mispredicted. */
HR_INLINE size_t list_bits(uint64_t bits, size_t at, size_t *offsets) {
    size_t count = hr_count_bits(bits);
    for (size_t group = 0; group < count || group < 16; group += 8) {
        for (size_t i = 0; i < 8; i++) {
            offsets[group + i] = at + hr_lowest_bit(bits);
            bits &= bits - 1;
        }
    }
    return count;
}

/* `edges` holds a begin and an end for each word. Returns how many words were numbers. */
static size_t convert(const char *text, const size_t *edges, size_t words, float *values) {
    /* Words that the vector code cannot read are put off, which costs no mispredicted branch. */
    uint64_t unread[(BATCH_EDGES + HR_BLOCK_BYTES) / 2 / 64 + 1] = {0};
    for (size_t word = 0; word < words; word += 4) {
        uint64_t left = word + 4 <= words ? 15 : 15 >> (word + 4 - words);
#if defined(HR_BUILD_AVX2)
        if (left == 15 && edges[2 * word] >= HR_WINDOW_BYTES) {
            left = hr_parse_four_decimals(text, edges + 2 * word, values + word);
        }
#endif
        unread[word / 64] |= left << word % 64;
    }
    for (size_t first = 0; first < words; first += 64) {
        for (uint64_t left = unread[first / 64]; left; left &= left - 1) {
            size_t i = first + hr_lowest_bit(left);
            if (!hr_parse_decimal(text + edges[2 * i], text + edges[2 * i + 1], values + i)) {
                return i;
            }
        }
    }
    return words;
}

size_t HR_KERNEL(hr_parse_numbers)(const hr_numbers *numbers) {
    size_t edges[BATCH_EDGES + HR_BLOCK_BYTES];
    size_t listed = 0, words = 0, lines = 0;
    uint64_t in_word = 0;
    for (size_t at = 0; at <= numbers->size; at += HR_BLOCK_BYTES) {
        block found = scan(numbers, at, &in_word);
        for (uint64_t left = found.breaks; left && lines < numbers->lines; left &= left - 1) {
            size_t edges_before = listed + hr_count_bits(found.edges & (left ^ (left - 1)));
            numbers->line_ends[lines++] = (int64_t)(words + edges_before / 2);
        }
        assert(listed < BATCH_EDGES);
        listed += list_bits(found.edges, at, edges + listed);
        if (listed >= BATCH_EDGES || numbers->size - at < HR_BLOCK_BYTES) {
            size_t whole = listed / 2, room = numbers->words - words;
            size_t good =
                convert(numbers->text, edges, whole < room ? whole : room, numbers->values + words);
            if (good < whole) {
                return edges[2 * good];
            }
            words += whole;
            listed %= 2;
            edges[0] = listed ? edges[2 * whole] : 0;
        }
    }
    while (lines < numbers->lines) {
        numbers->line_ends[lines++] = (int64_t)words;
    }
    return numbers->size;
}
