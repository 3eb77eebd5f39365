/* The CPU backend, and the implementations in its tables. */
#ifndef BACKENDS_CPU_BACKEND_H
#define BACKENDS_CPU_BACKEND_H

#include "backends/table.h"

extern const struct backend_entry polyad_cpu_small[], polyad_cpu_inverses[], polyad_cpu_preparations[];

enum {
    LAST_OPERAND = -1
};

/* A kernel for one type and instruction set. It takes calls whose `operand` is of that type, in whole vectors. */
struct vector_entry {
    const polyad_codelet *codelet; /* NULL ends a table */
    polyad_implementation implementation;
    int operand;
    bool any_width; /* only the type must match */
};

#define DECLARE_VECTOR_TABLES(set) \
    extern const struct vector_entry polyad_cpu_f64_##set[], polyad_cpu_f32_##set[], polyad_cpu_solvers_f64_##set[], \
        polyad_cpu_solvers_f32_##set[]

DECLARE_VECTOR_TABLES(baseline);
DECLARE_VECTOR_TABLES(avx2);
DECLARE_VECTOR_TABLES(avx512);

static inline double *f64_row(const polyad_view *matrix, int64_t row)
{
    return (double *)matrix->address + row * matrix->stride;
}

#endif
