/* The `_core` module: gathers the bindings' functions and constants. It has no state. */
#define HR_MODULE_FILE
#include "python/binding.h"

extern const hr_exports hr_body_exports, hr_cleanup_exports, hr_edit_exports, hr_evaluate_exports,
    hr_kinematics_exports, hr_positions_exports, hr_repair_exports, hr_robot_exports,
    hr_solve_exports, hr_stance_exports, hr_text_exports;

static const hr_exports *const EXPORTS[] = {
    &hr_body_exports,       &hr_cleanup_exports,   &hr_edit_exports,   &hr_evaluate_exports,
    &hr_kinematics_exports, &hr_positions_exports, &hr_repair_exports, &hr_robot_exports,
    &hr_solve_exports,      &hr_stance_exports,    &hr_text_exports,   NULL};

int hr_add_new(PyObject *module, const char *name, PyObject *value) {
    int status = PyModule_AddObjectRef(module, name, value);
    Py_XDECREF(value);
    return status;
}

static PyObject *usable_backends(void) {
    PyObject *backends = PyDict_New();
    for (int backend = 0; backends && backend < HR_BACKEND_COUNT; backend++) {
        if (hr_backend_available(backend)) {
            backends = hr_with_item(backends, hr_backend_name(backend), PyLong_FromLong(backend));
        }
    }
    return backends;
}

static PyObject *value_of(const hr_constant *constant) {
    if (!constant->names) {
        return PyLong_FromLong(constant->value);
    }
    PyObject *names = PyTuple_New(constant->value);
    for (long member = 0; names && member < constant->value; member++) {
        assert(constant->names[member]);
        PyObject *name = PyUnicode_FromString(constant->names[member]);
        if (!name || PyTuple_SetItem(names, member, name) < 0) {
            Py_CLEAR(names);
        }
    }
    return names;
}

static int add_exports(PyObject *module, const hr_exports *exports) {
    int status = PyModule_AddFunctions(module, exports->functions);
    for (const hr_constant *row = exports->constants; status == 0 && row && row->name; row++) {
        status = hr_add_new(module, row->name, value_of(row));
    }
    return status;
}

static int fill_module(PyObject *module) {
    int status = PyArray_ImportNumPyAPI();
    for (const hr_exports *const *exports = EXPORTS; status == 0 && *exports; exports++) {
        status = add_exports(module, *exports);
    }
    if (status == 0) {
        status = hr_add_quaternion_ufuncs(module);
    }
    if (status == 0) {
        status = hr_add_new(module, "BACKENDS", usable_backends());
    }
    if (status == 0) {
        PyObject *fault = PyErr_NewException("humanoid_retarget._core.Fault", NULL, NULL);
        status = hr_add_new(module, "Fault", fault);
    }
    return status;
}

/* No lock is needed: there are no mutable globals, bodies and plans are immutable, and a call
 * borrows only its own arguments. */
static PyModuleDef_Slot slots[] = {
    {Py_mod_exec, (void *)fill_module},
#ifdef Py_GIL_DISABLED
    {Py_mod_gil, Py_MOD_GIL_NOT_USED},
#endif
    {0, NULL},
};

static PyModuleDef definition = {
    PyModuleDef_HEAD_INIT,
    .m_name = "humanoid_retarget._core",
    .m_doc = "The C core. Private: see _core.pyi.",
    .m_slots = slots,
};

PyMODINIT_FUNC PyInit__core(void) {
    return PyModuleDef_Init(&definition);
}
