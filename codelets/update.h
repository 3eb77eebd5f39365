/*
 * Updating a block of a factor by an iterative solver, or with relaxation. Solvers work in units in which every other
 * factor has unit columns and this one carries the weights. Each row v then minimises
 *
 *     f(v) = v G v / 2 - m v + l1 |v|,
 *
 * where G has the diagonal 1 + l2, or a zero row and column for a component that has vanished, whose value is then 0.
 * Rows are independent, and no result depends on how they are cut into blocks.
 */
#ifndef CODELETS_UPDATE_H
#define CODELETS_UPDATE_H

#include <polyad/builtin.h>

/* The rows of `scales`, which is f64 and has a factor's columns; they are zero in the padding. */
enum {
    SCALE_TO_SOLVER,   /* times the old factor gives v */
    SCALE_OF_MTTKRP,   /* times the MTTKRP gives m */
    SCALE_FROM_SOLVER, /* times v gives the new factor */
    SCALE_ROWS
};

struct equilibrate_arguments {
    double least_weight, greatest_weight;
    double l2;
};

/*
 * (system, scales, weights, product, gram), all f64. The model is a row of weights w and factors whose columns have any
 * length, since a pass over a long factor only to normalise it would cost as much as updating it. With d the roots of
 * the diagonal of `product`, `system` is G: the product divided by d on both sides, plus l2 on the diagonal. A
 * component's size, e = w d times the root of the diagonal of its factor's `gram`, is what the new factor can be
 * expected to carry; any e gives the same model, so it is kept within the bounds. The scales are w d, 1 / d and 1 / e,
 * and w becomes e / d, so that the new columns have lengths near one. Where d is zero, so are the scales.
 */
extern const polyad_codelet polyad_codelet_cp_equilibrate;

struct solve_arguments {
    bool nonnegative; /* only HALS and `commit` take false */
    double l1;
    int steps; /* inner iterations, for the solvers that have them */
};

/*
 * A solver for f. `prepare` is (prepared, system), both f64; `prepared` has a factor's columns and `prepared_rows`
 * rows. `solve` is (solution, start, m, prepared) and, if `has_state`, (state): a block like the others that it
 * updates, which is zero at first and kept from one sweep to the next. The blocks are f32 or f64. `start` may have any
 * signs.
 */
struct nonnegative_solver {
    const char *name;
    const polyad_codelet *prepare, *solve;
    bool has_state;
    int least_steps, most_steps; /* that are worth taking for one MTTKRP */
    int step_products;           /* about how many products with G take as long as a step */
};

/* `prepared` is a small matrix and then one row of constants. */
static inline int64_t prepared_rows(int64_t rank)
{
    return rank + 1;
}

extern const struct nonnegative_solver polyad_solver_mu, polyad_solver_hals, polyad_solver_bpp, polyad_solver_admm,
    polyad_solver_nesterov;

/*
 * (factor, solution, start, m, system, scale, relaxation), with solve_arguments: writes the new rows of the factor.
 * With w the one f64 in `relaxation`, a row becomes start + w (solution - start), cut off at zero if it must not be
 * negative; but if f is then higher than at `start`, it becomes `solution`; and if that is higher too, it stays. A
 * `start` with a negative value where none may be counts as infinitely high. So f never rises, beyond rounding. The
 * row is then multiplied by `scale`, and if it must not be negative, raised to at least polyad_least_value: a column of
 * exact zeros could never come back.
 */
extern const polyad_codelet polyad_codelet_commit;

static inline double polyad_least_value(polyad_type type)
{
    return type == POLYAD_F32 ? 0x1p-40 : 0x1p-70;
}

/*
 * (factor, solution, scales, relaxation): for exact least squares, where no w below 2 can raise f. The factor becomes
 * (1 - w) factor * scales[SCALE_TO_SOLVER] * scales[SCALE_FROM_SOLVER] + w solution; with w = 1 exactly `solution`.
 */
extern const polyad_codelet polyad_codelet_relax;

/*
 * (solver, inverse, scales): the matrix that turns an MTTKRP into the factor of exact least squares, in the factor's
 * type: `inverse`, of G, with its rows times SCALE_OF_MTTKRP and its columns times SCALE_FROM_SOLVER.
 */
extern const polyad_codelet polyad_codelet_cp_unscale;

#endif
