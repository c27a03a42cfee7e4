/* What the libFuzzer harnesses share. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static inline void require(bool holds, const char *law) {
    if (!holds) {
        fprintf(stderr, "broken: %s\n", law);
        abort();
    }
}

/* No slack, so that AddressSanitizer sees the first byte too many. */
static inline void *allocate(size_t count, size_t size) {
    void *memory = count > 0 ? calloc(count, size) : malloc(1);
    require(memory != NULL, "there is memory");
    return memory;
}
