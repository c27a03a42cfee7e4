/* The readers of arguments that binding.h declares. */
#include "python/binding.h"

bool hr_flag(hr_call *call, const char *name) {
    int flag = 0;
    HR_UNPACK(call, name, "p", &flag);
    return flag;
}

static bool check_range(hr_call *call, const char *name, bool is_inside) {
    return hr_check(call, is_inside, PyExc_ValueError, "%s is out of range", name);
}

Py_ssize_t hr_integer(hr_call *call, const char *name, Py_ssize_t least, Py_ssize_t most) {
    Py_ssize_t number = 0;
    HR_UNPACK(call, name, "n", &number);
    return check_range(call, name, number >= least && number <= most) ? number : 0;
}

double hr_number(hr_call *call, const char *name) {
    double number = 0;
    HR_UNPACK(call, name, "d", &number);
    return number;
}

double hr_positive(hr_call *call, const char *name) {
    double number = hr_number(call, name);
    return check_range(call, name, number > 0 && isfinite(number)) ? number : 0;
}

hr_vec hr_vector(hr_call *call, const char *name) {
    hr_vec v = {0};
    HR_UNPACK(call, name, "(ddd)", &v.x, &v.y, &v.z);
    return v;
}

hr_quat hr_rotation(hr_call *call, const char *name) {
    hr_quat q = {0};
    HR_UNPACK(call, name, "(dddd)", &q.x, &q.y, &q.z, &q.w);
    return q;
}

const char *hr_bytes(hr_call *call, const char *name, size_t *size) {
    const char *bytes = NULL;
    Py_ssize_t count = 0;
    HR_UNPACK(call, name, "y#", &bytes, &count);
    *size = (size_t)count;
    return bytes;
}

void *hr_handle(hr_call *call, const char *name, const char *capsule_name) {
    PyObject *capsule = hr_object(call, name);
    void *pointer = capsule ? PyCapsule_GetPointer(capsule, capsule_name) : NULL;
    call->failed = !pointer;
    return pointer;
}

int hr_choice(hr_call *call, const char *name, const char *const *names, int count) {
    const char *chosen = "";
    HR_UNPACK(call, name, "s", &chosen);
    int number = 0;
    while (number < count && strcmp(names[number], chosen) != 0) {
        number++;
    }
    return check_range(call, name, number < count) ? number : 0;
}

hr_backend hr_chosen_backend(hr_call *call) {
    hr_backend backend = (hr_backend)hr_integer(call, "backend", 0, HR_BACKEND_COUNT - 1);
    return check_range(call, "backend", hr_backend_available(backend)) ? backend : HR_SCALAR;
}

static bool check_array(hr_call *call, const char *name, PyObject *object, bool is_fit) {
    hr_check(call, is_fit, PyExc_TypeError, "%s has the wrong dtype, shape or memory layout", name);
    PyArrayObject *array = (PyArrayObject *)object;
    for (int axis = 0; axis < HR_MOST_AXES; axis++) {
        call->shape[axis] = is_fit && axis < PyArray_NDIM(array) ? PyArray_DIM(array, axis) : 0;
    }
    return is_fit;
}

static void *array_data(hr_call *call, const char *name, int type, hr_shape shape, int flags) {
    PyObject *object = hr_object(call, name);
    PyArrayObject *array = (PyArrayObject *)object;
    bool fits = object && PyArray_Check(object) && PyArray_TYPE(array) == type &&
                PyArray_NDIM(array) == shape.axes && PyArray_FLAGSWAP(array, flags);
    for (int axis = 0; fits && axis < shape.axes; axis++) {
        fits = shape.extent[axis] == HR_ANY_SIZE || shape.extent[axis] == PyArray_DIM(array, axis);
    }
    check_array(call, name, object, fits);
    return fits ? PyArray_DATA(array) : NULL;
}

const void *hr_array(hr_call *call, const char *name, int type, hr_shape shape) {
    return array_data(call, name, type, shape, NPY_ARRAY_CARRAY_RO);
}

void *hr_writable_array(hr_call *call, const char *name, int type, hr_shape shape) {
    return array_data(call, name, type, shape, NPY_ARRAY_CARRAY);
}

const int32_t *hr_bone_numbers(hr_call *call, const char *name, npy_intp count, npy_intp bones) {
    const int32_t *numbers = hr_array(call, name, NPY_INT32, HR_SHAPE(count));
    for (npy_intp i = 0; !call->failed && i < call->shape[0]; i++) {
        hr_require(call, numbers[i] >= 0 && numbers[i] < bones, "no such bone");
    }
    return numbers;
}

int hr_float_type(hr_call *call, const char *name) {
    PyObject *object = hr_peek(call, name);
    bool is_single =
        object && PyArray_Check(object) && PyArray_TYPE((PyArrayObject *)object) == NPY_FLOAT32;
    return is_single ? NPY_FLOAT32 : NPY_FLOAT64;
}

bool hr_view_poses(PyObject *object, npy_intp bones, hr_pose_array *poses) {
    PyArrayObject *array = (PyArrayObject *)object;
    if (!PyArray_Check(object) || PyArray_NDIM(array) < 2 || !PyArray_ISNOTSWAPPED(array)) {
        return false;
    }
    int frame_axes = PyArray_NDIM(array) - 2, type = PyArray_TYPE(array);
    hr_begin_pose_array(poses, PyArray_DATA(array), type == NPY_FLOAT64,
                        (int32_t)PyArray_DIM(array, frame_axes));
    poses->bone_stride = PyArray_STRIDE(array, frame_axes);
    poses->number_stride = PyArray_STRIDE(array, frame_axes + 1);
    for (int axis = 0; axis < frame_axes; axis++) {
        hr_add_frame_axis(poses, PyArray_DIM(array, axis), PyArray_STRIDE(array, axis));
    }
    return (type == NPY_FLOAT32 || type == NPY_FLOAT64) &&
           (bones == HR_ANY_SIZE || PyArray_DIM(array, frame_axes) == bones) &&
           PyArray_DIM(array, frame_axes + 1) == HR_POSE_WIDTH;
}

void hr_clip_poses(hr_call *call, const char *name, npy_intp bones, hr_pose_array *poses) {
    PyObject *object = hr_object(call, name);
    bool fits =
        object && hr_view_poses(object, bones, poses) && PyArray_NDIM((PyArrayObject *)object) == 3;
    if (!check_array(call, name, object, fits)) {
        hr_pack_poses(poses, NULL, 0, 0);
    }
}

static bool parents_come_first(const hr_tree *tree, bool *seen) {
    for (int32_t step = 0; step < tree->bones; step++) {
        int32_t bone = tree->order[step];
        if (bone < 0 || bone >= tree->bones || seen[bone]) {
            return false;
        }
        int32_t parent = tree->parent[bone];
        if (parent < -1 || parent >= tree->bones || (parent >= 0 && !seen[parent])) {
            return false;
        }
        seen[bone] = true;
    }
    return true;
}

hr_tree hr_hierarchy(hr_call *call) {
    hr_tree tree = {.parent = hr_array(call, "parents", NPY_INT32, HR_SHAPE(HR_ANY_SIZE))};
    tree.order = hr_array(call, "order", NPY_INT32, HR_SHAPE(call->shape[0]));
    tree.bones = (int32_t)call->shape[0];
    bool *seen = PyMem_Calloc((size_t)tree.bones + 1, sizeof *seen);
    if (!seen) {
        PyErr_NoMemory();
        call->failed = true;
    }
    hr_require(call, seen && parents_come_first(&tree, seen),
               "the order does not put parents before their children");
    PyMem_Free(seen);
    return tree;
}
