/* Feeds blocks of frames to the kernel. Packed float32 rows are read where they are; any other
 * layout, and a last short block, goes through a small buffer. */
#include "solve/solve.h"

#include <stdlib.h>
#include <string.h>

#include "math/geometry.h"
#include "solve/block.h"
#include "solve/threads.h"

enum {
    BLOCK = HR_MAX_LANES,
    /* In bytes of input plus output. Below these, the cache serves better than streaming, and a
     * thread costs more to start than it saves. */
    STREAMING_BYTES = 16 << 20,
    BYTES_PER_THREAD = 4 << 20,
    BYTES_PER_REQUESTED_THREAD = 1 << 20,
    AUTOMATIC_THREADS = 8, /* memory is the limit by then */
};

typedef struct {
    const hr_program *program;
    const hr_job *job;
    ptrdiff_t first, end;
    bool streams;
    hr_outcome outcome;
} chunk;

typedef struct {
    hr_block block;
    hr_traffic traffic;
    float *staged[2]; /* one is filled while the other is written out */
    float *gathered;  /* [BLOCK][source_bones * 7] */
    ptrdiff_t input_width, output_width;
} scratch;

static bool reads_position(const hr_program *program, int32_t bone) {
    bool reads = program->copies;
    for (int32_t at = 0; !reads && at < program->op_count; at++) {
        reads = program->ops[at].code == HR_OP_POSITION && program->ops[at].a == bone;
    }
    return reads;
}

/* Rescales rotations of extreme length. Returns the first bone that is beyond repair, or -1. */
static int32_t repair_frame(const chunk *work, ptrdiff_t frame, float *pose) {
    for (int32_t bone = 0; bone < work->program->source_bones; bone++, pose += HR_POSE_WIDTH) {
        float norm = pose[3] * pose[3] + pose[4] * pose[4] + pose[5] * pose[5] + pose[6] * pose[6];
        bool usable = norm > 2 * HR_SMALLEST_SQUARED_NORM && norm < HR_LARGEST_SQUARED_NORM / 2;
        if (!usable && !hr_read_rescaled_rotation(&work->job->input, frame, bone, pose + 3)) {
            return bone;
        }
        if (!(fabsf(pose[0]) + fabsf(pose[1]) + fabsf(pose[2]) < HR_LARGEST_POSITION) &&
            reads_position(work->program, bone)) {
            return bone;
        }
    }
    return -1;
}

/* A lone frame is in every lane at stride 0. Other short blocks repeat their last frame. */
static void gather(const chunk *work, scratch *space, ptrdiff_t first, ptrdiff_t count) {
    for (ptrdiff_t lane = 0; lane < (count == 1 ? 1 : BLOCK); lane++) {
        hr_read_frame(&work->job->input, first + (lane < count ? lane : count - 1),
                      space->gathered + lane * space->input_width);
    }
    space->block.input = space->gathered;
    space->block.input_stride = count == 1 ? 0 : space->input_width;
}

static bool repair(chunk *work, scratch *space, ptrdiff_t first, ptrdiff_t count) {
    gather(work, space, first, count);
    for (ptrdiff_t lane = 0; lane < (count == 1 ? 1 : BLOCK); lane++) {
        ptrdiff_t frame = first + (lane < count ? lane : count - 1);
        int32_t bone = repair_frame(work, frame, space->gathered + lane * space->input_width);
        if (bone >= 0) {
            work->outcome = (hr_outcome){HR_SOLVE_BAD_POSE, frame, bone};
            return false;
        }
    }
    return true;
}

static void find_input(const chunk *work, scratch *space, ptrdiff_t first, ptrdiff_t count) {
    hr_rows rows = hr_packed_rows(&work->job->input, first);
    if (count < BLOCK || rows.frames < BLOCK) {
        gather(work, space, first, count);
        return;
    }
    space->block.input = rows.rows;
    space->block.input_stride = rows.stride;
    if (rows.frames >= (ptrdiff_t)2 * BLOCK && rows.stride == space->input_width) {
        space->traffic.upcoming = (const char *)(rows.rows + BLOCK * rows.stride);
        space->traffic.upcoming_bytes = (size_t)(BLOCK * rows.stride) * sizeof(float);
    }
}

