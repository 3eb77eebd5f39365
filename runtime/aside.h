#ifndef RUNTIME_ASIDE_H
#define RUNTIME_ASIDE_H

#include <polyad/status.h>

/*
 * Calls `work` on a thread of its own and waits for it. A thread's current GPU cannot be put back without starting the
 * one that it was, so set-up that selects GPUs stays off the host's threads.
 */
polyad_status polyad_aside(polyad_status (*work)(void *argument), void *argument);

#endif
