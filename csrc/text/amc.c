#include "text/amc.h"

#include <assert.h>
#include <string.h>

#include "text/decimal.h"

typedef struct {
    const char *begin, *end; /* of the current word; equal at the end of a line */
    const char *stop;        /* the end of the text */
} words;

static bool ends_line(char c) {
    return c == '\n' || c == '\r';
}

static void skip_line(words *text) {
    while (text->end < text->stop && !ends_line(*text->end)) {
        text->end++;
    }
}

/* The next word on this line. A comment counts as the line's end. */
static bool next_word(words *text) {
    const char *at = text->end;
    while (at < text->stop && hr_is_blank(*at) && !ends_line(*at)) {
        at++;
    }
    text->end = at;
    if (at < text->stop && *at == '#') {
        skip_line(text);
    }
    at = text->begin = text->end;
    while (at < text->stop && !hr_is_blank(*at)) {
        at++;
    }
    text->end = at;
    return text->begin < at;
}

/* The first word of the next line that has one. The current line must be used up. */
static bool next_line(words *text) {
    while (!next_word(text)) {
        if (text->end == text->stop) {
            return false;
        }
        text->end++;
    }
    return true;
}

static bool is_frame_line(words text, uint32_t *number) {
    *number = 0;
    for (const char *at = text.begin; at < text.end; at++) {
        if (*at < '0' || *at > '9') {
            return false;
        }
        *number = *number * 10 + (uint32_t)(*at - '0');
    }
    return !next_word(&text);
}

ptrdiff_t hr_count_amc_frames(const char *text, size_t size) {
    ptrdiff_t frames = 0;
    uint32_t number;
    for (words line = {text, text, text + size}; next_line(&line); skip_line(&line)) {
        frames += is_frame_line(line, &number);
    }
    return frames;
}

static ptrdiff_t compare(const words *word, const char *name, ptrdiff_t length) {
    for (ptrdiff_t i = 0; i < length && word->begin + i < word->end; i++) {
        int letter = (unsigned char)word->begin[i];
        letter += letter >= 'A' && letter <= 'Z' ? 'a' - 'A' : 0;
        if (letter != (unsigned char)name[i]) {
            return letter - (unsigned char)name[i];
        }
    }
    return word->end - word->begin - length;
}

static ptrdiff_t find_bone(const hr_amc *job, const words *word) {
    for (ptrdiff_t low = 0, high = job->bones; low < high;) {
        ptrdiff_t middle = (low + high) / 2;
        const hr_amc_bone *bone = &job->table[middle];
        ptrdiff_t order = compare(word, job->names + bone->name_start, bone->name_length);
        if (order == 0) {
            return middle;
        }
        low = order > 0 ? middle + 1 : low;
        high = order > 0 ? high : middle;
    }
    return -1;
}

/* After a fault, `line` is at the word to blame. */
static hr_amc_fault read_bone(const hr_amc *job, words *line, ptrdiff_t frame) {
    ptrdiff_t found = find_bone(job, line);
    if (found < 0) {
        return HR_AMC_UNKNOWN_BONE;
    }
    if (frame < 0) {
        return HR_AMC_OUTSIDE_FRAMES;
    }
    if (job->last_seen[found] == frame) {
        return HR_AMC_REPEATED_BONE;
    }
    job->last_seen[found] = frame;
    const hr_amc_bone *bone = &job->table[found];
    words name = *line;
    int32_t count = 0;
    for (; count < bone->count && next_word(line); count++) {
        float *value = job->rows + frame * job->width + bone->column + count;
        if (!hr_parse_decimal(line->begin, line->end, value)) {
            return HR_AMC_BAD_NUMBER;
        }
    }
    if (count < bone->count || next_word(line)) {
        *line = name;
        return HR_AMC_WRONG_COUNT;
    }
    return HR_AMC_DONE;
}

static void begin_frame(const hr_amc *job, ptrdiff_t frame) {
    assert(frame < job->frames);
    float *row = job->rows + frame * job->width;
    if (frame == 0) {
        memset(row, 0, (size_t)job->width * sizeof *row);
    } else {
        memcpy(row, row - job->width, (size_t)job->width * sizeof *row);
    }
}

hr_amc_outcome hr_parse_amc(const hr_amc *job) {
    hr_amc_outcome outcome = {HR_AMC_DONE, 0, -1, 0};
    ptrdiff_t listed = 0, expected = 0;
    uint32_t number = 0, previous = 0;
    for (ptrdiff_t bone = 0; bone < job->bones; bone++) {
        job->last_seen[bone] = -1;
    }
    words line = {job->text, job->text, job->text + job->size};
    for (bool more = true; more && outcome.fault == HR_AMC_DONE;) {
        more = next_line(&line);
        if (more && !is_frame_line(line, &number)) {
            outcome.fault = read_bone(job, &line, outcome.frame);
            listed++;
        } else if (job->complete && listed < expected) {
            outcome.fault = HR_AMC_MISSING_BONE;
        } else if (more && outcome.frame + 1 == job->frames) {
            outcome.fault = HR_AMC_OUTSIDE_FRAMES;
        } else if (more) {
            expected = outcome.frame == 0 ? listed : expected;
            outcome.jumps += outcome.frame >= 0 && number != previous + 1;
            begin_frame(job, ++outcome.frame);
            previous = number;
            listed = 0;
        }
    }
    outcome.offset = (size_t)(line.begin - job->text);
    return outcome;
}
