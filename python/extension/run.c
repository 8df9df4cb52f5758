/* The uses of a frame, each without the GIL, and of the table that results. */
#include "extension.h"

#include <errno.h>
#include <unistd.h>

typedef struct Use {
    const totum_options *options;
    const totum_frame *frame;
    const char *text; /* the query that errors point into, or NULL */
    Py_ssize_t length;
    totum_error error;
    PyThreadState *thread;
} Use;

static bool use_begin(Use *use, PyObject *arguments) {
    if (!PyArg_ParseTuple(arguments, "O&O&z#", as_options, &use->options, as_frame, &use->frame,
                          &use->text, &use->length))
        return false;
    use->thread = PyEval_SaveThread();
    return true;
}

/* A run may succeed although a callback raised, as when Ctrl-C comes just as it ends. */
static bool use_end(Use *use, totum_status status) {
    PyEval_RestoreThread(use->thread);
    raise_deferred_or(status == TOTUM_OK ? NULL : &use->error, use->text, (size_t)use->length);
    return !PyErr_Occurred();
}

static PyObject *schema(PyObject *Py_UNUSED(module), PyObject *arguments) {
    Use use;
    if (!use_begin(&use, arguments)) return NULL;
    struct ArrowSchema result;
    if (use_end(&use, totum_frame_schema(use.frame, use.options, &result, &use.error)))
        return array_new(&result, NULL);
    if (result.release) result.release(&result);
    return NULL;
}

static int append_with_gil(void *bytearray, const char *bytes, size_t length) {
    PyGILState_STATE gil = PyGILState_Ensure();
    int failure = append_bytes(bytearray, bytes, length);
    if (failure) defer_exception();
    PyGILState_Release(gil);
    return failure;
}

typedef totum_status (*WritePlan)(const totum_frame *, const totum_options *, totum_writer, void *,
                                  totum_error *);

static PyObject *plan_bytes(WritePlan write, PyObject *arguments) {
    PyObject *plan = PyByteArray_FromStringAndSize("", 0);
    if (!plan) return NULL;
    Use use;
    if (use_begin(&use, arguments))
        use_end(&use, write(use.frame, use.options, append_with_gil, plan, &use.error));
    if (PyErr_Occurred()) Py_CLEAR(plan);
    return plan;
}

static PyObject *explain(PyObject *Py_UNUSED(module), PyObject *arguments) {
    PyObject *plan = plan_bytes(totum_frame_explain, arguments);
    return plan ? text_from_bytearray(plan) : NULL;
}

static PyObject *to_substrait(PyObject *Py_UNUSED(module), PyObject *arguments) {
    return plan_bytes(totum_frame_to_substrait, arguments);
}

typedef totum_status (*MakeTable)(const totum_frame *, const totum_options *, totum_table **,
                                  totum_error *);

static PyObject *make_table(MakeTable make, PyObject *arguments) {
    Use use;
    if (!use_begin(&use, arguments)) return NULL;
    totum_table *table;
    if (use_end(&use, make(use.frame, use.options, &table, &use.error))) return wrap_table(table);
    totum_table_free(table);
    return NULL;
}

static PyObject *collect(PyObject *Py_UNUSED(module), PyObject *arguments) {
    return make_table(totum_frame_collect, arguments);
}

static PyObject *partial(PyObject *Py_UNUSED(module), PyObject *arguments) {
    return make_table(totum_frame_partial, arguments);
}

static PyObject *describe(PyObject *Py_UNUSED(module), PyObject *arguments) {
    return make_table(totum_frame_describe, arguments);
}

/* The name and the rows of the table that the lowered plan reads, or None. */
static PyObject *substrait_input(PyObject *Py_UNUSED(module), PyObject *arguments) {
    Use use;
    if (!use_begin(&use, arguments)) return NULL;
    const char *name;
    totum_table *table;
    if (use_end(&use,
                totum_frame_substrait_input(use.frame, use.options, &name, &table, &use.error)))
        return table ? Py_BuildValue("sN", name, wrap_table(table)) : Py_NewRef(Py_None);
    totum_table_free(table);
    return NULL;
}

static bool take_aggregates(PyObject *pairs, totum_aggregate *out) {
    for (Py_ssize_t i = 0; i < PyTuple_Size(pairs); i++) {
        const char *options;
        Py_ssize_t length;
        if (!PyArg_ParseTuple(PyTuple_GetItem(pairs, i), "sz#", &out[i].id, &options, &length))
            return false;
        out[i].options = options;
        out[i].options_length = (size_t)length;
    }
    return true;
}

