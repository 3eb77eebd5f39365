/* What the programs around the manual's samples share. */
#include <polyad/polyad.h>

#include <math.h>
#include <stdio.h>

#define REQUIRE(condition) \
    POLYAD_TRY((condition) ? POLYAD_OK : polyad_fail(POLYAD_ERROR_NUMERIC, "not so: %s", #condition))

static inline bool near(double found, double expected)
{
    return fabs(found - expected) <= 1e-6 * fabs(expected);
}

/* Many samples leave statuses unchecked, but each failure leaves a message. */
static inline int exit_status(polyad_status status)
{
    fputs(polyad_error_message(), stderr);
    return status != POLYAD_OK || *polyad_error_message();
}
