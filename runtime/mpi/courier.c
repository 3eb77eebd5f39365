/*
 * A plan's messages through StarPU-MPI. Its thread spins while a message is under way, so it needs a core just then.
 * None is set aside: the thread that asks for the messages sleeps until they are through, and lends it its own.
 */
#include "runtime/aside.h"
#include "runtime/environment.h"
#include "runtime/mpi/communicator.h"

#include <pthread.h>
#include <sched.h>
#include <semaphore.h>
#include <starpu_mpi.h>

/* StarPU-MPI exists once per process, and does not count its users. */
static struct {
    pthread_mutex_t lock;
    int plans;
    struct communicator *communicator;

    /* Only the one plan that is running uses these. */
    atomic_int_fast64_t pending;
    sem_t delivered;
    pthread_t thread; /* known from its first callback */
    bool knows_thread;
    int core; /* that it is bound to, or -1 */
} courier = {.lock = PTHREAD_MUTEX_INITIALIZER};

/* Its thread inherits this policy, under which it does not push aside a thread that is still posting messages. */
static polyad_status start_starpu_mpi(void *communicator)
{
    pthread_setschedparam(pthread_self(), SCHED_BATCH, &(struct sched_param){0});
    struct environment environment = {0};
    polyad_environment_suggest(&environment, "STARPU_MPI_NOBIND", "1");
    polyad_environment_suggest(&environment, "STARPU_MPI_GPUDIRECT", "0");
    polyad_status status = environment.status;
    if (status == POLYAD_OK && starpu_mpi_init_comm(NULL, NULL, 0, ((struct communicator *)communicator)->for_plans))
        status = polyad_fail(POLYAD_ERROR_DEVICE, "StarPU-MPI did not start");
    polyad_environment_restore(&environment);
    return status;
}

static polyad_status join(struct communicator *communicator)
{
    if (courier.plans > 0 && courier.communicator != communicator)
        return polyad_fail(POLYAD_ERROR_ARGUMENT,
                           "StarPU-MPI is serving plans of a context on another communicator: destroy those first");
    if (courier.plans == 0) {
        if (communicator->options.host_runs_starpu_mpi)
            starpu_mpi_comm_register(communicator->for_plans);
        else
            POLYAD_TRY(polyad_aside(start_starpu_mpi, communicator));
        sem_init(&courier.delivered, 0, 0);
        courier.communicator = communicator;
        courier.knows_thread = false;
        courier.core = -1;
    }
    courier.plans++;
    return POLYAD_OK;
}

static polyad_status open_parcels(struct world *world, struct parcel *parcels, int64_t count)
{
    pthread_mutex_lock(&courier.lock);
    polyad_status status = join(communicator_of(world));
    pthread_mutex_unlock(&courier.lock);
    POLYAD_TRY(status);
    for (struct parcel *parcel = parcels; parcel < parcels + count; parcel++) {
        starpu_data_handle_t handle;
        starpu_variable_data_register(&handle, STARPU_MAIN_RAM, (uintptr_t)parcel->bytes, parcel->size);
        starpu_data_set_sequential_consistency_flag(handle, 0);
        parcel->handle = handle;
    }
    return POLYAD_OK;
}

static void close_parcels(struct world *world, struct parcel *parcels, int64_t count)
{
    for (int64_t i = 0; i < count; i++)
        starpu_data_unregister_no_coherency(parcels[i].handle);
    pthread_mutex_lock(&courier.lock);
    if (--courier.plans == 0) {
        if (!communicator_of(world)->options.host_runs_starpu_mpi)
            starpu_mpi_shutdown_comm(communicator_of(world)->for_plans);
        sem_destroy(&courier.delivered);
    }
    pthread_mutex_unlock(&courier.lock);
}

static void on_delivery(void *is_send)
{
    /* A message that came before it was asked for may be handed over on the thread that asks. */
    if (is_send) {
        courier.thread = pthread_self();
        courier.knows_thread = !courier.communicator->options.host_runs_starpu_mpi;
    }
    if (--courier.pending == 0)
        sem_post(&courier.delivered);
}

/* Left to itself, the system often wakes the thread on a core where a worker spins. */
static void lend_core(void)
{
    int core = sched_getcpu();
    if (!courier.knows_thread || core == courier.core || core < 0 || core >= CPU_SETSIZE)
        return;
    cpu_set_t only;
    CPU_ZERO(&only);
    CPU_SET(core, &only);
    pthread_setaffinity_np(courier.thread, sizeof only, &only);
    courier.core = core;
}

/* Messages between two ranks keep their order, so a tag need only tell the pieces of one apart. */
static void deliver(struct world *world, const struct parcel *parcels, int64_t count)
{
    MPI_Comm communicator = communicator_of(world)->for_plans;
    lend_core();
    courier.pending = count;
    for (const struct parcel *parcel = parcels; parcel < parcels + count; parcel++) {
        if (parcel->outgoing)
            starpu_mpi_isend_detached(parcel->handle, parcel->peer, parcel->piece, communicator, on_delivery, world);
        else
            starpu_mpi_irecv_detached(parcel->handle, parcel->peer, parcel->piece, communicator, on_delivery, NULL);
    }
    while (sem_wait(&courier.delivered) != 0)
        continue; /* after a signal */
}

const struct courier_operations polyad_starpu_courier = {open_parcels, close_parcels, deliver};
