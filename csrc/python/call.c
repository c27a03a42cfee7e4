/* The course of one call from Python: its keywords, its scratch and its failure. */
#include "python/binding.h"

PyObject *hr_run_binding(PyObject *(*binding)(hr_call *), PyObject *module, PyObject *positional,
                         PyObject *keywords) {
    if (PyTuple_Size(positional) > 0 || !keywords) {
        return PyErr_Format(PyExc_TypeError, "the core takes keyword arguments only");
    }
    hr_call call = {.module = module, .keywords = keywords};
    PyObject *result = binding(&call);
    PyMem_Free(call.scratch);
    return result;
}

PyObject *hr_peek(const hr_call *call, const char *name) {
    return call->failed ? NULL : PyDict_GetItemString(call->keywords, name);
}

PyObject *hr_object(hr_call *call, const char *name) {
    PyObject *object = hr_peek(call, name);
    if (!object && !call->failed) {
        PyErr_Format(PyExc_TypeError, "the argument %s is missing", name);
    }
    call->failed = !object;
    call->keywords_read++;
    return object;
}

bool hr_given(hr_call *call, const char *name) {
    bool is_none = hr_peek(call, name) == Py_None;
    call->keywords_read += is_none;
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
    return hr_require(call, call->keywords_read == PyDict_Size(call->keywords),
                      "an argument is unknown");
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
