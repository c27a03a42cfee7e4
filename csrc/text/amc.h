/* The frames of an AMC file: a line with the frame's number, then a line for each bone. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct {
    int32_t name_start, name_length; /* in hr_amc.names */
    int32_t column, count;           /* of its numbers in a row */
} hr_amc_bone;

typedef struct {
    const char *text; /* [size] */
    size_t size;
    const char *names;        /* ASCII letters are in lower case */
    const hr_amc_bone *table; /* [bones], sorted by the bytes of their names */
    ptrdiff_t bones, frames, width;
    bool complete;      /* every frame must list as many bones as the first */
    float *rows;        /* [frames][width]; a bone that is not listed keeps its numbers */
    int64_t *last_seen; /* [bones]; the last frame that listed each, or -1 */
} hr_amc;

typedef enum {
    HR_AMC_DONE,
    HR_AMC_UNKNOWN_BONE,
    HR_AMC_REPEATED_BONE,
    HR_AMC_BAD_NUMBER,
    HR_AMC_WRONG_COUNT,
    HR_AMC_MISSING_BONE,
    HR_AMC_OUTSIDE_FRAMES,
} hr_amc_fault;

typedef struct {
    hr_amc_fault fault;
    size_t offset;   /* of the word at fault */
    ptrdiff_t frame; /* the one that was being read */
    ptrdiff_t jumps; /* how many frame numbers were not the one before plus 1 */
} hr_amc_outcome;

ptrdiff_t hr_count_amc_frames(const char *text, size_t size);
hr_amc_outcome hr_parse_amc(const hr_amc *job);
