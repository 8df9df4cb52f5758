#include "query_file.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* So much is over the library's limit of 1 MiB even if it is all CRLF, so the rest need not be
 * read. */
enum { MOST_BYTES = (2 << 20) + 8 };

/* Likewise for its limit of 16 MiB on a plan. */
enum { MOST_PLAN_BYTES = (16 << 20) + 1 };

static bool starts_with(const char *text, size_t length, const char *mark) {
    return length >= strlen(mark) && memcmp(text, mark, strlen(mark)) == 0;
}

static size_t normalise(char *text, size_t length) {
    size_t kept = 0;
    for (size_t at = starts_with(text, length, "\xEF\xBB\xBF") ? 3 : 0; at < length; at++)
        if (!starts_with(text + at, length - at, "\r\n")) text[kept++] = text[at];
    return kept;
}

static totum_status read_start(const char *path, const char *what, size_t most, char **bytes,
                               size_t *size, totum_error *error) {
    *bytes = malloc(most);
    if (!*bytes) return OUT_OF_MEMORY(error);
    FILE *file = strcmp(path, "-") == 0 ? stdin : fopen(path, "rb");
    *size = file ? fread(*bytes, 1, most, file) : 0;
    int failure = !file || ferror(file) ? errno : 0;
    if (file && file != stdin) fclose(file);
    if (!failure) return TOTUM_OK;
    if (failure == ENOMEM) return OUT_OF_MEMORY(error);
    return FAULT(error, TOTUM_IO, "", "cannot read the %s in '%s': %s", what, path,
                 strerror(failure));
}

totum_status read_plan(const char *path, char **bytes, size_t *length, totum_error *error) {
    return read_start(path, "plan", MOST_PLAN_BYTES, bytes, length, error);
}

totum_status read_query(const char *path, char **text, size_t *length, totum_error *error) {
    size_t size;
    TRY(read_start(path, "query", MOST_BYTES, text, &size, error));
    if (starts_with(*text, size, "\xFF\xFE") || starts_with(*text, size, "\xFE\xFF"))
        return FAULT(error, TOTUM_INPUT, "save it as UTF-8", "the query in '%s' is UTF-16", path);
    *length = normalise(*text, size);
    return TOTUM_OK;
}
