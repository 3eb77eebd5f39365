#include "cli/options.h"

#include <errno.h>
#include <getopt.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    MAX_OPTIONS = 64,
    FIRST_CODE = 256, /* past every short option */
    HELP_COLUMN = 24
};

/* Flags of SPLATT, PLANC and GenTen. The first three mean different things in each, so none is taken silently. */
static const struct {
    const char *flag;
    const char *advice;
} foreign_flags[] = {
    {"-i", "did you mean --iters? (The input file needs no flag.)"},
    {"-r", "did you mean --rank?"},
    {"-t", "did you mean --threads (as in SPLATT) or --iters (as in PLANC)?"},
    {"-k", "did you mean --rank?"},
    {"-l", "did you mean --tol?"},
    {"-o", "did you mean --output?"},
    {"-s", "did you mean --output or --seed?"},
    {"--input", "the input file needs no flag"},
    {"--lowrank", "did you mean --rank?"},
    {"--nonnegative", "did you mean --nonneg?"},
    {"--reg", "did you mean --l2?"},
    {"--penalty", "did you mean --l2?"},
    {"--method", "did you mean --solver?"},
    {"-a", "did you mean --solver?"},
    {"-d", "did you mean --shape?"},
    {"-p", "did you mean --grid?"},
    {"--maxiters", "did you mean --iters?"},
    {"--tolerance", "did you mean --tol?"},
    {"--stem", "did you mean --output?"},
    {"--output-file", "did you mean --output?"},
    {"--initial-file", "did you mean --init?"},
};

/* Returns the end of the number at `text`, or NULL if there is none in the range. */
static const char *scan_integer(const char *text, int64_t least, int64_t most, int64_t *value)
{
    char *end;
    errno = 0;
    *value = strtoll(text, &end, 10);
    return end > text && errno == 0 && *value >= least && *value <= most ? end : NULL;
}

static polyad_status store_integer(const command_option *o, const char *text)
{
    const char *end = scan_integer(text, o->least, o->most, o->integer);
    if (end && !*end)
        return POLYAD_OK;
    return polyad_fail(POLYAD_ERROR_ARGUMENT, "--%s takes a whole number from %" PRId64 " to %" PRId64 ", not '%s'",
                       o->name, o->least, o->most, text);
}

static const char *scan_real(const char *text, double *value)
{
    char *end;
    *value = strtod(text, &end);
    return end > text && isfinite(*value) && *value >= 0 ? end : NULL;
}

static polyad_status store_real(const command_option *o, const char *text)
{
    const char *end = scan_real(text, o->real);
    if (end && !*end)
        return POLYAD_OK;
    return polyad_fail(POLYAD_ERROR_ARGUMENT, "--%s takes a number from 0, such as 1e-6, not '%s'", o->name, text);
}

static polyad_status store_integers(const command_option *o, const char *text)
{
    const char *next = text;
    for (int n = 0; n < POLYAD_MAX_ORDER && (next = scan_integer(next, o->least, o->most, &o->integers->values[n]));) {
        o->integers->count = ++n;
        if (!*next)
            return POLYAD_OK;
        if (*next++ != o->separator)
            break;
    }
    return polyad_fail(POLYAD_ERROR_ARGUMENT,
                       "--%s takes %s, with whole numbers from %" PRId64 " to %" PRId64 ", not '%s'", o->name,
                       o->value_name, o->least, o->most, text);
}

static polyad_status store_reals(const command_option *o, const char *text)
{
    const char *next = text;
    for (int n = 0; n < POLYAD_MAX_ORDER && (next = scan_real(next, &o->reals->values[n]));) {
        o->reals->count = ++n;
        if (!*next)
            return POLYAD_OK;
        if (*next++ != ',')
            break;
    }
    return polyad_fail(POLYAD_ERROR_ARGUMENT,
                       "--%s takes a number from 0, or one for each mode, such as 0.1,0,0, not '%s'", o->name, text);
}

