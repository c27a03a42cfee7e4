/* A kernel is one source file, `*_kernel.c`, that the build compiles once per backend.
 *
 * Its header names the function type and declares the copies:
 *     typedef void hr_thing_fn(const hr_thing *thing);
 *     HR_DECLARE_KERNEL(hr_thing_fn, hr_do_thing);
 * The kernel defines `void HR_KERNEL(hr_do_thing)(const hr_thing *thing)`, and ordinary code calls
 * `HR_PICK_KERNEL(hr_do_thing, backend)(thing)`. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef enum { HR_SCALAR, HR_BASELINE, HR_AVX2, HR_AVX512, HR_BACKEND_COUNT } hr_backend;

/* Scratch that holds lanes is sized and aligned for the widest backend. */
enum { HR_MAX_LANES = 16, HR_ALIGNMENT = 64 };

/* The first aligned address in memory that has HR_ALIGNMENT bytes to spare. */
static inline void *hr_aligned(void *memory) {
    return (char *)memory + (0 - (uintptr_t)memory) % HR_ALIGNMENT;
}

/* Whether this build has the backend and this CPU can run it. */
bool hr_backend_available(hr_backend backend);
const char *hr_backend_name(hr_backend backend);

#define HR_DECLARE_KERNEL(type, name)                                                              \
    type name##_scalar, name##_baseline, name##_avx2, name##_avx512

#if defined(HR_BUILD_AVX512)
#define HR_KERNEL(name) name##_avx512
#elif defined(HR_BUILD_AVX2)
#define HR_KERNEL(name) name##_avx2
#elif defined(HR_BUILD_BASELINE)
#define HR_KERNEL(name) name##_baseline
#else
#define HR_KERNEL(name) name##_scalar
#endif

/* For the kernels of text/, which gain nothing from AVX-512 and are not built for it. */
#if defined(HR_HAVE_AVX2)
#define HR_PICK_NARROW_KERNEL(name, backend)                                                       \
    ((backend) >= HR_AVX2       ? name##_avx2                                                      \
     : (backend) == HR_BASELINE ? name##_baseline                                                  \
                                : name##_scalar)
#elif defined(HR_HAVE_BASELINE)
#define HR_PICK_NARROW_KERNEL(name, backend)                                                       \
    ((backend) == HR_BASELINE ? name##_baseline : name##_scalar)
#else
#define HR_PICK_NARROW_KERNEL(name, backend) ((void)(backend), name##_scalar)
#endif

#if defined(HR_HAVE_AVX512)
#define HR_PICK_KERNEL(name, backend)                                                              \
    ((backend) == HR_AVX512 ? name##_avx512 : HR_PICK_NARROW_KERNEL(name, backend))
#else
#define HR_PICK_KERNEL HR_PICK_NARROW_KERNEL
#endif
