#include "solve/compiler.h"

#include <stdlib.h>

static bool is_identity(hr_quat q) {
    return hr_rotation_angle(q) < 1e-10;
}

bool hr_move_together(hr_term a, hr_term b) {
    return a.node == b.node && is_identity(hr_mul(hr_inverse(a.left), b.left));
}

/* Returns the array with room for one more item, or NULL with the old array intact. */
static void *with_room(void *items, int32_t count, int32_t *capacity, size_t item_size) {
    if (count < *capacity) {
        return items;
    }
    int32_t larger = 2 * count + 64;
    items = realloc(items, (size_t)larger * item_size);
    *capacity = items ? larger : *capacity;
    return items;
}

bool hr_compiler_begin(hr_compiler *compiler, hr_program *program, const hr_tree *source) {
    hr_node *nodes = calloc((size_t)source->bones, sizeof *nodes);
    *compiler = (hr_compiler){program, nodes, source->bones, source->bones, 0, !nodes};
    for (int32_t step = 0; nodes && step < source->bones; step++) {
        int32_t bone = source->order[step], parent = source->parent[bone];
        nodes[bone] = (hr_node){
            parent, parent < 0 ? 1 : nodes[parent].depth + 1, {HR_IDENTITY, bone, HR_IDENTITY}};
    }
    return nodes != NULL;
}

void hr_compiler_end(hr_compiler *compiler) {
    free(compiler->nodes);
}

static bool same_op(const hr_op *a, const hr_op *b) {
    bool same = a->code == b->code && a->a == b->a && a->b == b->b;
    for (int i = 0; same && i < 16; i++) {
        same = a->k[i] == b->k[i];
    }
    return same;
}

int32_t hr_emit(hr_compiler *compiler, hr_op op) {
    hr_program *program = compiler->program;
    for (int32_t index = 0; index < program->op_count; index++) {
        if (same_op(&program->ops[index], &op)) {
            return program->source_bones + index;
        }
    }
    hr_op *ops = with_room(program->ops, program->op_count, &compiler->op_capacity, sizeof op);
    if (!ops) {
        compiler->out_of_memory = true;
        return 0;
    }
    program->ops = ops;
    int32_t reg = program->source_bones + program->op_count;
    assert(op.a >= 0 && op.a < reg && op.b >= 0 && op.b < reg);
    ops[program->op_count++] = op;
    return reg;
}

void hr_product_matrix(hr_quat left, hr_quat right, float matrix[16]) {
    static const hr_quat basis[] = {{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 0}, {0, 0, 0, 1}};
    for (int column = 0; column < 4; column++) {
        hr_quat image = hr_mul3(left, basis[column], right);
        matrix[column] = (float)image.x;
        matrix[4 + column] = (float)image.y;
        matrix[8 + column] = (float)image.z;
        matrix[12 + column] = (float)image.w;
    }
}

static int32_t emit_constant(hr_compiler *compiler, hr_quat q) {
    return hr_emit(compiler, (hr_op){.code = HR_OP_CONSTANT,
                                     .k = {(float)q.x, (float)q.y, (float)q.z, (float)q.w}});
}

static int32_t emit_product(hr_compiler *compiler, hr_quat left, int32_t reg, hr_quat right) {
    if (is_identity(left) && is_identity(right)) {
        return reg;
    }
    hr_op op = {.code = HR_OP_MAP, .a = reg};
    hr_product_matrix(left, right, op.k);
    return hr_emit(compiler, op);
}

int32_t hr_emit_vector(hr_compiler *compiler, hr_vec constant) {
    return emit_constant(compiler, (hr_quat){constant.x, constant.y, constant.z, 0});
}

int32_t hr_emit_value(hr_compiler *compiler, hr_value value) {
    return value.reg == HR_NONE ? emit_constant(compiler, hr_mul(value.left, value.right))
                                : emit_product(compiler, value.left, value.reg, value.right);
}

int32_t hr_emit_linear(hr_compiler *compiler, const hr_vec columns[3], int32_t vector) {
    hr_op op = {.code = HR_OP_MAP, .a = vector};
    for (int column = 0; column < 3; column++) {
        op.k[column] = (float)columns[column].x;
        op.k[4 + column] = (float)columns[column].y;
        op.k[8 + column] = (float)columns[column].z;
    }
    return hr_emit(compiler, op);
}