static PyObject *index_files(PyObject *Py_UNUSED(module), PyObject *arguments) {
    Use use = {0};
    const char *path;
    PyObject *pairs;
    if (!PyArg_ParseTuple(arguments, "O&yO!", as_options, &use.options, &path, &PyTuple_Type,
                          &pairs))
        return NULL;
    size_t count = (size_t)PyTuple_Size(pairs);
    totum_aggregate *sums = PyMem_Calloc(count, sizeof *sums);
    if (!sums) return PyErr_NoMemory();
    totum_table *table = NULL;
    if (take_aggregates(pairs, sums)) {
        use.thread = PyEval_SaveThread();
        use_end(&use, totum_index(path, sums, count, use.options, &table, &use.error));
    }
    PyMem_Free(sums);
    if (!PyErr_Occurred()) return wrap_table(table);
    totum_table_free(table);
    return NULL;
}

static PyObject *table_rows(PyObject *Py_UNUSED(module), PyObject *capsule) {
    const totum_table *table;
    return as_table(capsule, &table) ? PyLong_FromUnsignedLongLong(totum_table_rows(table)) : NULL;
}

static PyObject *table_profile(PyObject *Py_UNUSED(module), PyObject *capsule) {
    const totum_table *table;
    return as_table(capsule, &table) ? PyUnicode_FromString(totum_table_profile(table)) : NULL;
}

static bool append_new(PyObject *list, PyObject *item) {
    bool appended = item && PyList_Append(list, item) == 0;
    Py_XDECREF(item);
    return appended;
}

static PyObject *warning_pair(totum_warning warning) {
    PyObject *report = PyByteArray_FromStringAndSize("", 0);
    if (!report) return NULL;
    totum_warning_write(warning, append_bytes, report);
    return Py_BuildValue("sN", warning.code, text_from_bytearray(report));
}

static PyObject *table_warnings(PyObject *Py_UNUSED(module), PyObject *capsule) {
    const totum_table *table;
    PyObject *list = as_table(capsule, &table) ? PyList_New(0) : NULL;
    for (size_t i = 0; list && i < totum_table_warning_count(table); i++)
        if (!append_new(list, warning_pair(totum_table_warning(table, i)))) Py_CLEAR(list);
    return list;
}

static PyObject *table_bytes(PyObject *Py_UNUSED(module), PyObject *arguments) {
    const totum_table *table;
    const char *format;
    if (!PyArg_ParseTuple(arguments, "O&s", as_table, &table, &format)) return NULL;
    PyObject *text = PyByteArray_FromStringAndSize("", 0);
    if (!text) return NULL;
    totum_error error;
    if (totum_table_write(table, format, NULL, append_bytes, text, &error) != TOTUM_OK &&
        !PyErr_Occurred())
        raise_error(&error, NULL, 0);
    if (PyErr_Occurred()) Py_CLEAR(text);
    return text;
}

static PyObject *table_text(PyObject *module, PyObject *arguments) {
    PyObject *bytes = table_bytes(module, arguments);
    return bytes ? text_from_bytearray(bytes) : NULL;
}

typedef struct FileOutput {
    int descriptor;
    int failure; /* an errno */
} FileOutput;

static int write_descriptor(void *context, const char *bytes, size_t length) {
    FileOutput *output = context;
    while (length && !output->failure) {
        ssize_t written = write(output->descriptor, bytes, length);
        if (written < 0 && errno != EINTR) output->failure = errno;
        if (written < 0) continue;
        bytes += written;
        length -= (size_t)written;
    }
    return output->failure;
}

/* A piece at a time, since a table may be larger than memory. */
static PyObject *table_save(PyObject *Py_UNUSED(module), PyObject *arguments) {
    const totum_table *table;
    FileOutput output = {0};
    if (!PyArg_ParseTuple(arguments, "O&i", as_table, &table, &output.descriptor)) return NULL;
    totum_error error;
    PyThreadState *thread = PyEval_SaveThread();
    totum_status status =
        totum_table_write(table, "arrow-file", NULL, write_descriptor, &output, &error);
    PyEval_RestoreThread(thread);
    if (status == TOTUM_OK) return Py_NewRef(Py_None);
    errno = output.failure;
    return output.failure ? PyErr_SetFromErrno(PyExc_OSError) : raise_error(&error, NULL, 0);
}

