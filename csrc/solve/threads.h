/* Threads that live for one call. With no pool and no lock, there is nothing for a fork to break.
 */
#pragma once

#include <stddef.h>

enum { HR_MAX_THREADS = 64 };

/* The CPUs that this process may run on. */
int hr_usable_cpus(void);

/* Calls `task` on each of `count` <= HR_MAX_THREADS items of `size` bytes, and waits for all.
 * Where a thread cannot start, the caller does that item itself. */
void hr_run_in_parallel(void (*task)(void *item), void *items, size_t size, int count);
