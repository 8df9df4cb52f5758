#include "format.h"

#include <string.h>
#include <strings.h>
#include <unistd.h>

#include "terminal.h"

enum { MOST_NAMES = 32 };

static totum_status check_name(const char *name, totum_error *error) {
    const char *names[MOST_NAMES];
    size_t count = 0;
    for (; count < MOST_NAMES && (names[count] = totum_format_at(count).name); count++)
        if (strcmp(name, names[count]) == 0) return TOTUM_OK;
    set_fault(error, TOTUM_USAGE, "", "there is no format '%s'", name);
    totum_error_suggest(error, name, names, count, "formats");
    return TOTUM_USAGE;
}

/* Gives NULL where the extension names no format. */
static const char *format_of_path(const char *path) {
    const char *dot = strrchr(path, '.');
    totum_format format;
    for (size_t i = 0; dot && (format = totum_format_at(i)).name; i++) {
        for (const char *const *extension = format.extensions; *extension; extension++)
            if (strcasecmp(dot, *extension) == 0) return format.name;
    }
    return NULL;
}

/* A device or a pipe needs no extension, and then `*name` stays NULL. */
static totum_status name_by_extension(const Sink *out, const char **name, totum_error *error) {
    *name = format_of_path(out->path);
    if (*name || !out->replaces) return TOTUM_OK;
    char hint[sizeof error->hint] =
        "give --format (excel writes a .csv for spreadsheets), or use one of";
    totum_format format;
    for (size_t i = 0; (format = totum_format_at(i)).name; i++) {
        for (const char *const *extension = format.extensions; *extension; extension++)
            snprintf(hint + strlen(hint), sizeof hint - strlen(hint), " %s", *extension);
    }
    return WRONG_CALL(error, hint, "the extension of '%s' names no format", out->path);
}

/* Arrow is a stream where it flows, and a file where it is kept, unless the name says otherwise. */
static totum_status frame_arrow(const Sink *out, const char **format, totum_error *error) {
    if (sink_is_terminal(out))
        return WRONG_CALL(error, "pipe it to a program, or give -o result.arrow",
                          "the format %s is binary, and would garble a terminal", *format);
    if (!out->path || !out->replaces) return TOTUM_OK;
    const char *dot = strrchr(out->path, '.');
    if (!dot || strcasecmp(dot, ".arrows") != 0) *format = "arrow-file";
    return TOTUM_OK;
}

/* A slip here could put a state in place of a table, or a result in place of all history. */
static totum_status check_state_output(const Call *call, const Sink *out, totum_error *error) {
    if (!call_gives_state(call)) {
        const char *dot = out->path ? strrchr(out->path, '.') : NULL;
        if (call->command != COMMAND_MERGE || !dot || strcasecmp(dot, ".state") != 0)
            return TOTUM_OK;
        return WRONG_CALL(error, "to save a state that can be merged again, add --partial",
                          "merge gives a finished result, but '%s' names a state", out->path);
    }
    if (sink_is_terminal(out))
        return WRONG_CALL(error, "write it to a file with -o NAME.state",
                          "a state is binary, and not for a terminal");
    const char *named = out->path ? format_of_path(out->path) : NULL;
    if (!named || strcmp(named, "arrow-file") == 0) return TOTUM_OK;
    return WRONG_CALL(error,
                      "end the name in .state; query and merge without --partial give results",
                      "a state is an Arrow IPC file, but the extension of '%s' names the format %s",
                      out->path, named);
}

static totum_status fit_terminal(const Call *call, totum_error *error) {
    char width[16];
    snprintf(width, sizeof width, "%u", terminal_width(STDOUT_FILENO));
    if (!call->flags[FLAG_WIDTH]) TRY(totum_options_set(call->options, "width", width, error));
    /* The other commands list columns or functions, of which each matters. */
    if (!call->flags[FLAG_MAX_ROWS] &&
        (call->command == COMMAND_QUERY || call->command == COMMAND_MERGE))
        TRY(totum_options_set(call->options, "max-rows", "40", error));
    return totum_options_set(call->options, "color",
                             terminal_takes_color(STDOUT_FILENO) ? "true" : "false", error);
}

totum_status choose_format(const Call *call, const Sink *out, const char **format,
                           totum_error *error) {
    TRY(check_state_output(call, out, error));
    *format = call_gives_state(call) ? "arrow-file" : call->flags[FLAG_FORMAT];
    if (call_gives_state(call)) return TOTUM_OK;
    if (*format) TRY(check_name(*format, error));
    if (!*format && out->path) TRY(name_by_extension(out, format, error));
    bool on_terminal = !out->path && isatty(STDOUT_FILENO);
    Flag shaping = call->flags[FLAG_BARS]    ? FLAG_BARS
                   : call->flags[FLAG_WIDTH] ? FLAG_WIDTH
                                             : FLAG_MAX_ROWS;
    if (!*format) *format = on_terminal || call->flags[shaping] ? "table" : "csv";
    if (call->flags[shaping] && strcmp(*format, "table") != 0)
        return WRONG_CALL(error, "leave it out, or give --format table",
                          "%s shapes a table, but the format is %s", FLAGS[shaping].name, *format);
    if (strncmp(*format, "arrow", strlen("arrow")) == 0) return frame_arrow(out, format, error);
    if (call->command == COMMAND_DESCRIBE || (call->command == COMMAND_FUNCTIONS && call->operand))
        TRY(totum_options_set(call->options, "wrap", "true", error));
    return on_terminal ? fit_terminal(call, error) : TOTUM_OK;
}
