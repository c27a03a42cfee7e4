#include "python/binding.h"

PyMethodDef hr_evaluate_methods[] = {{0}};
