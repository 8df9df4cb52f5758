#include "call.h"

#include <getopt.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { OPERAND = 1, FIRST_LONG = 256 };

static totum_status take_command(Call *call, const char *word, totum_error *error) {
    const char *names[COMMAND_COUNT];
    for (size_t i = 0; i < COMMAND_COUNT; i++) {
        names[i] = COMMANDS[i].name;
        if (strcmp(word, names[i]) != 0) continue;
        call->command = (Command)i;
        return TOTUM_OK;
    }
    const char *hint = strchr(word, ' ')   ? "to run a query: totum query TEXT"
                       : strchr(word, '.') ? "to look at a file: totum describe FILE"
                                           : "";
    set_fault(error, TOTUM_USAGE, hint, "there is no command '%s'", word);
    if (!*hint) totum_error_suggest(error, word, names, COMMAND_COUNT, "commands");
    return TOTUM_USAGE;
}

static bool takes_query(const Call *call) {
    return FLAGS[FLAG_FILE].commands >> call->command & 1;
}

static const char *second_word_hint(const Call *call, const char *word) {
    if (!takes_query(call)) return "give one at a time; a path with spaces needs quotes";
    if (access(word, F_OK) == 0 && call->operand && strchr(call->operand, ' '))
        return "name a file in the query, as in FROM 'orders.csv', or with -t NAME=PATH";
    return "put a query in quotes, so that the shell keeps it whole; inside double quotes, write "
           "a double quote as \\\"";
}

static totum_status take_word(Call *call, size_t index, const char *word, totum_error *error) {
    if (index == 0) return take_command(call, word, error);
    if (call->command == COMMAND_INDEX || call->command == COMMAND_MERGE)
        call->files[call->file_count++] = word;
    else if (index > 1)
        return WRONG_CALL(error, second_word_hint(call, word),
                          "%s takes one argument, found a second: '%s'",
                          COMMANDS[call->command].name, word);
    call->operand = word;
    return TOTUM_OK;
}

/* Ends the name in place. */
static totum_status take_table(Call *call, char *pair, totum_error *error) {
    char *equals = strchr(pair, '=');
    if (!equals || equals == pair || !equals[1])
        return WRONG_CALL(error, "for example: -t orders=orders.csv",
                          "expected NAME=PATH after -t, found '%s'", pair);
    *equals = '\0';
    call->table_paths[call->table_count] = equals + 1;
    call->tables[call->table_count++].name = pair;
    return TOTUM_OK;
}

/* For the options of other programs; NULL for the rest. */
static const char *foreign_flag_hint(const char *name) {
    static const char *const formats[] = {"--csv", "--json", "--markdown", "--excel"};
    static const char *const queries[] = {"-c", "-e", "--query", "--sql"};
    for (size_t i = 0; i < sizeof formats / sizeof *formats; i++)
        if (strcmp(name, formats[i]) == 0) return "choose one with --format, as in --format json";
    for (size_t i = 0; i < sizeof queries / sizeof *queries; i++)
        if (strcmp(name, queries[i]) == 0) return "to run a query: totum query TEXT";
    return NULL;
}

static totum_status refuse_flag(const char *word, totum_error *error) {
    char name[64];
    snprintf(name, sizeof name, "%.*s", (int)strcspn(word, "="), word);
    const char *names[FLAG_COUNT];
    for (size_t i = 0; i < FLAG_COUNT; i++) {
        names[i] = FLAGS[i].name;
        if (strcmp(name, names[i]) == 0) return WRONG_CALL(error, "", "%s takes no value", name);
    }
    const char *hint = foreign_flag_hint(name);
    if (hint) return WRONG_CALL(error, hint, "unknown option '%s'", word);
    bool is_query = strpbrk(name, " \n");
    set_fault(error, TOTUM_USAGE, "put -- before a query that starts with a comment",
              "unknown option '%s'", word);
    if (!is_query) totum_error_suggest(error, name, names, FLAG_COUNT, "options");
    return TOTUM_USAGE;
}

/* Gives FLAG_COUNT for none. An abbreviation is none, since a new option could change its sense. */
static Flag find_flag(int code, const char *word) {
    if (code >= FIRST_LONG)
        return strcspn(word, "=") == strlen(FLAGS[code - FIRST_LONG].name)
                   ? (Flag)(code - FIRST_LONG)
                   : FLAG_COUNT;
    Flag flag = 0;
    while (flag < FLAG_COUNT && FLAGS[flag].letter != code)
        flag++;
    return flag;
}

/* `code` is from getopt_long, and `word` is the argument that the flag stood in. */
static totum_status take_flag(Call *call, int code, const char *word, totum_error *error) {
    if (code == ':') return WRONG_CALL(error, "see totum --help", "%s needs a value", word);
    Flag flag = find_flag(code, word);
    if (flag == FLAG_COUNT) return refuse_flag(word, error);
    const FlagRow *row = &FLAGS[flag];
    if (call->flags[flag] && (flag == FLAG_FILE || flag == FLAG_OUTPUT))
        return WRONG_CALL(error, "", "-%c was given twice", row->letter);
    if (call->flags[flag] && flag == FLAG_SUBSTRAIT)
        return WRONG_CALL(error, "", "%s was given twice", row->name);
    call->flags[flag] = row->value ? optarg : "true";
    if (flag == FLAG_TABLE) return take_table(call, optarg, error);
    if (row->use == FOR_PROGRAM) return TOTUM_OK;
    return totum_options_set(call->options, row->name + strlen("--"), call->flags[flag], error);
}

