/* The `_core` module: gathers the bindings' functions. It has no state. */
#define HR_MODULE_FILE
#include "python/binding.h"

static int add_backends(PyObject *module) {
    PyObject *backends = PyDict_New();
    int status = backends ? 0 : -1;
    for (int backend = 0; status == 0 && backend < HR_BACKEND_COUNT; backend++) {
        if (hr_backend_available(backend)) {
            PyObject *number = PyLong_FromLong(backend);
            status = number ? PyDict_SetItemString(backends, hr_backend_name(backend), number) : -1;
            Py_XDECREF(number);
        }
    }
    if (status == 0) {
        status = PyModule_AddObjectRef(module, "BACKENDS", backends);
    }
    Py_XDECREF(backends);
    return status;
}

static int fill_module(PyObject *module) {
    PyMethodDef *const tables[] = {hr_kinematics_methods, hr_body_methods,    hr_solve_methods,
                                   hr_text_methods,       hr_cleanup_methods, hr_positions_methods,
                                   hr_evaluate_methods,   hr_stance_methods,  NULL};
    int status = PyArray_ImportNumPyAPI();
    for (PyMethodDef *const *table = tables; status == 0 && *table; table++) {
        status = PyModule_AddFunctions(module, *table);
    }
    return status == 0 ? add_backends(module) : -1;
}

static PyModuleDef_Slot slots[] = {{Py_mod_exec, (void *)fill_module}, {0, NULL}};

static PyModuleDef definition = {
    PyModuleDef_HEAD_INIT,
    .m_name = "humanoid_retarget._core",
    .m_doc = "The C core. Private: see _core.pyi.",
    .m_slots = slots,
};

PyMODINIT_FUNC PyInit__core(void) {
    return PyModuleDef_Init(&definition);
}
