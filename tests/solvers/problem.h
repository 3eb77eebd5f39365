/* Random problems for the solvers, and running codelets on them. */
#ifndef TESTS_SOLVERS_PROBLEM_H
#define TESTS_SOLVERS_PROBLEM_H

#include "codelets/update.h"
#include "tests/support.h"

struct recipe {
    polyad_type type;
    int64_t rank, rows;
    int64_t samples; /* G is the Gram matrix of so many random rows, and singular if they are fewer than the rank */
    double offset;   /* of their elements, which spread by one: the larger, the worse the condition */
    double size;     /* of the values */
    double l1;       /* in units of the size */
    bool vanished;   /* one component is */
};

/* Every seventh row of m is zero, and every fifth of `start`, which has both signs. */
struct problem {
    struct recipe recipe;
    struct solve_arguments arguments;
    polyad_view system, start, m;
};

/* Chooses where the codelets run. Returns false, after saying that the test is skipped, if there is no such device. */
bool use_device(polyad_device device);

struct problem make_problem(struct recipe recipe);

/* Zeros, with the problem's columns; and a block of NaN for an output. They last until the test ends. */
polyad_view make_matrix(const struct problem *problem, polyad_type type, int64_t rows);
polyad_view make_output(const struct problem *problem);

double get(polyad_view matrix, int64_t row, int64_t column);
void set(polyad_view matrix, int64_t row, int64_t column, double value);

/* Solves in blocks of so many rows, `sweeps` times, each from the solution before. */
polyad_view solve(const struct problem *problem, const struct nonnegative_solver *solver, int sweeps,
                  int64_t block_rows);

/* With a scale of one over the size. */
polyad_view commit(const struct problem *problem, polyad_view solution, double relaxation, int64_t block_rows);

#endif
