/* Options as tables, from which both the parser and the help are made. */
#ifndef CLI_OPTIONS_H
#define CLI_OPTIONS_H

#include <polyad/tensor.h>

enum {
    MAX_OPERANDS = 2,
    MAX_OPTION_TABLES = 8
};

/* Values of one option, of which there is at most one for each mode. */
typedef struct integer_list {
    int count;
    int64_t values[POLYAD_MAX_ORDER];
} integer_list;

typedef struct real_list {
    int count;
    double values[POLYAD_MAX_ORDER];
} real_list;

/* Exactly one of the pointers is set, and says what kind of value is stored. A table ends with an empty option. */
typedef struct command_option {
    const char *name;
    const char *value_name; /* NULL for a flag */
    const char *help;
    bool *flag;
    const char **text;
    int64_t *integer;       /* from `least` to `most` */
    double *real;           /* finite and not negative */
    int *choice;            /* a position in `value_name`, which is then "first|second|..." */
    uint32_t *numbers;      /* a bit for each, from 1, in a list such as 2,3 */
    integer_list *integers; /* each like `integer`, with `separator` between them */
    real_list *reals;       /* each like `real`, with commas between them */
    int64_t least, most;
    char separator;
} command_option;

/* Stores the values of the options in `tables`, which ends with NULL, and moves the operands to argv[optind] on. */
polyad_status parse_options(const command_option *const *tables, int argc, char **argv);

void print_options(const command_option *const *tables);

#endif