/* Packed output is left to the next block's traffic. */
static void deliver(const chunk *work, scratch *space, ptrdiff_t first, ptrdiff_t count) {
    hr_rows rows = hr_packed_rows(&work->job->output, first);
    if (rows.frames >= count && rows.stride == space->output_width) {
        space->traffic = (hr_traffic){.finished = space->block.staged,
                                      .destination = rows.rows,
                                      .finished_count = (size_t)(count * space->output_width),
                                      .streams = work->streams};
        return;
    }
    for (ptrdiff_t lane = 0; lane < count; lane++) {
        hr_write_frame(&work->job->output, first + lane,
                       space->block.staged + lane * space->output_width);
    }
}

static bool run_kernel(const chunk *work, scratch *space) {
    bool accepted = HR_PICK_KERNEL(hr_solve_block, work->job->backend)(work->program, &space->block,
                                                                       &space->traffic);
    space->traffic = (hr_traffic){0};
    return accepted;
}

/* Once a rotation is not of unit length, more will follow, so normalising stays on. */
static bool solve_block(chunk *work, scratch *space, ptrdiff_t first, ptrdiff_t count) {
    find_input(work, space, first, count);
    if (run_kernel(work, space)) {
        return true;
    }
    space->block.normalizes = true;
    if (!repair(work, space, first, count)) {
        return false;
    }
    run_kernel(work, space);
    return true;
}

static void solve_blocks(chunk *work, scratch *space) {
    for (ptrdiff_t row = 0; row < (ptrdiff_t)2 * BLOCK && work->first + row < work->end; row++) {
        memcpy(space->staged[0] + row * space->output_width, work->program->reference,
               (size_t)space->output_width * sizeof(float));
    }
    for (ptrdiff_t first = work->first; first < work->end; first += BLOCK) {
        ptrdiff_t count = work->end - first < BLOCK ? work->end - first : BLOCK;
        space->block.staged = space->staged[(first - work->first) / BLOCK % 2];
        if (!solve_block(work, space, first, count)) {
            break;
        }
        deliver(work, space, first, count);
    }
    HR_PICK_KERNEL(hr_flush_traffic, work->job->backend)(&space->traffic);
}

static void solve_chunk(void *argument) {
    chunk *work = argument;
    scratch space = {.input_width = (ptrdiff_t)work->program->source_bones * HR_POSE_WIDTH,
                     .output_width = (ptrdiff_t)work->program->target_bones * HR_POSE_WIDTH};
    size_t register_bytes = hr_register_bytes(work->program);
    size_t row_bytes = (size_t)(space.input_width + 2 * space.output_width) * sizeof(float);
    char *memory = malloc(HR_ALIGNMENT + register_bytes + BLOCK * row_bytes);
    if (!memory) {
        work->outcome.status = HR_SOLVE_NO_MEMORY;
        return;
    }
    char *aligned = memory + HR_ALIGNMENT - (uintptr_t)memory % HR_ALIGNMENT;
    space.block.registers = aligned;
    space.staged[0] = (float *)(void *)(aligned + register_bytes);
    space.staged[1] = space.staged[0] + BLOCK * space.output_width;
    space.gathered = space.staged[1] + BLOCK * space.output_width;
    solve_blocks(work, &space);
    free(memory);
}

static int count_threads(int requested, double bytes) {
    double worthwhile = bytes / (requested ? BYTES_PER_REQUESTED_THREAD : BYTES_PER_THREAD);
    if (worthwhile < 2) {
        return 1;
    }
    double allowed = requested ? requested : fmin(hr_usable_cpus(), AUTOMATIC_THREADS);
    return (int)fmin(fmin(allowed, worthwhile), HR_MAX_THREADS);
}

hr_outcome hr_solve(const hr_program *program, const hr_job *job) {
    double bytes = (double)job->frames * (program->source_bones + program->target_bones) *
                   HR_POSE_WIDTH * sizeof(float);
    int threads = count_threads(job->threads, bytes);
    ptrdiff_t share = (job->frames / threads / BLOCK + 1) * BLOCK;
    chunk chunks[HR_MAX_THREADS];
    int count = 0;
    for (ptrdiff_t first = 0; first < job->frames; first += share) {
        ptrdiff_t end = job->frames - first < share ? job->frames : first + share;
        chunks[count++] =
            (chunk){program, job, first, end, bytes >= STREAMING_BYTES, {HR_SOLVED, 0, 0}};
    }
    hr_run_in_parallel(solve_chunk, chunks, sizeof *chunks, count);
    for (int at = 0; at < count; at++) {
        if (chunks[at].outcome.status != HR_SOLVED) {
            return chunks[at].outcome;
        }
    }
    return (hr_outcome){HR_SOLVED, 0, 0};
}
