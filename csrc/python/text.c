#include "python/binding.h"

#include "text/amc.h"
#include "text/channels.h"
#include "text/checksum.h"
#include "text/numbers.h"
#include "text/printing.h"
#include "text/survey.h"

/* Narrows a text to what follows `start`. */
static bool skip_to(Py_ssize_t start, const char **text, Py_ssize_t *size) {
    if (start < 0 || start > *size) {
        PyErr_SetString(PyExc_ValueError, "the start is outside the text");
        return false;
    }
    *text += start;
    *size -= start;
    return true;
}

static PyObject *count_words(PyObject *Py_UNUSED(module), PyObject *args) {
    hr_numbers numbers = {0};
    Py_ssize_t size, start;
    hr_backend backend;
    if (!PyArg_ParseTuple(args, "y#nO&", &numbers.text, &size, &start, hr_backend_argument,
                          &backend) ||
        !skip_to(start, &numbers.text, &size)) {
        return NULL;
    }
    numbers.size = (size_t)size;
    PyThreadState *released = PyEval_SaveThread();
    HR_PICK_KERNEL(hr_count_words, backend)(&numbers);
    PyEval_RestoreThread(released);
    return Py_BuildValue("nn", (Py_ssize_t)numbers.words, (Py_ssize_t)numbers.lines);
}

static PyObject *parse_numbers(PyObject *Py_UNUSED(module), PyObject *args) {
    hr_numbers numbers = {0};
    Py_ssize_t size, start;
    PyObject *values, *line_ends;
    hr_backend backend;
    if (!PyArg_ParseTuple(args, "y#nOOO&", &numbers.text, &size, &start, &values, &line_ends,
                          hr_backend_argument, &backend) ||
        !skip_to(start, &numbers.text, &size)) {
        return NULL;
    }
    hr_array_spec words = {"values", NPY_FLOAT32, 1, {HR_ANY_SIZE}, true};
    hr_array_spec lines = {"line_ends", NPY_INT64, 1, {HR_ANY_SIZE}, true};
    numbers.values = hr_array_data(values, &words);
    numbers.line_ends = numbers.values ? hr_array_data(line_ends, &lines) : NULL;
    if (!numbers.line_ends) {
        return NULL;
    }
    numbers.size = (size_t)size;
    numbers.words = (size_t)words.shape[0];
    numbers.lines = (size_t)lines.shape[0];
    PyThreadState *released = PyEval_SaveThread();
    size_t stop = HR_PICK_KERNEL(hr_parse_numbers, backend)(&numbers);
    PyEval_RestoreThread(released);
    return PyLong_FromSsize_t(start + (Py_ssize_t)stop);
}

static PyObject *count_amc_frames(PyObject *Py_UNUSED(module), PyObject *args) {
    const char *text;
    Py_ssize_t size, start;
    if (!PyArg_ParseTuple(args, "y#n", &text, &size, &start) || !skip_to(start, &text, &size)) {
        return NULL;
    }
    PyThreadState *released = PyEval_SaveThread();
    ptrdiff_t frames = hr_count_amc_frames(text, (size_t)size);
    PyEval_RestoreThread(released);
    return PyLong_FromSsize_t(frames);
}

static bool amc_table_fits(const hr_amc *job, Py_ssize_t name_bytes) {
    for (const hr_amc_bone *bone = job->table; bone < job->table + job->bones; bone++) {
        if ((bone->name_start | bone->name_length | bone->column | bone->count) < 0 ||
            bone->name_length > name_bytes - bone->name_start ||
            bone->count > job->width - bone->column) {
            PyErr_SetString(PyExc_ValueError, "a name or a column is out of range");
            return false;
        }
    }
    return true;
}

static PyObject *parse_amc(PyObject *Py_UNUSED(module), PyObject *args) {
    hr_amc job = {0};
    Py_ssize_t size, start, name_bytes;
    PyObject *table, *rows, *last_seen;
    int complete;
    if (!PyArg_ParseTuple(args, "y#ny#OpOO", &job.text, &size, &start, &job.names, &name_bytes,
                          &table, &complete, &rows, &last_seen) ||
        !skip_to(start, &job.text, &size)) {
        return NULL;
    }
    hr_array_spec bones = {"table", NPY_INT32, 2, {HR_ANY_SIZE, 4}, false};
    job.table = hr_array_data(table, &bones);
    hr_array_spec seen = {"last_seen", NPY_INT64, 1, {bones.shape[0]}, true};
    hr_array_spec out = {"rows", NPY_FLOAT32, 2, {HR_ANY_SIZE, HR_ANY_SIZE}, true};
    job.last_seen = job.table ? hr_array_data(last_seen, &seen) : NULL;
    job.rows = job.last_seen ? hr_array_data(rows, &out) : NULL;
    job.size = (size_t)size;
    job.complete = complete;
    job.bones = bones.shape[0];
    job.frames = out.shape[0];
    job.width = out.shape[1];
    if (!job.rows || !amc_table_fits(&job, name_bytes)) {
        return NULL;
    }
    PyThreadState *released = PyEval_SaveThread();
    hr_amc_outcome outcome = hr_parse_amc(&job);
    PyEval_RestoreThread(released);
    return Py_BuildValue("innn", (int)outcome.fault, start + (Py_ssize_t)outcome.offset,
                         (Py_ssize_t)outcome.frame, (Py_ssize_t)outcome.jumps);
}

