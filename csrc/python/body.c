#include "python/binding.h"

PyMethodDef hr_body_methods[] = {{0}};
