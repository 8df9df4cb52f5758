#include "extension.h"

static const char OPTIONS[] = "totum.options";
static const char EXPR[] = "totum.expr";
static const char MEASURE[] = "totum.measure";
static const char FRAME[] = "totum.frame";
static const char TABLE[] = "totum.table";
static const char SPLIT[] = "totum.split";

/* `kind` is one of the names above, and is told by its address. */
static void free_handle(const char *kind, void *handle) {
    /* A frame may release foreign streams, whose Python code must not find an exception set. */
    Exception exception = exception_take();
    if (kind == OPTIONS) totum_options_free(handle);
    if (kind == EXPR) totum_expr_free(handle);
    if (kind == MEASURE) totum_measure_free(handle);
    if (kind == FRAME) totum_frame_free(handle);
    if (kind == TABLE) totum_table_free(handle);
    if (kind == SPLIT) totum_split_free(handle);
    exception_restore(exception);
}

static void destroy(PyObject *capsule) {
    const char *kind = PyCapsule_GetName(capsule);
    free_handle(kind, PyCapsule_GetPointer(capsule, kind));
}

static PyObject *wrap(const char *kind, void *handle) {
    PyObject *capsule = PyCapsule_New(handle, kind, destroy);
    if (!capsule) free_handle(kind, handle);
    return capsule;
}

PyObject *wrap_options(totum_options *options) {
    return wrap(OPTIONS, options);
}

PyObject *wrap_expr(totum_expr *expr) {
    return wrap(EXPR, expr);
}

PyObject *wrap_measure(totum_measure *measure) {
    return wrap(MEASURE, measure);
}

PyObject *wrap_frame(totum_frame *frame) {
    return wrap(FRAME, frame);
}

PyObject *wrap_table(totum_table *table) {
    return wrap(TABLE, table);
}

PyObject *wrap_split(totum_split *split) {
    return wrap(SPLIT, split);
}

static int unwrap(const char *kind, PyObject *object, void *out) {
    void *handle = PyCapsule_GetPointer(object, kind);
    memcpy(out, &handle, sizeof handle);
    return handle != NULL;
}

int as_options(PyObject *object, void *out) {
    return unwrap(OPTIONS, object, out);
}

int as_expr(PyObject *object, void *out) {
    return unwrap(EXPR, object, out);
}

int as_measure(PyObject *object, void *out) {
    return unwrap(MEASURE, object, out);
}

int as_frame(PyObject *object, void *out) {
    return unwrap(FRAME, object, out);
}

int as_table(PyObject *object, void *out) {
    return unwrap(TABLE, object, out);
}

int as_split(PyObject *object, void *out) {
    return unwrap(SPLIT, object, out);
}

void *handles_of(PyObject *tuple, int (*convert)(PyObject *, void *)) {
    Py_ssize_t count = PyTuple_Size(tuple);
    if (count < 0) return NULL;
    void **handles = PyMem_Malloc((size_t)count * sizeof *handles);
    if (!handles) return PyErr_NoMemory();
    for (Py_ssize_t i = 0; i < count; i++) {
        if (convert(PyTuple_GetItem(tuple, i), &handles[i])) continue;
        PyMem_Free(handles);
        return NULL;
    }
    return handles;
}