int32_t hr_emit_rotated(hr_compiler *compiler, hr_value rotation, int32_t vector) {
    if (rotation.reg == HR_NONE) {
        hr_quat constant = hr_mul(rotation.left, rotation.right);
        return emit_product(compiler, constant, vector, hr_inverse(constant));
    }
    return hr_emit(
        compiler,
        (hr_op){.code = HR_OP_ROTATE, .a = hr_emit_value(compiler, rotation), .b = vector});
}

int32_t hr_emit_sum(hr_compiler *compiler, int32_t a, int32_t b) {
    if (a == HR_NONE || b == HR_NONE) {
        return a == HR_NONE ? b : a;
    }
    return hr_emit(compiler, (hr_op){.code = HR_OP_ADD, .a = a, .b = b});
}

static hr_value constant(hr_quat q) {
    return (hr_value){q, HR_NONE, HR_IDENTITY};
}

static hr_value multiply(hr_compiler *compiler, hr_value a, hr_value b) {
    hr_quat between = hr_mul(a.right, b.left);
    if (a.reg == HR_NONE) {
        return (hr_value){hr_mul(a.left, between), b.reg, b.right};
    }
    if (b.reg == HR_NONE) {
        return (hr_value){a.left, a.reg, hr_mul(between, b.right)};
    }
    hr_op op = {.code = HR_OP_MULTIPLY,
                .a = a.reg,
                .b = emit_product(compiler, between, b.reg, HR_IDENTITY)};
    return (hr_value){a.left, hr_emit(compiler, op), b.right};
}

static hr_value invert(hr_compiler *compiler, hr_value value) {
    if (value.reg != HR_NONE) {
        value.reg = hr_emit(compiler, (hr_op){.code = HR_OP_INVERSE, .a = value.reg});
    }
    return (hr_value){hr_inverse(value.right), value.reg, hr_inverse(value.left)};
}

static int32_t depth_of(const hr_compiler *compiler, int32_t node) {
    return node == HR_NONE ? 0 : compiler->nodes[node].depth;
}

static int32_t common_ancestor(const hr_compiler *compiler, int32_t a, int32_t b) {
    while (a != b) {
        if (depth_of(compiler, a) > depth_of(compiler, b)) {
            a = compiler->nodes[a].parent;
        } else {
            b = compiler->nodes[b].parent;
        }
    }
    return a;
}

/* The product of the locals below `top`, down to `node`. It is built from the top, so that paths
 * with a common start share their operations. */
static hr_value path(hr_compiler *compiler, int32_t top, int32_t node) {
    hr_value product = constant(HR_IDENTITY);
    while (top != node) {
        int32_t next = node;
        while (compiler->nodes[next].parent != top) {
            next = compiler->nodes[next].parent;
        }
        product = multiply(compiler, product, compiler->nodes[next].local);
        top = next;
    }
    return product;
}

hr_value hr_relative(hr_compiler *compiler, hr_term from, hr_term to) {
    hr_quat between = hr_mul(hr_inverse(from.left), to.left);
    int32_t top = is_identity(between) ? common_ancestor(compiler, from.node, to.node) : HR_NONE;
    hr_value back = invert(compiler, path(compiler, top, from.node));
    hr_value value = multiply(compiler, multiply(compiler, back, constant(between)),
                              path(compiler, top, to.node));
    return (hr_value){hr_mul(hr_inverse(from.right), value.left), value.reg,
                      hr_mul(value.right, to.right)};
}

hr_term hr_append(hr_compiler *compiler, hr_term term, int32_t reg) {
    hr_node *nodes =
        with_room(compiler->nodes, compiler->node_count, &compiler->node_capacity, sizeof *nodes);
    if (!nodes) {
        compiler->out_of_memory = true;
        return term;
    }
    compiler->nodes = nodes;
    nodes[compiler->node_count] =
        (hr_node){term.node, depth_of(compiler, term.node) + 1, {term.right, reg, HR_IDENTITY}};
    return (hr_term){term.left, compiler->node_count++, HR_IDENTITY};
}
