#include "extension.h"

#include <stdio.h>

static const char SCHEMA[] = "arrow_schema";
static const char ARRAY[] = "arrow_array";
static const char STREAM[] = "arrow_array_stream";

static PyObject *array_method;

int arrow_init(void) {
    array_method = PyUnicode_InternFromString("__arrow_c_array__");
    return array_method ? 0 : -1;
}

static void release_schema(struct ArrowSchema *schema) {
    if (schema->release) schema->release(schema);
}

static void release_array(struct ArrowArray *array) {
    if (array->release) array->release(array);
}

static void release_stream(struct ArrowArrayStream *stream) {
    if (stream->release) stream->release(stream);
}

/* `kind` is one of the names above, and is told by its address. */
static void release(const char *kind, void *content) {
    Exception exception = exception_take();
    if (kind == SCHEMA) release_schema(content);
    if (kind == ARRAY) release_array(content);
    if (kind == STREAM) release_stream(content);
    exception_restore(exception);
}

static void destroy(PyObject *capsule) {
    const char *kind = PyCapsule_GetName(capsule);
    void *content = PyCapsule_GetPointer(capsule, kind);
    release(kind, content);
    PyMem_Free(content);
}

static PyObject *wrap(const char *kind, void *content, size_t size) {
    void *moved = PyMem_Malloc(size);
    PyObject *capsule =
        moved ? PyCapsule_New(memcpy(moved, content, size), kind, destroy) : PyErr_NoMemory();
    if (!capsule) {
        release(kind, content);
        PyMem_Free(moved);
    }
    memset(content, 0, size);
    return capsule;
}

PyObject *wrap_schema(struct ArrowSchema *schema) {
    return wrap(SCHEMA, schema, sizeof *schema);
}

PyObject *wrap_array(struct ArrowArray *array) {
    return wrap(ARRAY, array, sizeof *array);
}

PyObject *wrap_stream(struct ArrowArrayStream *stream) {
    return wrap(STREAM, stream, sizeof *stream);
}

static void *refuse(const char *kind, const char *found) {
    char message[128];
    snprintf(message, sizeof message, "expected a capsule named %s, but got %s", kind, found);
    return raise_new(TOTUM_INPUT, message, "");
}

static void *content_of(PyObject *capsule, const char *kind) {
    if (PyCapsule_IsValid(capsule, kind)) return PyCapsule_GetPointer(capsule, kind);
    return refuse(kind, "something else");
}

static const char CONSUMED[] = "one that was already consumed";

struct ArrowSchema *schema_in(PyObject *capsule) {
    struct ArrowSchema *schema = content_of(capsule, SCHEMA);
    return !schema || schema->release ? schema : refuse(SCHEMA, CONSUMED);
}

static struct ArrowArray *array_in(PyObject *capsule) {
    struct ArrowArray *array = content_of(capsule, ARRAY);
    return !array || array->release ? array : refuse(ARRAY, CONSUMED);
}

struct ArrowArrayStream *stream_in(PyObject *capsule) {
    struct ArrowArrayStream *stream = content_of(capsule, STREAM);
    return !stream || stream->release ? stream : refuse(STREAM, CONSUMED);
}

/* Words the exception that is set as a totum.Error, off the fast path. */
static PyObject *raise_not_exported(PyObject *object) {
    Exception exception = exception_take();
    PyErr_NormalizeException(&exception.type, &exception.value, &exception.traceback);
    if (exception.traceback) PyException_SetTraceback(exception.value, exception.traceback);
    PyObject *module = PyImport_ImportModule("totum._errors");
    if (module)
        Py_XDECREF(PyObject_CallMethod(module, "refuse_array", "OO", object, exception.value));
    Py_XDECREF(module);
    Py_XDECREF(exception.type);
    Py_XDECREF(exception.value);
    Py_XDECREF(exception.traceback);
    return NULL;
}

PyObject *borrow_array(PyObject *object, struct ArrowSchema **schema, struct ArrowArray **array) {
    PyObject *pair = PyObject_CallMethodObjArgs(object, array_method, NULL);
    if (!pair) return raise_not_exported(object);
    if (!PyTuple_Check(pair) || PyTuple_Size(pair) != 2) {
        Py_DECREF(pair);
        return raise_new(TOTUM_INPUT, "__arrow_c_array__ did not give a pair of capsules", "");
    }
    *schema = schema_in(PyTuple_GetItem(pair, 0));
    *array = *schema ? array_in(PyTuple_GetItem(pair, 1)) : NULL;
    if (*array) return pair;
    Exception exception = exception_take();
    Py_DECREF(pair);
    exception_restore(exception);
    return NULL;
}
