#include "tests/mpi/host.h"

#include <polyad/mpi.h>

#include <starpu_mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void require_at(bool condition, const char *text, const char *file, int line)
{
    if (condition)
        return;
    fprintf(stderr, "%s:%d: not true: %s; the last message: %s\n", file, line, text, polyad_error_message());
    abort();
}

bool message_has(const char *words)
{
    return strstr(polyad_error_message(), words);
}

/* The world is cut into communicators of this size, in reverse order. Ranks that are left over make a smaller one. */
static void try_on(int size, void (*try)(polyad_context *context))
{
    int rank, member, members;
    MPI_Comm communicator;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_split(MPI_COMM_WORLD, rank / size, -rank, &communicator);
    MPI_Comm_rank(communicator, &member);
    MPI_Comm_size(communicator, &members);
    polyad_context *context = NULL;
    require_ok(polyad_context_create_mpi(communicator, NULL, NULL, &context));
    MPI_Comm_free(&communicator);
    require(polyad_context_rank(context) == member && polyad_context_ranks(context) == members);
    try(context);
    polyad_context_destroy(context);
}

/* The machine is made up to have four cores. */
static void try_cores(polyad_context *context)
{
    int64_t threads = polyad_context_threads(context);
    require_ok(polyad_ranks_reduce(context, POLYAD_SUM, POLYAD_I64, &threads, 1));
    require(threads == (polyad_context_ranks(context) < 4 ? 4 : polyad_context_ranks(context)));
}

static void try_runtime(polyad_context *context)
{
    try_cores(context);
    try_setup_calls(context);
    try_graphs(context);
    try_als(context);
    try_qr(context);
}

static void try_plain_init(void)
{
    polyad_context *context = NULL;
    require_failure(polyad_context_create_mpi(MPI_COMM_WORLD, NULL, NULL, &context), POLYAD_ERROR_ARGUMENT,
                    "MPI is not running");
    MPI_Init(NULL, NULL);
    require_failure(polyad_context_create_mpi(MPI_COMM_WORLD, NULL, NULL, &context), POLYAD_ERROR_ARGUMENT,
                    "MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &provided)");
    /* One rank needs no thread of MPI's. */
    try_on(1, try_setup_calls);
    try_on(1, try_graphs);
}

/* Any plan with tasks starts StarPU, without the calibration that starpu_init would make. */
static void try_own_starpu_mpi(void)
{
    polyad_context *context = NULL;
    polyad_graph *graph = NULL;
    polyad_plan *plan = NULL;
    require_ok(
        polyad_context_create_mpi(MPI_COMM_WORLD, NULL, &(polyad_mpi_options){.host_runs_starpu_mpi = true}, &context));
    require_ok(polyad_graph_create(context, &graph));
    require_ok(polyad_plan_create(graph, &(polyad_plan_options){.task_seconds = 0}, &plan));
    setenv("STARPU_MPI_NOBIND", "1", 1);
    require(starpu_mpi_init_comm(NULL, NULL, 0, MPI_COMM_WORLD) == 0);
    try_graphs(context);
    require(starpu_mpi_shutdown() == 0);
    polyad_plan_destroy(plan);
    polyad_graph_destroy(graph);
    polyad_context_destroy(context);
}

/* host plain-init, host own-starpu-mpi, or host runtime|cp|faults|files SIZE... */
int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*try)(polyad_context *context);
    } parts[] = {{"runtime", try_runtime}, {"cp", try_cp}, {"faults", try_faults}, {"files", try_files}};
    require(argc > 1);
    int level;
    if (strcmp(argv[1], "plain-init") == 0)
        try_plain_init();
    else
        MPI_Init_thread(NULL, NULL, MPI_THREAD_MULTIPLE, &level);
    setenv("HWLOC_SYNTHETIC", "core:4 pu:1", 1);
    if (strcmp(argv[1], "own-starpu-mpi") == 0)
        try_own_starpu_mpi();
    for (size_t part = 0; part < sizeof parts / sizeof *parts; part++)
        for (int i = 2; i < argc && strcmp(argv[1], parts[part].name) == 0; i++)
            try_on((int)strtol(argv[i], NULL, 10), parts[part].try);
    MPI_Finalize();
    return EXIT_SUCCESS;
}
