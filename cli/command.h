/* A subcommand. To add one, write its file, declare it here and list it in main.c. */
#ifndef CLI_COMMAND_H
#define CLI_COMMAND_H

#include "cli/options.h"

#include <polyad/context.h>

typedef struct command {
    const char *name;
    const char *summary;
    const char *operands[MAX_OPERANDS + 1]; /* their names; all are required */
    const char *description;
    const char *examples;
    polyad_type precision; /* without --precision */
    bool on_every_rank;    /* under mpirun; otherwise rank 0 runs it alone */
    const command_option *options[MAX_OPTION_TABLES + 1];
    /* The options have been stored by then. POLYAD_ERROR_ARGUMENT means bad usage. */
    polyad_status (*run)(polyad_context *context, char *const *operands);
} command;

extern const command als_command;
extern const command convert_command;
extern const command cp_command;
extern const command devices_command;
extern const command info_command;
extern const command nmf_command;
extern const command predict_command;
extern const command random_command;
extern const command recommend_command;
extern const command qr_command;
extern const command tune_command;

#endif
