#include "math/backend.h"

bool hr_backend_available(hr_backend backend) {
#if defined(HR_HAVE_AVX512)
    /* VBMI2 is not used. It tells the CPUs that keep their clock under AVX-512 from the first ones.
     */
    if (backend == HR_AVX512) {
        return __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512vl") &&
               __builtin_cpu_supports("avx512vbmi2");
    }
#endif
#if defined(HR_HAVE_AVX2)
    if (backend == HR_AVX2) {
        return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") &&
               __builtin_cpu_supports("bmi") && __builtin_cpu_supports("bmi2");
    }
#endif
#if defined(HR_HAVE_BASELINE)
    if (backend == HR_BASELINE) {
        return true;
    }
#endif
    return backend == HR_SCALAR;
}

const char *hr_backend_name(hr_backend backend) {
#if defined(__aarch64__)
    static const char *const names[] = {"scalar", "neon", "avx2", "avx512"};
#elif defined(__SSE2__)
    static const char *const names[] = {"scalar", "sse2", "avx2", "avx512"};
#else
    static const char *const names[] = {"scalar", "vector", "avx2", "avx512"};
#endif
    return names[backend];
}
