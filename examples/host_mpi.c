/*
 * A program that uses MPI itself. Each rank has some rows of a tall matrix, and a graph sums their Gram matrices.
 * Build: mpicc host_mpi.c $(pkg-config --cflags --libs polyad). It runs alone, or under mpirun.
 */
#include <polyad/mpi.h>
#include <polyad/polyad.h>

#include <stdio.h>

enum {
    ROWS = 1000,
    COLUMNS = 4
};

static double samples[ROWS][COLUMNS], gram[COLUMNS][COLUMNS];

/* Making and running the plan are collective, and a failure on one rank is returned on all. */
static polyad_status sum_over_ranks(polyad_context *context)
{
    polyad_graph *graph = NULL;
    POLYAD_TRY(polyad_graph_create(context, &graph));
    polyad_data *rows = NULL;
    polyad_data *sum = NULL;
    polyad_graph_wrap(graph, "samples", (polyad_view){samples, POLYAD_F64, ROWS, COLUMNS, COLUMNS}, &rows);
    polyad_graph_wrap(graph, "gram", (polyad_view){gram, POLYAD_F64, COLUMNS, COLUMNS, COLUMNS}, &sum);
    POLYAD_GRAPH_ADD(graph, &polyad_codelet_zero, NULL, polyad_whole(sum));
    POLYAD_GRAPH_ADD(graph, &polyad_codelet_gram, NULL, polyad_whole(sum), polyad_whole(rows));
    polyad_graph_all_reduce(graph, polyad_whole(sum), NULL);
    polyad_plan *plan = NULL;
    polyad_status status = polyad_plan_create(graph, NULL, &plan);
    if (status == POLYAD_OK)
        status = polyad_plan_run(plan);
    polyad_plan_destroy(plan);
    polyad_graph_destroy(graph);
    return status;
}

int main(int argc, char **argv)
{
    int level = 0;
    int rank = 0;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &level);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    for (int row = 0; row < ROWS; row++)
        samples[row][0] = rank + 1;

    /* The program's own messages may be under way meanwhile: polyad has a duplicate of the communicator. */
    double squares = (double)ROWS * (rank + 1) * (rank + 1);
    MPI_Request request;
    MPI_Iallreduce(MPI_IN_PLACE, &squares, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD, &request);

    polyad_context *context = NULL;
    bool failed = polyad_context_create_mpi(MPI_COMM_WORLD, NULL, NULL, &context) || sum_over_ranks(context);
    polyad_context_destroy(context);

    MPI_Wait(&request, MPI_STATUS_IGNORE);
    if (rank == 0 && failed)
        fprintf(stderr, "%s\n", polyad_error_message());
    else if (rank == 0)
        printf("the first column's squares add up to %.0f by polyad, and %.0f by MPI\n", gram[0][0], squares);
    MPI_Finalize();
    return failed;
}
