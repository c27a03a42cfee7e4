/* Turns rotation formulas into a program, folding constants as it goes.
 *
 * Every target bone's world rotation is `left * W(node) * right`, where W is the product of the
 * locals along a path of source bones. Between two such terms with the same `left`, the shared part
 * of their paths cancels, so most target locals need no forward kinematics at all. */
#pragma once

#include "skeleton/kinematics.h"
#include "solve/program.h"

enum { HR_NONE = -1 };

/* left * register * right; a constant if `reg` is HR_NONE. */
typedef struct {
    hr_quat left;
    int32_t reg;
    hr_quat right;
} hr_value;

/* left * W(node) * right; a constant if `node` is HR_NONE. */
typedef struct {
    hr_quat left;
    int32_t node;
    hr_quat right;
} hr_term;

typedef struct {
    int32_t parent, depth;
    hr_value local;
} hr_node;

typedef struct {
    hr_program *program;
    hr_node *nodes; /* [node_count]; the source bones, then rotations computed from them */
    int32_t node_count, node_capacity, op_capacity;
    bool out_of_memory; /* once set, results are meaningless but safe to pass on */
} hr_compiler;

bool hr_compiler_begin(hr_compiler *compiler, hr_program *program, const hr_tree *source);
void hr_compiler_end(hr_compiler *compiler);

/* Each of these returns the register of the result. An operation is never emitted twice. */
int32_t hr_emit(hr_compiler *compiler, hr_op op);
int32_t hr_emit_vector(hr_compiler *compiler, hr_vec constant);
int32_t hr_emit_value(hr_compiler *compiler, hr_value value);
/* `columns` are the images of the three axes. */
int32_t hr_emit_linear(hr_compiler *compiler, const hr_vec columns[3], int32_t vector);
int32_t hr_emit_rotated(hr_compiler *compiler, hr_value rotation, int32_t vector);
/* Either side may be HR_NONE, for zero. */
int32_t hr_emit_sum(hr_compiler *compiler, int32_t a, int32_t b);

/* inverse(from) * to */
hr_value hr_relative(hr_compiler *compiler, hr_term from, hr_term to);
/* term * the rotation in a register */
hr_term hr_append(hr_compiler *compiler, hr_term term, int32_t reg);

/* Whether two terms differ only in their right-hand constants. */
bool hr_move_together(hr_term a, hr_term b);
/* The matrix of q -> left * q * right. */
void hr_product_matrix(hr_quat left, hr_quat right, float matrix[16]);

#define HR_WORLD ((hr_term){HR_IDENTITY, HR_NONE, HR_IDENTITY})

static inline hr_term hr_times(hr_term term, hr_quat right) {
    return (hr_term){term.left, term.node, hr_mul(term.right, right)};
}
