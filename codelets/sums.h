/* Sums in a fixed order: each task adds to a part of its own, and one node adds the parts. */
#ifndef CODELETS_SUMS_H
#define CODELETS_SUMS_H

#include <polyad/codelet.h>

/* (out): all bytes zero. */
extern const polyad_codelet polyad_codelet_zero;

/* (total, parts): `parts` is matrices of the shape of `total`, one below another; f32 or f64. */
extern const polyad_codelet polyad_codelet_sum;

#endif
