#ifndef BENCH_REQUIRE_H
#define BENCH_REQUIRE_H

#include <polyad/polyad.h>

#include <stdio.h>
#include <stdlib.h>

static inline void require(polyad_status status)
{
    if (status != POLYAD_OK) {
        fprintf(stderr, "%s\n", polyad_error_message());
        exit(EXIT_FAILURE);
    }
}

#endif
