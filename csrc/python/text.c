#include "python/binding.h"

PyMethodDef hr_text_methods[] = {{0}};