static bool open_table(PyObject *capsule, struct ArrowArrayStream *stream) {
    const totum_table *table;
    totum_error error;
    if (!as_table(capsule, &table)) return false;
    if (totum_table_stream(table, stream, &error) == TOTUM_OK) return true;
    raise_error(&error, NULL, 0);
    return false;
}

static PyObject *table_stream(PyObject *Py_UNUSED(module), PyObject *capsule) {
    struct ArrowArrayStream stream;
    return open_table(capsule, &stream) ? wrap_stream(&stream) : NULL;
}

/* A table's schema fails only for want of memory. */
static PyObject *table_schema(PyObject *Py_UNUSED(module), PyObject *capsule) {
    struct ArrowArrayStream stream;
    if (!open_table(capsule, &stream)) return NULL;
    struct ArrowSchema result;
    int failure = stream.get_schema(&stream, &result);
    stream.release(&stream);
    return failure ? PyErr_NoMemory() : array_new(&result, NULL);
}

/* No other table has metadata. */
static PyObject *table_is_state(PyObject *Py_UNUSED(module), PyObject *capsule) {
    struct ArrowArrayStream stream;
    if (!open_table(capsule, &stream)) return NULL;
    struct ArrowSchema result;
    int failure = stream.get_schema(&stream, &result);
    stream.release(&stream);
    if (failure) return PyErr_NoMemory();
    bool is_state = result.metadata != NULL;
    result.release(&result);
    return PyBool_FromLong(is_state);
}

static PyObject *raise_stream_error(struct ArrowArrayStream *stream, int failure) {
    if (failure == ENOMEM) return PyErr_NoMemory();
    totum_error error = {.code = failure == EIO ? TOTUM_IO : TOTUM_INPUT};
    snprintf(error.message, sizeof error.message, "%s", stream->get_last_error(stream));
    raise_error(&error, NULL, 0);
    return NULL;
}

static PyObject *batch_values(struct ArrowArrayStream *stream, const struct ArrowSchema *type) {
    PyObject *batches = PyList_New(0);
    while (batches) {
        struct ArrowArray batch;
        int failure = stream->get_next(stream, &batch);
        if (failure) {
            Py_DECREF(batches);
            return raise_stream_error(stream, failure);
        }
        if (!batch.release) break;
        if (!append_new(batches, values_of(type, &batch, 0, batch.length)) ||
            PyErr_CheckSignals() < 0)
            Py_CLEAR(batches);
        batch.release(&batch);
    }
    return batches;
}

static PyObject *table_values(PyObject *Py_UNUSED(module), PyObject *capsule) {
    struct ArrowArrayStream stream;
    if (!open_table(capsule, &stream)) return NULL;
    struct ArrowSchema type;
    bool described = stream.get_schema(&stream, &type) == 0;
    PyObject *batches = described ? batch_values(&stream, &type) : PyErr_NoMemory();
    if (described) type.release(&type);
    stream.release(&stream);
    return batches;
}

PyMethodDef RUN_FUNCTIONS[] = {{"schema", schema, METH_VARARGS, NULL},
                               {"explain", explain, METH_VARARGS, NULL},
                               {"to_substrait", to_substrait, METH_VARARGS, NULL},
                               {"substrait_input", substrait_input, METH_VARARGS, NULL},
                               {"collect", collect, METH_VARARGS, NULL},
                               {"partial", partial, METH_VARARGS, NULL},
                               {"describe", describe, METH_VARARGS, NULL},
                               {"index", index_files, METH_VARARGS, NULL},
                               {"table_rows", table_rows, METH_O, NULL},
                               {"table_profile", table_profile, METH_O, NULL},
                               {"table_warnings", table_warnings, METH_O, NULL},
                               {"table_bytes", table_bytes, METH_VARARGS, NULL},
                               {"table_text", table_text, METH_VARARGS, NULL},
                               {"table_save", table_save, METH_VARARGS, NULL},
                               {"table_is_state", table_is_state, METH_O, NULL},
                               {"table_stream", table_stream, METH_O, NULL},
                               {"table_schema", table_schema, METH_O, NULL},
                               {"table_values", table_values, METH_O, NULL},
                               {0}};
