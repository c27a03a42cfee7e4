/* The course of one call from Python: its keywords, its scratch, its failure and its result. */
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
    hr_check(call, object, PyExc_TypeError, "the argument %s is missing", name);
    call->read++;
    return object;
}

bool hr_given(hr_call *call, const char *name) {
    bool is_none = hr_peek(call, name) == Py_None;
    call->read += is_none;
    return !is_none;
}

bool hr_check(hr_call *call, bool condition, PyObject *error, const char *format,
              const char *name) {
    if (!condition && !call->failed) {
        PyErr_Format(error, format, name);
        call->failed = true;
    }
    return !call->failed;
}

bool hr_require(hr_call *call, bool condition, const char *message) {
    return hr_check(call, condition, PyExc_ValueError, "%s", message);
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

PyObject *hr_kept_scratch(hr_call *call, npy_intp size) {
    PyObject *offered = hr_peek(call, "scratch");
    bool fits = hr_given(call, "scratch") &&
                hr_writable_array(call, "scratch", NPY_UINT8, HR_SHAPE(HR_ANY_SIZE)) &&
                call->shape[0] >= size;
    if (!hr_accepted(call)) {
        return NULL;
    }
    return fits ? Py_NewRef(offered) : PyArray_SimpleNew(1, &size, NPY_UINT8);
}

bool hr_accepted(hr_call *call) {
    return hr_require(call, call->read == call->count, "an argument is unknown");
}

PyObject *hr_fault(hr_call *call, const char *format, ...) {
    va_list values;
    va_start(values, format);
    PyObject *arguments = Py_VaBuildValue(format, values);
    va_end(values);
    PyObject *type = arguments ? PyObject_GetAttrString(call->module, "Fault") : NULL;
    if (type) {
        PyErr_SetObject(type, arguments);
    }
    Py_XDECREF(type);
    Py_XDECREF(arguments);
    return NULL;
}

static void destroy_handle(PyObject *capsule) {
    void (*destroy)(void *) = (void (*)(void *))PyCapsule_GetContext(capsule);
    destroy(PyCapsule_GetPointer(capsule, PyCapsule_GetName(capsule)));
}

PyObject *hr_new_handle(void *pointer, const char *capsule_name, void (*destroy)(void *)) {
    if (!pointer) {
        return PyErr_NoMemory();
    }
    PyObject *capsule = PyCapsule_New(pointer, capsule_name, destroy_handle);
    if (capsule) {
        PyCapsule_SetContext(capsule, (void *)destroy);
    } else {
        destroy(pointer);
    }
    return capsule;
}

PyObject *hr_with_item(PyObject *dict, const char *key, PyObject *value) {
    if (!value || PyDict_SetItemString(dict, key, value) < 0) {
        Py_CLEAR(dict);
    }
    Py_XDECREF(value);
    return dict;
}
