/* How often CP and ALS hand their model to the caller. */
#ifndef GRAPHS_CHECKPOINT_H
#define GRAPHS_CHECKPOINT_H

#include <math.h>
#include <polyad/context.h>

static inline polyad_status check_checkpoint_seconds(double seconds)
{
    return seconds >= 0 ? POLYAD_OK
                        : polyad_fail(POLYAD_ERROR_ARGUMENT, "the time between checkpoints cannot be negative");
}

/* When the next is due, on polyad_clock, as one that `began` has just ended. `seconds` are the options'. */
static inline double next_checkpoint_time(double began, double seconds)
{
    const double least_seconds = 1;
    const double most_share = 0.05; /* of the time */
    double now = polyad_clock();
    return now + (seconds > 0 ? seconds : fmax(least_seconds, (now - began) / most_share));
}

#endif
