/* Hands out one allocation in multiples of HR_ALIGNMENT. Without memory, it only counts. */
#pragma once

#include <stddef.h>

#include "math/backend.h"

typedef struct {
    char *memory;
    size_t used;
} hr_arena;

static inline void *hr_take(hr_arena *from, size_t bytes) {
    char *taken = from->memory ? from->memory + from->used : NULL;
    from->used += (bytes + HR_ALIGNMENT - 1) / HR_ALIGNMENT * HR_ALIGNMENT;
    return taken;
}
