/*
 * A program that uses MPI itself. Each rank has a slab of a field, and all fit one CP model to the whole.
 * Build: mpicc host_mpi.c $(pkg-config --cflags --libs polyad). It runs alone, or under mpirun.
 */
#include <polyad/mpi.h>
#include <polyad/polyad.h>

#include <math.h>
#include <stdio.h>

enum {
    SLAB = 8, /* slices on each rank */
    SIDE = 10
};

static double slab[SLAB][SIDE][SIDE];

/* The call is collective. Every rank gets the whole model, or the same failure. */
static polyad_status fit(polyad_context *context, int rank, int ranks, double *weight)
{
    const polyad_block own = {.first = {rank * SLAB}, .shape = {SLAB, SIDE, SIDE}};
    const polyad_tensor field = {
        .order = 3, .shape = {ranks * SLAB, SIDE, SIDE}, .values = slab, .storage = POLYAD_DENSE_C, .block = &own};
    polyad_cp_model model;
    polyad_status status = polyad_cp_model_allocate(&model, field.order, field.shape, 1, POLYAD_F64);
    /* One rank must not leave the others waiting. */
    status = polyad_ranks_agree(context, status);
    if (status == POLYAD_OK)
        status = polyad_cp(context, &field, NULL, &model, NULL);
    if (status == POLYAD_OK)
        *weight = model.weights[0];
    polyad_cp_model_free(&model);
    return status;
}

int main(int argc, char **argv)
{
    int level = 0;
    int rank = 0;
    int ranks = 0;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &level);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    double squares = 0;
    for (int i = 0; i < SLAB; i++) {
        for (int j = 0; j < SIDE; j++) {
            for (int k = 0; k < SIDE; k++) {
                slab[i][j][k] = (rank * SLAB + i) * cos(j) * exp(-k);
                squares += slab[i][j][k] * slab[i][j][k];
            }
        }
    }

    /* The program's own messages may be under way meanwhile: polyad has a duplicate of the communicator. */
    MPI_Request request;
    MPI_Iallreduce(MPI_IN_PLACE, &squares, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD, &request);
    polyad_context *context = NULL;
    double weight = 0;
    bool failed = polyad_context_create_mpi(MPI_COMM_WORLD, NULL, NULL, &context) || fit(context, rank, ranks, &weight);
    polyad_context_destroy(context);
    MPI_Wait(&request, MPI_STATUS_IGNORE);

    if (rank == 0 && failed)
        fprintf(stderr, "%s\n", polyad_error_message());
    else if (rank == 0)
        printf("the model's weight is %.4f, and the field's norm %.4f\n", weight, sqrt(squares));
    MPI_Finalize();
    return failed;
}