/* The table of columns, if all of them lie in a row of this width. */
static const hr_columns *checked_columns(PyObject *table, npy_intp bones, npy_intp width) {
    hr_array_spec spec = {"columns", NPY_INT32, 3, {bones, 3, 3}, false};
    const hr_columns *columns = hr_array_data(table, &spec);
    for (npy_intp bone = 0; columns && bone < bones; bone++) {
        for (int i = 0; i < 3; i++) {
            if (columns[bone].position[i] >= width || columns[bone].angle[i] >= width ||
                columns[bone].axis[i] < 0 || columns[bone].axis[i] > 2) {
                PyErr_SetString(PyExc_ValueError, "a column or an axis is out of range");
                return NULL;
            }
        }
    }
    return columns;
}

static PyObject *channels_to_poses(PyObject *Py_UNUSED(module), PyObject *args) {
    PyObject *rows, *columns, *offsets, *axes, *poses;
    hr_backend backend;
    if (!PyArg_ParseTuple(args, "OOOOOO&", &rows, &columns, &offsets, &axes, &poses,
                          hr_backend_argument, &backend)) {
        return NULL;
    }
    hr_channel_reading job = {0};
    hr_array_spec out = {"poses", NPY_FLOAT32, 3, {HR_ANY_SIZE, HR_ANY_SIZE, HR_POSE_WIDTH}, true};
    job.poses = hr_array_data(poses, &out);
    job.frames = out.shape[0];
    job.bones = out.shape[1];
    hr_array_spec in = {"rows", NPY_FLOAT32, 2, {job.frames, HR_ANY_SIZE}, false};
    hr_array_spec rest = {"offsets", NPY_FLOAT32, 2, {job.bones, 3}, false};
    job.rows = job.poses ? hr_array_data(rows, &in) : NULL;
    job.width = in.shape[1];
    job.offsets = job.rows ? hr_array_data(offsets, &rest) : NULL;
    job.columns = job.offsets ? checked_columns(columns, job.bones, job.width) : NULL;
    hr_array_spec matrices = {"axes", NPY_FLOAT32, 3, {job.bones, 3, 3}, false};
    job.axes = job.columns && axes != Py_None ? hr_array_data(axes, &matrices) : NULL;
    if (!job.columns || (axes != Py_None && !job.axes)) {
        return NULL;
    }
    PyThreadState *released = PyEval_SaveThread();
    HR_PICK_KERNEL(hr_channels_to_poses, backend)(&job);
    PyEval_RestoreThread(released);
    Py_RETURN_NONE;
}

static PyObject *poses_to_channels(PyObject *Py_UNUSED(module), PyObject *args) {
    PyObject *poses, *columns, *maps, *rows;
    hr_backend backend;
    if (!PyArg_ParseTuple(args, "OOOOO&", &poses, &columns, &maps, &rows, hr_backend_argument,
                          &backend)) {
        return NULL;
    }
    hr_channel_writing job = {0};
    hr_array_spec in = {"poses", NPY_FLOAT32, 3, {HR_ANY_SIZE, HR_ANY_SIZE, HR_POSE_WIDTH}, false};
    job.poses = hr_array_data(poses, &in);
    job.frames = in.shape[0];
    job.bones = in.shape[1];
    npy_intp map_floats = sizeof(hr_channel_map) / sizeof(float);
    hr_array_spec out = {"rows", NPY_FLOAT64, 2, {1 + job.frames, HR_ANY_SIZE}, true};
    hr_array_spec table = {"maps", NPY_FLOAT32, 2, {job.bones, map_floats}, false};
    job.rows = job.poses ? hr_array_data(rows, &out) : NULL;
    job.width = out.shape[1];
    job.maps = job.rows ? hr_array_data(maps, &table) : NULL;
    job.columns = job.maps ? checked_columns(columns, job.bones, job.width) : NULL;
    if (!job.columns) {
        return NULL;
    }
    PyThreadState *released = PyEval_SaveThread();
    HR_PICK_KERNEL(hr_poses_to_channels, backend)(&job);
    PyEval_RestoreThread(released);
    Py_RETURN_NONE;
}

