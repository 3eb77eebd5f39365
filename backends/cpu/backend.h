/* The CPU backend, and the implementations in its tables. */
#ifndef BACKENDS_CPU_BACKEND_H
#define BACKENDS_CPU_BACKEND_H

#include "backends/table.h"

extern const struct backend_entry polyad_cpu_small[], polyad_cpu_inverses[];

/* For each type and instruction set. They take calls whose last operand has rows of whole vectors. */
extern const struct backend_entry polyad_cpu_f64_baseline[], polyad_cpu_f64_avx2[], polyad_cpu_f64_avx512[];
extern const struct backend_entry polyad_cpu_f32_baseline[], polyad_cpu_f32_avx2[], polyad_cpu_f32_avx512[];

/* Updating a factor. The solvers' tables take calls whose first operand has rows of whole vectors. */
extern const struct backend_entry polyad_cpu_preparations[];
extern const struct backend_entry polyad_cpu_solvers_f64_baseline[], polyad_cpu_solvers_f32_baseline[];
extern const struct backend_entry polyad_cpu_solvers_f64_avx2[], polyad_cpu_solvers_f32_avx2[];
extern const struct backend_entry polyad_cpu_solvers_f64_avx512[], polyad_cpu_solvers_f32_avx512[];

#endif
