/* The course of one call from Python: its keywords, its scratch and its failure. */
#include "python/binding.h"

PyObject *hr_run_binding(PyObject *(*binding)(hr_call *), PyObject *module, PyObject *const *values,
                         Py_ssize_t positional, PyObject *names) {
    if (positional > 0) {
        return PyErr_Format(PyExc_TypeError, "the core takes keyword arguments only");
    }
    hr_call call = {.module = module, .names = names, .values = values};
    call.count = names ? PyTuple_Size(names) : 0;
    PyObject *result = binding(&call);
    PyMem_Free(call.scratch);
    return result;
}

PyObject *hr_peek(hr_call *call, const char *name) {
    Py_ssize_t at = call->last_found;
    for (Py_ssize_t tried = 0; !call->failed && tried < call->count; tried++) {
        if (PyUnicode_CompareWithASCIIString(PyTuple_GetItem(call->names, at), name) == 0) {
            call->last_found = at;
            return call->values[at];
        }
        at = at + 1 < call->count ? at + 1 : 0;
    }
    return NULL;
}

PyObject *hr_object(hr_call *call, const char *name) {
    PyObject *object = hr_peek(call, name);
    if (!object && !call->failed) {
        PyErr_Format(PyExc_TypeError, "the argument %s is missing", name);
    }
    call->failed = !object;
    call->read++;
    return object;
}

bool hr_given(hr_call *call, const char *name) {
    bool is_none = hr_peek(call, name) == Py_None;
    call->read += is_none;
    return !is_none;
}

bool hr_require(hr_call *call, bool condition, const char *message) {
    if (!condition && !call->failed) {
        PyErr_SetString(PyExc_ValueError, message);
        call->failed = true;
    }
    return !call->failed;
}

void *hr_scratch(hr_call *call, size_t bytes) {
    assert(!call->scratch);
    if (call->failed) {
        return NULL;
    }
    call->scratch = PyMem_Malloc(bytes + HR_ALIGNMENT);
    call->failed = !call->scratch;
    return call->failed ? PyErr_NoMemory() : hr_aligned(call->scratch);
}

bool hr_accepted(hr_call *call) {
    return hr_require(call, call->read == call->count, "an argument is unknown");
}

PyObject *hr_fault(PyObject *module, const char *name, const char *format, ...) {
    char as_tuple[16];
    PyOS_snprintf(as_tuple, sizeof as_tuple, "(%s)", format);
    va_list values;
    va_start(values, format);
    PyObject *numbers = Py_VaBuildValue(as_tuple, values);
    va_end(values);
    PyObject *head = numbers ? Py_BuildValue("(s)", name) : NULL;
    PyObject *arguments = head ? PySequence_Concat(head, numbers) : NULL;
    PyObject *type = arguments ? PyObject_GetAttrString(module, "Fault") : NULL;
    if (type) {
        PyErr_SetObject(type, arguments);
    }
    Py_XDECREF(type);
    Py_XDECREF(arguments);
    Py_XDECREF(head);
    Py_XDECREF(numbers);
    return NULL;
}
