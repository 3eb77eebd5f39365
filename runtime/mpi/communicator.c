/* A context on a communicator, and the blocking calls on it. */
#include "runtime/mpi/communicator.h"

#include "runtime/trace/hooks.h"

#include <math.h>
#include <sched.h>
#include <sys/param.h>
#include <time.h>
#include <zlib.h>

enum {
    REDUCED_BYTES = 1 << 20
};

static MPI_Comm setup_of(struct world *world)
{
    return communicator_of(world)->for_setup;
}

/* MPI's own wait spins, and the wait may be as long as another rank takes to read a file. */
static void meet(struct world *world, int64_t *values, int count)
{
    const double longest_nap = 1e-3;
    const double nap_share = 0.05; /* of the wait so far */
    const double spinning_seconds = 100e-6;
    MPI_Request request;
    MPI_Iallreduce(MPI_IN_PLACE, values, count, MPI_INT64_T, MPI_MAX, setup_of(world), &request);
    double start = polyad_clock();
    for (int done = 0; MPI_Request_get_status(request, &done, MPI_STATUS_IGNORE), !done;) {
        double waited = polyad_clock() - start;
        if (waited > spinning_seconds)
            nanosleep(&(struct timespec){.tv_nsec = (long)(1e9 * fmin(nap_share * waited, longest_nap))}, NULL);
    }
    MPI_Wait(&request, MPI_STATUS_IGNORE);
}

/* In short pieces: MPI allocates room for a second copy of each, which then stays in a cache. */
static void reduce(struct world *world, polyad_reduction reduction, polyad_type type, void *values, int64_t count)
{
    MPI_Op operations[] = {[POLYAD_SUM] = MPI_SUM, [POLYAD_MIN] = MPI_MIN, [POLYAD_MAX] = MPI_MAX};
    MPI_Datatype types[] = {[POLYAD_F64] = MPI_DOUBLE,
                            [POLYAD_F32] = MPI_FLOAT,
                            [POLYAD_I64] = MPI_INT64_T,
                            [POLYAD_I32] = MPI_INT32_T,
                            [POLYAD_BYTE] = MPI_UINT8_T};
    size_t size = polyad_type_size(type);
    size_t bytes = (size_t)count * size;
    for (size_t done = 0; done < bytes; done += REDUCED_BYTES)
        MPI_Allreduce(MPI_IN_PLACE, (char *)values + done, (int)(MIN(bytes - done, REDUCED_BYTES) / size), types[type],
                      operations[reduction], setup_of(world));
}

static void broadcast(struct world *world, int root, void *block, size_t bytes)
{
    for (size_t done = 0; done < bytes; done += MOST_PIECE_BYTES)
        MPI_Bcast((char *)block + done, (int)piece_bytes(bytes, done), MPI_BYTE, root, setup_of(world));
}

static void gather(struct world *world, const void *block, size_t bytes, void *all)
{
    MPI_Allgather(block, (int)bytes, MPI_BYTE, all, (int)bytes, MPI_BYTE, setup_of(world));
}

static void exchange_counts(struct world *world, const int64_t *sent, int64_t *received)
{
    MPI_Alltoall(sent, 1, MPI_INT64_T, received, 1, MPI_INT64_T, setup_of(world));
}

static void send_and_receive(struct world *world, int to, const void *sent, size_t sent_bytes, int from, void *received,
                             size_t received_bytes)
{
    for (size_t done = 0; done < sent_bytes || done < received_bytes; done += MOST_PIECE_BYTES) {
        int out = (int)piece_bytes(sent_bytes, done);
        int in = (int)piece_bytes(received_bytes, done);
        MPI_Sendrecv(out ? (const char *)sent + done : NULL, out, MPI_BYTE, out ? to : MPI_PROC_NULL, 0,
                     in ? (char *)received + done : NULL, in, MPI_BYTE, in ? from : MPI_PROC_NULL, 0, setup_of(world),
                     MPI_STATUS_IGNORE);
    }
}

static void free_duplicates(struct communicator *communicator)
{
    MPI_Comm_free(&communicator->for_setup);
    /* StarPU-MPI listens on every communicator that it has seen, until it stops. */
    if (!communicator->options.host_runs_starpu_mpi)
        MPI_Comm_free(&communicator->for_plans);
}

