/* Does an hr_traffic a few cache lines at a time. For kernels only. */
#pragma once

#include "math/lanes.h"
#include "solve/block.h"

#if HR_LANES > 1 && defined(__SSE2__)
#define HR_CAN_STREAM 1
#else
#define HR_CAN_STREAM 0
#endif

enum { HR_LINE_FLOATS = HR_ALIGNMENT / sizeof(float), HR_LINES_PER_STEP = HR_LANES == 16 ? 8 : 4 };

HR_INLINE void hr_write_floats(hr_traffic *traffic, size_t count) {
    for (size_t i = 0; i < count; i++) {
#if HR_CAN_STREAM
        if (traffic->streams) {
            int bits;
            memcpy(&bits, traffic->finished + i, sizeof bits);
            _mm_stream_si32((int *)(traffic->destination + i), bits);
            continue;
        }
#endif
        traffic->destination[i] = traffic->finished[i];
    }
    traffic->finished += count;
    traffic->destination += count;
    traffic->finished_count -= count;
}

/* The destination is at the start of a line. */
HR_INLINE void hr_write_lines(hr_traffic *traffic, size_t lines) {
    size_t count = lines * HR_LINE_FLOATS;
    if (HR_CAN_STREAM && traffic->streams) {
        for (size_t i = 0; i < count; i += HR_LANES) {
#if HR_LANES == 16
            _mm512_stream_ps(traffic->destination + i, hr_load(traffic->finished + i));
#elif HR_LANES == 8
            _mm256_stream_ps(traffic->destination + i, hr_load(traffic->finished + i));
#elif HR_CAN_STREAM
            _mm_stream_ps(traffic->destination + i, hr_load(traffic->finished + i));
#endif
        }
    } else {
        for (size_t i = 0; i < count; i += HR_LANES) {
            hr_store(traffic->destination + i, hr_load(traffic->finished + i));
        }
    }
    traffic->finished += count;
    traffic->destination += count;
    traffic->finished_count -= count;
}

HR_INLINE void hr_prefetch_lines(hr_traffic *traffic, size_t lines) {
#if HR_LANES > 1
    for (size_t line = 0; line < lines; line++) {
        __builtin_prefetch(traffic->upcoming + line * HR_ALIGNMENT, 0, 2);
    }
#endif
    traffic->upcoming += lines * HR_ALIGNMENT;
    traffic->upcoming_bytes -= lines * HR_ALIGNMENT;
}

HR_INLINE void hr_begin_traffic(hr_traffic *traffic) {
    size_t to_line = (0 - (uintptr_t)traffic->destination) % HR_ALIGNMENT / sizeof(float);
    if (traffic->finished_count > 0) {
        hr_write_floats(traffic,
                        to_line < traffic->finished_count ? to_line : traffic->finished_count);
    }
}

/* A little more than one bone of a whole block, each way. */
HR_INLINE void hr_step_traffic(hr_traffic *traffic) {
    if (traffic->upcoming_bytes >= (size_t)HR_LINES_PER_STEP * HR_ALIGNMENT) {
        hr_prefetch_lines(traffic, HR_LINES_PER_STEP);
    }
    if (traffic->finished_count >= (size_t)HR_LINES_PER_STEP * HR_LINE_FLOATS) {
        hr_write_lines(traffic, HR_LINES_PER_STEP);
    }
}

HR_INLINE void hr_end_traffic(hr_traffic *traffic) {
    if (traffic->upcoming_bytes > 0) {
        hr_prefetch_lines(traffic, traffic->upcoming_bytes / HR_ALIGNMENT);
    }
    if (traffic->finished_count > 0) {
        hr_write_lines(traffic, traffic->finished_count / HR_LINE_FLOATS);
        hr_write_floats(traffic, traffic->finished_count);
    }
}
