/* Feeds blocks of frames to the kernel, on as many threads as pay. */
#include "solve/solve.h"

#include <stdlib.h>
#include <string.h>

#include "skeleton/blocks.h"
#include "solve/block.h"
#include "solve/threads.h"

enum {
    BLOCK = HR_MAX_LANES,
    /* In bytes of input plus output. Below these, staging does not pay, the cache serves better
     * than streaming, and a thread costs more to start than it saves. */
    SMALL_BYTES = 2 << 20,
    STREAMING_BYTES = 16 << 20,
    BYTES_PER_THREAD = 4 << 20,
    BYTES_PER_REQUESTED_THREAD = 1 << 20,
    AUTOMATIC_THREADS = 8, /* memory is the limit by then */
};

typedef struct {
    const hr_program *program;
    const hr_job *job;
    ptrdiff_t first, end;
    bool is_small, streams;
    hr_outcome outcome;
} chunk;

typedef struct {
    hr_solve_task task;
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

static bool repair(chunk *work, hr_block block) {
    for (ptrdiff_t row = 0; row < (block.stride ? BLOCK : 1); row++) {
        ptrdiff_t frame = block.first + (row < block.count ? row : block.count - 1);
        int32_t bone = repair_frame(work, frame, block.poses + row * block.stride);
        if (bone >= 0) {
            work->outcome = (hr_outcome){HR_SOLVE_BAD_POSE, frame, bone};
            return false;
        }
    }
    return true;
}

/* Packed output is left to the next block's traffic. */
static void deliver(const chunk *work, scratch *space, hr_block result) {
    hr_rows rows = hr_packed_rows(&work->job->output, result.first);
    if (rows.frames >= result.count && rows.stride == result.stride) {
        space->traffic = (hr_traffic){.finished = result.poses,
                                      .destination = rows.rows,
                                      .finished_count = (size_t)(result.count * result.stride),
                                      .streams = work->streams};
    } else {
        hr_write_block(&work->job->output, result);
    }
}

static bool run_kernel(const chunk *work, scratch *space, hr_block input) {
    space->task.input = input.poses;
    space->task.input_stride = input.stride;
    bool accepted = HR_PICK_KERNEL(hr_solve_block, work->job->backend)(work->program, &space->task,
                                                                       &space->traffic);
    space->traffic = (hr_traffic){0};
    return accepted;
}

static bool solve_block(chunk *work, scratch *space, ptrdiff_t first) {
    const hr_pose_array *array = &work->job->input;
    ptrdiff_t rows = space->task.rows;
    hr_block input = hr_read_block(array, first, space->gathered);
    if (input.stride == space->input_width && hr_packed_rows(array, first).frames >= 2 * rows) {
        space->traffic.upcoming = (const char *)(input.poses + rows * input.stride);
        space->traffic.upcoming_bytes = (size_t)(rows * input.stride) * sizeof(float);
    }
    if (!run_kernel(work, space, input)) {
        /* Once a rotation is not of unit length, more will follow, so normalising stays on. */
        space->task.normalizes = true;
        input = hr_copy_block(array, first, space->gathered);
        if (!repair(work, input)) {
            return false;
        }
        run_kernel(work, space, input);
    }
    return true;
}

/* The kernel writes only the numbers that move, which in a copy is all of them. */
static void fill_with_reference(const hr_program *program, float *output, ptrdiff_t rows) {
    ptrdiff_t width = (ptrdiff_t)program->target_bones * HR_POSE_WIDTH;
    for (ptrdiff_t row = 0; !program->copies && row < rows; row++) {
        memcpy(output + row * width, program->reference, (size_t)width * sizeof(float));
    }
}

/* For a result that stays in the cache. The last block overlaps the one before, and is whole. */
static void solve_directly(chunk *work, scratch *space, float *output) {
    ptrdiff_t rows = space->task.rows;
    for (ptrdiff_t next = work->first; next < work->end; next += rows) {
        ptrdiff_t first = next + rows <= work->end ? next : work->end - rows;
        space->task.output = output + (first - work->first) * space->output_width;
        fill_with_reference(work->program, space->task.output, rows);
        if (!solve_block(work, space, first)) {
            break;
        }
    }
}

static void solve_in_stages(chunk *work, scratch *space) {
    ptrdiff_t rows = space->task.rows, frames = work->end - work->first;
    fill_with_reference(work->program, space->staged[0], frames < 2 * rows ? frames : 2 * rows);
    for (ptrdiff_t first = work->first; first < work->end; first += rows) {
        space->task.output = space->staged[(first - work->first) / rows % 2];
        if (!solve_block(work, space, first)) {
            break;
        }
        ptrdiff_t count = work->end - first < rows ? work->end - first : rows;
        deliver(work, space,
                (hr_block){space->task.output, space->output_width, first, count, NULL});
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
    char *aligned = hr_aligned(memory);
    space.task.rows = hr_solve_rows(work->job->backend);
    space.task.registers = aligned;
    space.staged[0] = (float *)(void *)(aligned + register_bytes);
    space.staged[1] = space.staged[0] + space.task.rows * space.output_width;
    space.gathered = space.staged[1] + BLOCK * space.output_width;
    hr_rows output = hr_packed_rows(&work->job->output, work->first);
    ptrdiff_t frames = work->end - work->first;
    if (work->is_small && frames >= BLOCK && output.frames >= frames &&
        output.stride == space.output_width) {
        solve_directly(work, &space, output.rows);
    } else {
        solve_in_stages(work, &space);
    }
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
    assert(job->input.frames == job->output.frames && job->input.bones == program->source_bones &&
           job->output.bones == program->target_bones);
    double bytes = (double)job->input.frames * (program->source_bones + program->target_bones) *
                   HR_POSE_WIDTH * sizeof(float);
    bool is_small = bytes < SMALL_BYTES, streams = bytes >= STREAMING_BYTES;
    int threads = count_threads(job->threads, bytes);
    ptrdiff_t share = (job->input.frames / threads / BLOCK + 1) * BLOCK;
    chunk chunks[HR_MAX_THREADS];
    int count = 0;
    for (ptrdiff_t first = 0; first < job->input.frames; first += share) {
        ptrdiff_t end = job->input.frames - first < share ? job->input.frames : first + share;
        chunks[count++] = (chunk){program, job, first, end, is_small, streams, {HR_SOLVED, 0, 0}};
    }
    hr_run_in_parallel(solve_chunk, chunks, sizeof *chunks, count);
    for (int at = 0; at < count; at++) {
        if (chunks[at].outcome.status != HR_SOLVED) {
            return chunks[at].outcome;
        }
    }
    return (hr_outcome){HR_SOLVED, 0, 0};
}