static void destroy(struct world *world)
{
    free_duplicates(communicator_of(world));
    polyad_free(world);
}

static const struct setup_operations operations = {meet,   reduce, broadcast, gather, exchange_counts, send_and_receive,
                                                   destroy};

static struct share share_in(MPI_Comm communicator)
{
    struct share share;
    MPI_Comm_rank(communicator, &share.index);
    MPI_Comm_size(communicator, &share.count);
    return share;
}

/* Ranks that the launcher has bound apart keep what they were given. */
static void find_neighbours(struct world *world)
{
    cpu_set_t allowed;
    CPU_ZERO(&allowed);
    sched_getaffinity(0, sizeof allowed, &allowed);
    int colour = (int)(crc32(0, (const Bytef *)&allowed, sizeof allowed) >> 1);
    MPI_Comm machine, rivals;
    MPI_Comm_split_type(setup_of(world), MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &machine);
    MPI_Comm_split(machine, colour, 0, &rivals);
    world->machine = share_in(machine);
    world->cores = share_in(rivals);
    MPI_Comm_free(&rivals);
    MPI_Comm_free(&machine);
}

static polyad_status check_communicator(MPI_Comm communicator)
{
    int started, ended, joins_two_groups;
    MPI_Initialized(&started);
    MPI_Finalized(&ended);
    if (!started || ended)
        return polyad_fail(POLYAD_ERROR_ARGUMENT, "MPI is not running: call MPI_Init_thread with MPI_THREAD_MULTIPLE");
    if (communicator == MPI_COMM_NULL)
        return polyad_fail(POLYAD_ERROR_ARGUMENT, "the communicator is MPI_COMM_NULL");
    MPI_Comm_test_inter(communicator, &joins_two_groups);
    return joins_two_groups ? polyad_fail(POLYAD_ERROR_ARGUMENT, "the communicator must not be an intercommunicator")
                            : POLYAD_OK;
}

static polyad_status check_thread_level(void)
{
    int level;
    MPI_Query_thread(&level);
    if (level == MPI_THREAD_MULTIPLE)
        return POLYAD_OK;
    return polyad_fail(POLYAD_ERROR_ARGUMENT,
                       "StarPU-MPI calls MPI from a thread of its own: replace MPI_Init(&argc, &argv) by "
                       "MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &provided), or with Open MPI set "
                       "OMPI_MPI_THREAD_LEVEL=3 in the environment");
}

/* The ranks must be able to meet before anything can fail, so the world starts on the caller's stack. */
static polyad_status create_context(struct communicator *draft, const polyad_context_options *options,
                                    polyad_context **context)
{
    find_neighbours(&draft->world);
    struct communicator *kept = NULL;
    polyad_status status = check_thread_level();
    if (status == POLYAD_OK)
        status = polyad_allocate(&kept, 1, sizeof *kept, "a context");
    if (kept) {
        *kept = *draft;
        status = polyad_context_create_in(&kept->world, options, context);
    }
    status = polyad_world_agree(&draft->world, status);
    if (status == POLYAD_OK)
        return polyad_trace_open_context(context);
    if (*context) {
        polyad_context_destroy(*context);
        *context = NULL;
    } else {
        free_duplicates(draft);
        polyad_free(kept);
    }
    return status;
}

void polyad_mpi_options_init(polyad_mpi_options *options)
{
    *options = (polyad_mpi_options){0};
}

polyad_status polyad_context_create_mpi(MPI_Comm communicator, const polyad_context_options *options,
                                        const polyad_mpi_options *mpi_options, polyad_context **context)
{
    *context = NULL;
    POLYAD_TRY(check_communicator(communicator));
    struct share place = share_in(communicator);
    if (place.count == 1)
        return polyad_context_create(options, context);
    struct communicator draft = {
        .world = {.rank = place.index, .ranks = place.count, .setup = &operations, .courier = &polyad_starpu_courier}};
    if (mpi_options)
        draft.options = *mpi_options;
    MPI_Comm_dup(communicator, &draft.for_setup);
    MPI_Comm_set_errhandler(draft.for_setup, MPI_ERRORS_ARE_FATAL);
    MPI_Comm_dup(draft.for_setup, &draft.for_plans);
    return create_context(&draft, options, context);
}