static polyad_status store_choice(const command_option *o, const char *text)
{
    const char *word = o->value_name;
    for (*o->choice = 0; *word; ++*o->choice) {
        size_t length = strcspn(word, "|");
        if (length == strlen(text) && strncmp(word, text, length) == 0)
            return POLYAD_OK;
        word += length + (word[length] == '|');
    }
    return polyad_fail(POLYAD_ERROR_ARGUMENT, "--%s takes one of %s, not '%s'", o->name, o->value_name, text);
}

_Static_assert(POLYAD_MAX_GPUS == POLYAD_MAX_ORDER, "modes and GPUs share one kind of list");

static polyad_status store_numbers(const command_option *o, const char *text)
{
    int64_t number;
    for (const char *next = text; (next = scan_integer(next, 1, POLYAD_MAX_ORDER, &number));) {
        *o->numbers |= UINT32_C(1) << (number - 1);
        if (!*next)
            return POLYAD_OK;
        if (*next++ != ',')
            break;
    }
    return polyad_fail(POLYAD_ERROR_ARGUMENT, "--%s takes numbers from 1 to %d, such as 2,3, not '%s'", o->name,
                       POLYAD_MAX_ORDER, text);
}

static polyad_status store(const command_option *o, const char *text)
{
    if (o->flag) {
        *o->flag = true;
        return POLYAD_OK;
    }
    /* getopt_long would take the next option as the value. */
    if (!text || !*text || strncmp(text, "--", 2) == 0)
        return polyad_fail(POLYAD_ERROR_ARGUMENT, "--%s needs a value: --%s %s", o->name, o->name, o->value_name);
    if (o->integer)
        return store_integer(o, text);
    if (o->real)
        return store_real(o, text);
    if (o->integers)
        return store_integers(o, text);
    if (o->reals)
        return store_reals(o, text);
    if (o->choice)
        return store_choice(o, text);
    if (o->numbers)
        return store_numbers(o, text);
    *o->text = text;
    return POLYAD_OK;
}

static polyad_status refuse_unknown(const char *word)
{
    int length = (int)strcspn(word, "=");
    for (size_t i = 0; i < sizeof foreign_flags / sizeof *foreign_flags; i++)
        if (strncmp(foreign_flags[i].flag, word, (size_t)length) == 0 && !foreign_flags[i].flag[length])
            return polyad_fail(POLYAD_ERROR_ARGUMENT, "unknown option %.*s: %s", length, word, foreign_flags[i].advice);
    return polyad_fail(POLYAD_ERROR_ARGUMENT, "unknown option %.*s", length, word);
}

polyad_status parse_options(const command_option *const *tables, int argc, char **argv)
{
    const command_option *known[MAX_OPTIONS];
    struct option names[MAX_OPTIONS + 1] = {0};
    int count = 0;
    for (; *tables; tables++)
        for (const command_option *o = *tables; o->name && count < MAX_OPTIONS; o++, count++) {
            known[count] = o;
            names[count] =
                (struct option){o->name, o->flag ? no_argument : required_argument, NULL, FIRST_CODE + count};
        }

    for (int code; (code = getopt_long(argc, argv, ":", names, NULL)) != -1;) {
        if (code == '?' && optopt < FIRST_CODE)
            return refuse_unknown(optopt ? (char[]){'-', (char)optopt, '\0'} : argv[optind - 1]);
        const command_option *o = known[(code >= FIRST_CODE ? code : optopt) - FIRST_CODE];
        /* getopt accepts the beginning of a name, which makes one command's --rank another's --rank-tol. */
        const char *word = argv[optind - 1 - (code >= FIRST_CODE && optarg == argv[optind - 1])];
        if (strcspn(word + 2, "=") != strlen(o->name))
            return refuse_unknown(word);
        if (code == '?')
            return polyad_fail(POLYAD_ERROR_ARGUMENT, "--%s takes no value", o->name);
        POLYAD_TRY(store(o, code == ':' ? NULL : optarg));
    }
    return POLYAD_OK;
}

void print_options(const command_option *const *tables)
{
    for (; *tables; tables++)
        for (const command_option *o = *tables; o->name; o++) {
            int width = printf("  --%s %s", o->name, o->flag ? "" : o->value_name);
            if (width >= HELP_COLUMN) {
                putchar('\n');
                width = 0;
            }
            printf("%*s%s\n", HELP_COLUMN - width, "", o->help);
        }
}
