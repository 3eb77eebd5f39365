/* Ctrl-C as a request to stop. */
#ifndef CLI_INTERRUPT_H
#define CLI_INTERRUPT_H

#include <stdbool.h>

/* From now on the first SIGINT or SIGTERM is only noted. A second ends the program. */
void catch_interrupts(void);

bool was_interrupted(void);

#endif
