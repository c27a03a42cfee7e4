#include "python/binding.h"

static const char CAPSULE[] = "humanoid_retarget.body";

const hr_body *hr_body_handle(hr_call *call, const char *name) {
    return hr_handle(call, name, CAPSULE);
}

int hr_body_argument(PyObject *object, void *body) {
    *(const hr_body **)body = PyCapsule_GetPointer(object, CAPSULE);
    return *(const hr_body **)body != NULL;
}

static void destroy(PyObject *capsule) {
    hr_body_destroy(PyCapsule_GetPointer(capsule, CAPSULE));
}

static bool read_roles(PyObject *role_bones, hr_rig *rig) {
    hr_array_spec spec = {"role_bones", NPY_INT32, 1, {HR_ROLES}, false};
    const int32_t *bone = hr_array_data(role_bones, &spec);
    for (int role = 0; bone && role < HR_ROLES; role++) {
        if (bone[role] < -1 || bone[role] >= rig->tree.bones) {
            PyErr_SetString(PyExc_ValueError, "a role's bone is out of range");
            return false;
        }
        rig->bone[role] = bone[role];
    }
    return bone != NULL;
}

static bool read_poses(PyObject *reference, PyObject *tips, hr_rig *rig) {
    hr_array_spec poses = {"reference", NPY_FLOAT64, 2, {rig->tree.bones, HR_POSE_WIDTH}, false};
    hr_array_spec vectors = {"tips", NPY_FLOAT64, 2, {rig->tree.bones, 3}, false};
    rig->reference = hr_array_data(reference, &poses);
    rig->tip = rig->reference ? hr_array_data(tips, &vectors) : NULL;
    return rig->tip != NULL;
}

static PyObject *create_body(PyObject *Py_UNUSED(module), PyObject *args) {
    PyObject *parents, *order, *reference, *tips, *role_bones;
    hr_rig rig;
    int feet_swing, classic, faulty_role = -1;
    if (!PyArg_ParseTuple(args, "OOOOO(ddd)(ddd)pp", &parents, &order, &reference, &tips,
                          &role_bones, &rig.up.x, &rig.up.y, &rig.up.z, &rig.forward.x,
                          &rig.forward.y, &rig.forward.z, &feet_swing, &classic) ||
        !hr_read_tree(parents, order, &rig.tree) || !read_poses(reference, tips, &rig) ||
        !read_roles(role_bones, &rig)) {
        return NULL;
    }
    rig.feet_swing_with_legs = feet_swing;
    hr_body *body;
    hr_body_status status =
        hr_body_create(&rig, classic ? HR_PRESET_CLASSIC : HR_PRESET_DEFAULT, &body, &faulty_role);
    if (status != HR_BODY_OK) {
        return status == HR_BODY_NO_MEMORY ? PyErr_NoMemory()
                                           : Py_BuildValue("ii", status, faulty_role);
    }
    PyObject *capsule = PyCapsule_New(body, CAPSULE, destroy);
    if (!capsule) {
        hr_body_destroy(body);
    }
    return capsule;
}

static PyObject *body_facts(PyObject *Py_UNUSED(module), PyObject *capsule) {
    const hr_body *body;
    if (!hr_body_argument(capsule, &body)) {
        return NULL;
    }
    Py_ssize_t bones = body->rig.tree.bones;
    return Py_BuildValue("y#y#y#y#dd", body->rest, bones * (Py_ssize_t)sizeof *body->rest,
                         body->carrier, bones * (Py_ssize_t)sizeof *body->carrier, &body->frame,
                         (Py_ssize_t)sizeof body->frame, &body->standing_shift,
                         (Py_ssize_t)sizeof body->standing_shift, body->leg_length,
                         body->standing_height);
}

static PyMethodDef functions[] = {
    {"create_body", create_body, METH_VARARGS, NULL},
    {"body_facts", body_facts, METH_O, NULL},
    {0},
};

const hr_exports hr_body_exports = {.functions = functions};
