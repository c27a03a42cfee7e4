/* Every backend must read a text as the scalar one does, and that one as strtod does. */
#include <math.h>
#include <string.h>

#include "harness.h"
#include "text/decimal.h"
#include "text/numbers.h"

static size_t parse(hr_numbers *numbers, hr_backend backend) {
    HR_PICK_NARROW_KERNEL(hr_count_words, backend)(numbers);
    numbers->values = allocate(numbers->words, sizeof(float));
    numbers->line_ends = allocate(numbers->lines, sizeof(int64_t));
    return HR_PICK_NARROW_KERNEL(hr_parse_numbers, backend)(numbers);
}

static void compare_with_strtod(const hr_numbers *numbers) {
    char *text = allocate(numbers->size + 1, 1), *at = text;
    memcpy(text, numbers->text, numbers->size);
    text[numbers->size] = 0;
    for (size_t word = 0; word < numbers->words; word++) {
        while (hr_is_blank(*at)) {
            at++;
        }
        double expected = strtod(at, &at);
        require(hr_is_blank(*at), "a word that was accepted is a number");
        require(fabs(numbers->values[word] - expected) <= fabs(expected) * 6e-8 + 1e-45,
                "the value is the nearest float");
    }
    free(text);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    hr_numbers model = {.text = (const char *)data, .size = size};
    size_t stop = parse(&model, HR_SCALAR);
    if (stop == size) {
        compare_with_strtod(&model);
    }
    for (int backend = HR_BASELINE; backend < HR_BACKEND_COUNT; backend++) {
        if (!hr_backend_available(backend)) {
            continue;
        }
        hr_numbers other = {.text = model.text, .size = size};
        require(parse(&other, backend) == stop, "the backends stop at the same word");
        require(other.words == model.words && other.lines == model.lines, "the counts agree");
        if (stop == size) {
            require(memcmp(other.line_ends, model.line_ends, model.lines * sizeof(int64_t)) == 0,
                    "the lines agree");
            for (size_t word = 0; word < model.words; word++) {
                require(other.values[word] == model.values[word], "the values agree");
            }
        }
        free(other.values);
        free(other.line_ends);
    }
    free(model.values);
    free(model.line_ends);
    return 0;
}
