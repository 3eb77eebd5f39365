/* What the command prints about itself. The manual and the completion come from the tables that the parser reads. */
#ifndef CLI_ABOUT_H
#define CLI_ABOUT_H

#include "cli/command.h"

void print_version(void);

/* A man page in troff: that of `topic`, or with NULL the one that lists the commands, which end with NULL. */
void print_manual(const command *const *commands, const command *topic);

/* A script for bash. */
void print_completion(const command *const *commands);

#endif