static PyObject *print_rows(PyObject *Py_UNUSED(module), PyObject *args) {
    PyObject *rows;
    int exponents;
    hr_backend backend;
    if (!PyArg_ParseTuple(args, "OpO&", &rows, &exponents, hr_backend_argument, &backend)) {
        return NULL;
    }
    hr_array_spec spec = {"rows", NPY_FLOAT64, 2, {HR_ANY_SIZE, HR_ANY_SIZE}, false};
    const double *values = hr_array_data(rows, &spec);
    if (!values) {
        return NULL;
    }
    size_t count = (size_t)spec.shape[0], width = (size_t)spec.shape[1];
    char *text = PyMem_Malloc(count * (width * HR_MOST_PRINTED + 1) + 1);
    if (!text) {
        return PyErr_NoMemory();
    }
    PyThreadState *released = PyEval_SaveThread();
    char *end = HR_PICK_KERNEL(hr_print_rows, backend)(values, count, width, exponents, text);
    PyEval_RestoreThread(released);
    PyObject *printed = PyBytes_FromStringAndSize(text, end - text);
    PyMem_Free(text);
    return printed;
}

static PyObject *find_bad_pose(PyObject *Py_UNUSED(module), PyObject *args) {
    PyObject *array;
    hr_backend backend;
    if (!PyArg_ParseTuple(args, "OO&", &array, hr_backend_argument, &backend)) {
        return NULL;
    }
    hr_array_spec spec = {
        "poses", NPY_FLOAT32, 3, {HR_ANY_SIZE, HR_ANY_SIZE, HR_POSE_WIDTH}, false};
    const float *poses = hr_array_data(array, &spec);
    if (!poses) {
        return NULL;
    }
    PyThreadState *released = PyEval_SaveThread();
    ptrdiff_t found =
        HR_PICK_KERNEL(hr_find_bad_pose, backend)(poses, spec.shape[0] * spec.shape[1]);
    PyEval_RestoreThread(released);
    return PyLong_FromSsize_t(found);
}

static PyObject *measure_strays(PyObject *Py_UNUSED(module), PyObject *args) {
    PyObject *pose_array, *rest_array, *out;
    hr_backend backend;
    if (!PyArg_ParseTuple(args, "OOOO&", &pose_array, &rest_array, &out, hr_backend_argument,
                          &backend)) {
        return NULL;
    }
    hr_array_spec all = {"poses", NPY_FLOAT32, 3, {HR_ANY_SIZE, HR_ANY_SIZE, HR_POSE_WIDTH}, false};
    const float *poses = hr_array_data(pose_array, &all);
    hr_array_spec one = {"a frame", NPY_FLOAT32, 2, {all.shape[1], HR_POSE_WIDTH}, true};
    const float *rest = poses ? hr_array_data(rest_array, &one) : NULL;
    float *farthest = rest ? hr_array_data(out, &one) : NULL;
    if (!farthest) {
        return NULL;
    }
    PyThreadState *released = PyEval_SaveThread();
    hr_measure_strays_fn *measure = HR_PICK_KERNEL(hr_measure_strays, backend);
    measure(poses, all.shape[0], all.shape[1] * HR_POSE_WIDTH, rest, farthest);
    PyEval_RestoreThread(released);
    Py_RETURN_NONE;
}

static PyObject *fold_crc32(PyObject *Py_UNUSED(module), PyObject *args) {
    Py_buffer data;
    unsigned crc;
    hr_backend backend;
    if (!PyArg_ParseTuple(args, "y*IO&", &data, &crc, hr_backend_argument, &backend)) {
        return NULL;
    }
    unsigned char folded[HR_FOLDED_BYTES];
    PyThreadState *released = PyEval_SaveThread();
    size_t used = hr_fold_crc32(data.buf, (size_t)data.len, crc, backend, folded);
    PyEval_RestoreThread(released);
    PyBuffer_Release(&data);
    return Py_BuildValue("y#n", folded, (Py_ssize_t)(used ? sizeof folded : 0), (Py_ssize_t)used);
}

static PyMethodDef functions[] = {{"count_words", count_words, METH_VARARGS, NULL},
                                  {"parse_numbers", parse_numbers, METH_VARARGS, NULL},
                                  {"channels_to_poses", channels_to_poses, METH_VARARGS, NULL},
                                  {"poses_to_channels", poses_to_channels, METH_VARARGS, NULL},
                                  {"print_rows", print_rows, METH_VARARGS, NULL},
                                  {"fold_crc32", fold_crc32, METH_VARARGS, NULL},
                                  {"count_amc_frames", count_amc_frames, METH_VARARGS, NULL},
                                  {"parse_amc", parse_amc, METH_VARARGS, NULL},
                                  {"find_bad_pose", find_bad_pose, METH_VARARGS, NULL},
                                  {"measure_strays", measure_strays, METH_VARARGS, NULL},
                                  {0}};

const hr_exports hr_text_exports = {.functions = functions};
