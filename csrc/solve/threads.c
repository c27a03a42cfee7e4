#define _GNU_SOURCE /* NOLINT(bugprone-reserved-identifier): for sched_getaffinity */
#include "solve/threads.h"

#if defined(_WIN32)

int hr_usable_cpus(void) {
    return 1;
}

void hr_run_in_parallel(void (*task)(void *item), void *items, size_t size, int count) {
    for (int at = 0; at < count; at++) {
        task((char *)items + (size_t)at * size);
    }
}

#else

#include <assert.h>
#include <pthread.h>
#include <sched.h>
#include <stdbool.h>
#include <unistd.h>

int hr_usable_cpus(void) {
#if defined(__linux__)
    cpu_set_t allowed;
    if (sched_getaffinity(0, sizeof allowed, &allowed) == 0) {
        return CPU_COUNT(&allowed);
    }
#endif
    long online = sysconf(_SC_NPROCESSORS_ONLN);
    return online > 0 ? (int)online : 1;
}

typedef struct {
    void (*task)(void *item);
    void *item;
    pthread_t thread;
    bool started;
} worker;

static void *run_worker(void *argument) {
    worker *self = argument;
    self->task(self->item);
    return NULL;
}

void hr_run_in_parallel(void (*task)(void *item), void *items, size_t size, int count) {
    assert(count <= HR_MAX_THREADS);
    worker workers[HR_MAX_THREADS];
    for (int at = 0; at < count; at++) {
        worker *next = &workers[at];
        *next = (worker){.task = task, .item = (char *)items + (size_t)at * size};
        next->started = at > 0 && pthread_create(&next->thread, NULL, run_worker, next) == 0;
    }
    for (int at = 0; at < count; at++) {
        if (workers[at].started) {
            pthread_join(workers[at].thread, NULL);
        } else {
            task(workers[at].item);
        }
    }
}

#endif
