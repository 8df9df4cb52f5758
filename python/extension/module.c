#include "extension.h"

static struct PyModuleDef definition = {
    PyModuleDef_HEAD_INIT, .m_name = "totum._core",
    .m_doc = "The C library, as the rest of the package needs it.", .m_size = -1};

static int fill(PyObject *module) {
    PyMethodDef *parts[] = {OPTION_FUNCTIONS, EXPR_FUNCTIONS,  SOURCE_FUNCTIONS, STEP_FUNCTIONS,
                            RUN_FUNCTIONS,    TABLE_FUNCTIONS, SPLIT_FUNCTIONS};
    for (size_t i = 0; i < sizeof parts / sizeof *parts; i++)
        if (PyModule_AddFunctions(module, parts[i]) < 0) return -1;
    if (arrow_init() < 0 || add_array_type(module) < 0 || add_accumulator_type(module) < 0)
        return -1;
    return PyModule_AddStringConstant(module, "VERSION", TOTUM_VERSION);
}

/* Python chooses the name. */
PyMODINIT_FUNC PyInit__core(void);

PyMODINIT_FUNC PyInit__core(void) {
    PyObject *module = PyModule_Create(&definition);
    if (module && fill(module) < 0) Py_CLEAR(module);
    return module;
}
