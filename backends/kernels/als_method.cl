/* What a GPU and the CPU do alike to one row of a recommender's factor: see codelets/als.h. */

struct als_row {
    int rank, biases;
    double ridge;
    GLOBAL scalar *values;
    GLOBAL double *tally; /* grows */
};

/* Where an unknown is kept: a bias comes after the constant 1. */
DEVICE int als_column(int rank, int biases, int unknown)
{
    return unknown + (biases && unknown == rank - 1);
}

/* Stores a solution whose elements are `spacing` apart. */
DEVICE void als_store(const struct als_row *row, GLOBAL const scalar *solution, long spacing, double loss)
{
    scalar squares = 0;
    for (int i = 0; i < row->rank; i++) {
        row->values[als_column(row->rank, row->biases, i)] = solution[i * spacing];
        squares += solution[i * spacing] * solution[i * spacing];
    }
    row->tally[TALLY_LOSS] += loss;
    row->tally[TALLY_PENALTY] += row->ridge * squares;
}

/* Finds the shortest solution by row_method.cl, in its room. `shared` has rows `stride` apart; 0 if there is none. */
OUTLINED void als_solve_carefully(const struct als_row *row, GLOBAL const scalar *system, GLOBAL const double *shared,
                                  long stride, GLOBAL double *room)
{
    struct row_problem problem = {row->rank, 0, 0, row->ridge, 1, 0, 0, 0, 0};
    struct row_state state = row_state_in(room, problem);
    for (int i = 0; i < row->rank; i++) {
        for (int j = 0; j <= i; j++)
            ITEM(LINE(&state, g, i), j) = ITEM(LINE(&state, g, j), i) =
                system[TRIANGLE(i) + j] + (stride ? shared[i * stride + j] : 0) + (i == j ? row->ridge : 0);
        state.largest_diagonal = fmax(state.largest_diagonal, ITEM(LINE(&state, g, i), i));
        ITEM(state.m, i) = system[TRIANGLE(row->rank) + i];
    }
    row_solve_freely(&state);
    for (int i = 0; i < row->rank; i++)
        row->values[als_column(row->rank, row->biases, i)] = (scalar)ITEM(state.solution, i);
    row->tally[TALLY_LOSS] += system[TRIANGLE(row->rank) + row->rank] - row_gain(&state, state.solution);
    row->tally[TALLY_PENALTY] += row->ridge * row_dot(&state, state.solution, state.solution);
}

/* How far conjugate gradients go along a direction: nowhere, once the residual is only rounding. */
DEVICE double als_step_length(double squared_residual, double first_squared_residual, double curvature)
{
    double floor_share = sizeof(scalar) == 4 ? 1e-10 : 1e-26;
    return squared_residual > floor_share * first_squared_residual && curvature > 0 ? squared_residual / curvature : 0;
}
