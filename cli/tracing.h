/* --trace, around any subcommand that has the option. */
#ifndef CLI_TRACING_H
#define CLI_TRACING_H

#include "cli/command.h"

/* Runs the subcommand, and then writes its trace if one was asked for. */
polyad_status run_traced(const command *c, polyad_context *context, char *const *operands);

#endif
