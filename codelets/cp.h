/*
 * The small steps of CP. The model is a row of weights and factors whose columns have any length; a pass over a long
 * factor only to normalise it would cost as much as updating it.
 */
#ifndef CODELETS_CP_H
#define CODELETS_CP_H

#include <polyad/codelet.h>

struct rescale_arguments {
    double least_weight, greatest_weight;
};

/*
 * (solver, weights, inverse, gram): before a factor is replaced, moves its column lengths, from its Gram matrix, into
 * the weights, and divides the columns of `inverse` by those. The new factor, MTTKRP times `solver`, then has columns
 * of length near one. Any positive weights give the same model, so they are kept within the bounds.
 */
extern const polyad_codelet polyad_codelet_cp_rescale;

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
