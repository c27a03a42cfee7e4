/* What the kernel runs for each block of frames: a straight list of operations on registers.
 *
 * A register holds four numbers per frame: a quaternion, a vector with a spare number, or two
 * angles. Register i < source_bones is that source bone's local rotation, normalised. Operation j
 * writes register source_bones + j, and reads only earlier ones. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef enum {
    HR_OP_CONSTANT,    /* k[0..3] */
    HR_OP_POSITION,    /* the local translation of source bone a */
    HR_OP_MAP,         /* the matrix k, row by row, times a */
    HR_OP_ADD,         /* a + b */
    HR_OP_MULTIPLY,    /* the rotation a after the rotation b */
    HR_OP_INVERSE,     /* of the rotation a */
    HR_OP_ROTATE,      /* the vector b turned by the rotation a */
    HR_OP_NLERP,       /* the share k[0] of the rotation a, by nlerp from the identity */
    HR_OP_SLERP,       /* the same by slerp */
    HR_OP_SWING,       /* the rotation a without its twist about X */
    HR_OP_ADD_ANGLES,  /* (curl, splay) b, plus a's turn about Y and k[0] times its turn about Z */
    HR_OP_FROM_ANGLES, /* Rz(k[1] * splay) Ry(k[0] * curl), from the angles a */
} hr_opcode;

typedef struct {
    hr_opcode code;
    int32_t a, b;
    float k[16];
} hr_op;

/* A constant rotation on both sides of a quaternion is one 4x4 matrix. */
typedef struct {
    float matrix[16];
    int32_t rotation; /* register */
    int32_t position; /* register; -1 keeps the reference's translation */
    int32_t bone;
} hr_output;

typedef struct {
    int32_t source_bones, target_bones;
    bool copies; /* equal rigs: each pose passes through, and there is nothing else to run */
    int32_t load_count, op_count, output_count;
    /* [load_count]; the source bones to load and check first: all but those that only outputs
     * read, since an output loads its own */
    int32_t *loads;
    hr_op *ops;         /* [op_count] */
    hr_output *outputs; /* [output_count]; the target bones that move, in rising order */
    float *reference;   /* [target_bones * 7]; what every other number of a frame is */
} hr_program;

static inline bool hr_op_reads(const hr_op *op, int32_t reg) {
    bool reads_b = op->code == HR_OP_ADD || op->code == HR_OP_MULTIPLY ||
                   op->code == HR_OP_ROTATE || op->code == HR_OP_ADD_ANGLES;
    bool reads_a = op->code != HR_OP_CONSTANT && op->code != HR_OP_POSITION;
    return (reads_a && op->a == reg) || (reads_b && op->b == reg);
}