static totum_status take_arguments(Call *call, int count, char **arguments, size_t *words,
                                   totum_error *error) {
    struct option longs[FLAG_COUNT + 1] = {{0}};
    /* The dash keeps operands in their place; the colon leaves the messages to us. */
    char letters[3 + 2 * FLAG_COUNT] = "-:";
    for (int i = 0; i < FLAG_COUNT; i++) {
        const FlagRow *row = &FLAGS[i];
        longs[i] =
            (struct option){row->name + strlen("--"), row->value ? required_argument : no_argument,
                            NULL, FIRST_LONG + i};
        if (row->letter) letters[strlen(letters)] = row->letter;
        if (row->letter && row->value) letters[strlen(letters)] = ':';
    }
    while (!call->flags[FLAG_HELP] && !call->flags[FLAG_VERSION]) {
        const char *word = arguments[optind];
        int code = getopt_long(count, arguments, letters, longs, NULL);
        if (code == -1) break;
        TRY(code == OPERAND ? take_word(call, (*words)++, word, error)
                            : take_flag(call, code, word, error));
    }
    while (optind < count && !call->flags[FLAG_HELP] && !call->flags[FLAG_VERSION])
        TRY(take_word(call, (*words)++, arguments[optind++], error));
    return TOTUM_OK;
}

static totum_status check_plan(const Call *call, totum_error *error) {
    if (call->operand || call->flags[FLAG_FILE])
        return WRONG_CALL(error, "to name the plan's table, use -t NAME=PATH",
                          "expected a query or --substrait, found both");
    if (call->flags[FLAG_NANS])
        return WRONG_CALL(error, "a plan that leaves NaN out says so itself",
                          "--nans does not apply to a Substrait plan");
    return TOTUM_OK;
}

static totum_status check_unfinished(const Call *call, totum_error *error) {
    static const Flag finishing[] = {FLAG_FORMAT, FLAG_BARS, FLAG_MAX_ROWS, FLAG_WIDTH,
                                     FLAG_UNORDERED};
    for (size_t i = 0; i < sizeof finishing / sizeof *finishing; i++)
        if (call->flags[finishing[i]])
            return WRONG_CALL(error, "leave one of them out",
                              "%s shapes a result, but --partial gives a state",
                              FLAGS[finishing[i]].name);
    return TOTUM_OK;
}

static totum_status check_whole(const Call *call, totum_error *error) {
    const CommandRow *command = &COMMANDS[call->command];
    char hint[sizeof error->hint];
    snprintf(hint, sizeof hint, "see totum %s --help", command->name);
    for (size_t i = 0; i < FLAG_COUNT; i++)
        if (call->flags[i] && !(FLAGS[i].commands >> call->command & 1))
            return WRONG_CALL(error, hint, "%s does not take %s", command->name, FLAGS[i].name);
    if (call->flags[FLAG_PARTIAL]) TRY(check_unfinished(call, error));
    if (call->flags[FLAG_SUBSTRAIT]) return check_plan(call, error);
    if (call->operand && call->flags[FLAG_FILE])
        return WRONG_CALL(error, "-f reads a query; to name a data file, use -t NAME=PATH",
                          "expected the text of a query or -f, found both");
    if (call->operand || call->flags[FLAG_FILE] || command->operand[0] == '[') return TOTUM_OK;
    snprintf(hint, sizeof hint, "for example: totum %s %s", command->name, command->examples[0]);
    return WRONG_CALL(error, hint, "%s needs %s", command->name,
                      takes_query(call) ? "the text of a query, or -f FILE" : "a file");
}

totum_status call_parse(int count, char **arguments, Call *call, totum_error *error) {
    call->command = COMMAND_HELP;
    call->tables = calloc((size_t)count + 1, sizeof *call->tables);
    call->table_paths = calloc((size_t)count + 1, sizeof *call->table_paths);
    call->files = calloc((size_t)count + 1, sizeof *call->files);
    call->states = calloc((size_t)count + 1, sizeof(totum_frame *));
    if (!call->tables || !call->table_paths || !call->files || !call->states)
        return FAULT(error, TOTUM_MEMORY, "", "out of memory");
    TRY(totum_options_new(&call->options, error));
    size_t words = 0;
    TRY(take_arguments(call, count, arguments, &words, error));
    if (call->flags[FLAG_HELP] || call->flags[FLAG_VERSION]) return TOTUM_OK;
    if (words == 0)
        return WRONG_CALL(error, "see totum --help",
                          "expected a command, such as query or describe");
    if (call->command == COMMAND_HELP) {
        call->flags[FLAG_HELP] = "true";
        return call->operand ? take_command(call, call->operand, error) : TOTUM_OK;
    }
    TRY(check_whole(call, error));
    TRY(totum_options_set(call->options, "key-order",
                          call->flags[FLAG_UNORDERED] ? "false" : "true", error));
    TRY(totum_options_set(call->options, "statistics",
                          call->flags[FLAG_NO_STATISTICS] ? "false" : "true", error));
    /* Only now, so that an option counts for the tables before it too. */
    for (size_t i = 0; i < call->table_count; i++) {
        totum_frame *frame;
        TRY(totum_frame_read(call->table_paths[i], call->options, &frame, error));
        call->tables[i].frame = frame;
    }
    for (size_t i = 0; call->command == COMMAND_MERGE && i < call->file_count; i++) {
        totum_frame *frame;
        TRY(totum_frame_read(call->files[i], call->options, &frame, error));
        call->states[i] = frame;
    }
    return TOTUM_OK;
}

void call_free(Call *call) {
    for (size_t i = 0; i < call->table_count; i++)
        totum_frame_free((totum_frame *)call->tables[i].frame);
    for (size_t i = 0; i < call->file_count; i++)
        totum_frame_free((totum_frame *)call->states[i]);
    free(call->states);
    free(call->files);
    free(call->tables);
    free(call->table_paths);
    totum_options_free(call->options);
}
