/* The cheap formula for the residual of CP. */
#ifndef CODELETS_CP_H
#define CODELETS_CP_H

#include <polyad/codelet.h>

struct residual_arguments {
    double squared_norm; /* of the tensor */
    double least_share;  /* of the terms' magnitude that must be left after they cancel */
};

/*
 * (residual, cancelled, weights, dots, product): |X|² - 2 <X, model> + |model|², from the column dots of a factor with
 * its MTTKRP and the Hadamard product of all Gram matrices. Sets or clears the flag that says rounding spoilt it.
 */
extern const polyad_codelet polyad_codelet_cp_residual;

#endif
