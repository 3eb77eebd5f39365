/* What the CPU's inverses share. Each works on its matrix scaled to a unit diagonal. */
#ifndef BACKENDS_CPU_INVERSE_H
#define BACKENDS_CPU_INVERSE_H

#include <polyad/codelet.h>

/* The scale of each row and column. A component that has vanished keeps its zero row. */
void polyad_cpu_find_unit_scales(const polyad_view *matrix, double *scales);

/* Whether the inverse of the scaled matrix rules out an eigenvalue below the call's tolerance. */
bool polyad_cpu_is_trustworthy(const polyad_call *call, const double *inverse, int64_t stride);

/* Does the whole call for a matrix that may be singular, in a workspace of so many bytes. */
polyad_status polyad_cpu_pseudo_inverse(const polyad_call *call);
size_t polyad_cpu_inverse_bytes(const polyad_call *call);

#endif
