/* A frame's work as tasks for other processes. Each call gives up the GIL. */
#include "extension.h"

static PyObject *split_new(PyObject *Py_UNUSED(module), PyObject *arguments) {
    const totum_options *options;
    const totum_frame *frame;
    const char *text;
    Py_ssize_t length;
    if (!PyArg_ParseTuple(arguments, "O&O&z#", as_options, &options, as_frame, &frame, &text,
                          &length))
        return NULL;
    totum_split *split;
    totum_error error;
    PyThreadState *thread = PyEval_SaveThread();
    totum_split_new(frame, options, &split, &error);
    PyEval_RestoreThread(thread);
    raise_deferred_or(split ? NULL : &error, text, (size_t)length);
    if (!PyErr_Occurred()) return wrap_split(split);
    totum_split_free(split);
    return NULL;
}

/* Every factory here was made by from_opener. */
static PyObject *split_opener(PyObject *Py_UNUSED(module), PyObject *capsule) {
    const totum_split *split;
    if (!as_split(capsule, &split)) return NULL;
    const totum_stream_factory *factory = totum_split_factory(split);
    return Py_NewRef(factory ? (PyObject *)factory->context : Py_None);
}

/* A totum_writer that adds each piece to a list. */
static int append_piece(void *list, const char *bytes, size_t length) {
    PyGILState_STATE gil = PyGILState_Ensure();
    PyObject *piece = PyBytes_FromStringAndSize(bytes, (Py_ssize_t)length);
    int failure = !piece || PyList_Append(list, piece) < 0;
    Py_XDECREF(piece);
    if (failure) defer_exception();
    PyGILState_Release(gil);
    return failure;
}

static int as_bytes(PyObject *object, totum_bytes *out) {
    char *bytes;
    Py_ssize_t length;
    if (PyBytes_AsStringAndSize(object, &bytes, &length) < 0) return 0;
    *out = (totum_bytes){bytes, (size_t)length};
    return 1;
}

/* Gives the tasks, and whether they are the last. */
static PyObject *split_next(PyObject *Py_UNUSED(module), PyObject *arguments) {
    totum_split *split;
    Py_ssize_t parts, length;
    PyObject *tuple;
    const char *text;
    if (!PyArg_ParseTuple(arguments, "O&nO!z#", as_split, &split, &parts, &PyTuple_Type, &tuple,
                          &text, &length))
        return NULL;
    size_t count = (size_t)PyTuple_Size(tuple);
    totum_bytes *reports = PyMem_Calloc(count, sizeof *reports);
    if (!reports) return PyErr_NoMemory();
    PyObject *tasks = PyList_New(0);
    for (size_t i = 0; tasks && i < count; i++)
        if (!as_bytes(PyTuple_GetItem(tuple, (Py_ssize_t)i), &reports[i])) Py_CLEAR(tasks);
    int is_last = 0;
    if (tasks) {
        totum_error error;
        PyThreadState *thread = PyEval_SaveThread();
        totum_status status = totum_split_next(split, (size_t)parts, reports, count, append_piece,
                                               tasks, &is_last, &error);
        PyEval_RestoreThread(thread);
        raise_deferred_or(status == TOTUM_OK ? NULL : &error, text, (size_t)length);
    }
    PyMem_Free(reports);
    if (PyErr_Occurred()) Py_CLEAR(tasks);
    return tasks ? Py_BuildValue("NN", tasks, PyBool_FromLong(is_last)) : NULL;
}

/* Gives a report or a state. */
static PyObject *task_run(PyObject *Py_UNUSED(module), PyObject *arguments) {
    const totum_options *options;
    totum_bytes task;
    PyObject *given;
    const totum_frame *partition = NULL;
    if (!PyArg_ParseTuple(arguments, "O&O&O", as_options, &options, as_bytes, &task, &given) ||
        (given != Py_None && !as_frame(given, &partition)))
        return NULL;
    PyObject *pieces = PyList_New(0);
    if (!pieces) return NULL;
    totum_table *state;
    totum_error error;
    PyThreadState *thread = PyEval_SaveThread();
    totum_status status = totum_task_run(task.bytes, task.length, partition, options, append_piece,
                                         pieces, &state, &error);
    PyEval_RestoreThread(thread);
    raise_deferred_or(status == TOTUM_OK ? NULL : &error, NULL, 0);
    PyObject *outcome = NULL;
    if (PyErr_Occurred())
        totum_table_free(state);
    else
        outcome = state ? wrap_table(state) : PySequence_GetItem(pieces, 0);
    Py_DECREF(pieces);
    return outcome;
}

/* Owns the tables, also when it fails. */
static PyObject *wrap_tables(totum_table **tables, size_t count) {
    PyObject *list = PyErr_Occurred() ? NULL : PyList_New((Py_ssize_t)count);
    for (size_t i = 0; i < count; i++) {
        if (!list) totum_table_free(tables[i]);
        PyObject *table = list ? wrap_table(tables[i]) : NULL;
        if (!table || PyList_SetItem(list, (Py_ssize_t)i, table) < 0) Py_CLEAR(list);
    }
    return list;
}

static PyObject *state_shards(PyObject *Py_UNUSED(module), PyObject *arguments) {
    const totum_options *options;
    const totum_table *state;
    Py_ssize_t count;
    if (!PyArg_ParseTuple(arguments, "O&O&n", as_options, &options, as_table, &state, &count))
        return NULL;
    totum_table **shards = PyMem_Calloc((size_t)count, sizeof *shards);
    if (!shards) return PyErr_NoMemory();
    totum_error error;
    PyThreadState *thread = PyEval_SaveThread();
    totum_status status = totum_table_shard(state, (size_t)count, options, shards, &error);
    PyEval_RestoreThread(thread);
    raise_deferred_or(status == TOTUM_OK ? NULL : &error, NULL, 0);
    PyObject *list = wrap_tables(shards, (size_t)count);
    PyMem_Free(shards);
    return list;
}

PyMethodDef SPLIT_FUNCTIONS[] = {{"split_new", split_new, METH_VARARGS, NULL},
                                 {"split_opener", split_opener, METH_O, NULL},
                                 {"split_next", split_next, METH_VARARGS, NULL},
                                 {"task_run", task_run, METH_VARARGS, NULL},
                                 {"state_shards", state_shards, METH_VARARGS, NULL},
                                 {0}};
