/* The CPU backend, and the implementations in its tables. */
#ifndef BACKENDS_CPU_BACKEND_H
#define BACKENDS_CPU_BACKEND_H

#include "runtime/backend.h"

extern const struct backend polyad_cpu_backend;

/* A table ends with an entry that has no codelet. */
struct cpu_entry {
    const polyad_codelet *codelet;
    polyad_implementation implementation;
};

extern const struct cpu_entry polyad_cpu_small[], polyad_cpu_inverses[];

/* For each type and instruction set. They take calls whose last operand has rows of whole vectors. */
extern const struct cpu_entry polyad_cpu_f64_baseline[], polyad_cpu_f64_avx2[], polyad_cpu_f64_avx512[];
extern const struct cpu_entry polyad_cpu_f32_baseline[], polyad_cpu_f32_avx2[], polyad_cpu_f32_avx512[];

#endif
