/*
 * qr FILE --window M [OPTION]...: the seconds that a window takes polyad, LAPACK from scratch, and qrupdate's update
 * and downdate if that library is installed. The peers run on one core. With --rhs they take the right-hand sides as
 * further columns, and solve the triangle whatever its rank. --output FILE.npz gets the first windows' results.
 */
#include "bench/qr_stream.h"

#include <cblas.h>
#include <dlfcn.h>
#include <inttypes.h>
#include <lapacke.h>
#include <math.h>
#include <string.h>

enum {
    WORK_PER_COLUMN = 256,
    STEPS_TIMED = 16,
    WINDOWS_WRITTEN = 3
};

#define PEER_SECONDS 0.1

/* The matrix is stored column after column, as Fortran has it. */
struct peer {
    const struct workload *workload;
    int m, n;    /* the right-hand sides are among the n columns */
    char letter; /* that begins LAPACK's names for this type */
    void *matrix, *tau, *work, *reals, *pivots;
};

static struct peer new_peer(const struct workload *workload)
{
    const polyad_qr_options *options = &workload->options;
    struct peer peer = {
        .workload = workload, .m = (int)options->window, .n = (int)(options->columns + options->right_hand_sides)};
    peer.letter = (options->is_complex ? "cz" : "sd")[options->type == POLYAD_F64];
    size_t column_bytes = 2 * sizeof(double) * (size_t)peer.n;
    require(polyad_allocate(&peer.matrix, peer.m + peer.n, column_bytes, "a peer"));
    require(polyad_allocate(&peer.tau, 1, column_bytes, "a peer"));
    require(polyad_allocate(&peer.work, WORK_PER_COLUMN, column_bytes, "a peer"));
    require(polyad_allocate(&peer.reals, 1, column_bytes, "a peer"));
    require(polyad_allocate(&peer.pivots, 1, column_bytes, "a peer"));
    return peer;
}

static void free_peer(struct peer *peer)
{
    void *blocks[] = {peer->matrix, peer->tau, peer->work, peer->reals, peer->pivots};
    for (size_t i = 0; i < sizeof blocks / sizeof *blocks; i++)
        polyad_free(blocks[i]);
}

static char *copy_of_row(struct peer *peer, int64_t row)
{
    const struct workload *workload = peer->workload;
    size_t bytes = (size_t)workload->element_bytes;
    char *end = mempcpy(peer->work, row_of(workload, row), (size_t)workload->options.columns * bytes);
    if (workload->sides)
        memcpy(end, sides_of(workload, row), (size_t)workload->options.right_hand_sides * bytes);
    return peer->work;
}

static void load_first_window(struct peer *peer)
{
    int64_t bytes = peer->workload->element_bytes;
    for (int i = 0; i < peer->m; i++) {
        const char *row = copy_of_row(peer, i);
        for (int j = 0; j < peer->n; j++)
            memcpy((char *)peer->matrix + (j * peer->m + i) * bytes, row + j * bytes, (size_t)bytes);
    }
    memset(peer->pivots, 0, (size_t)peer->n * sizeof(lapack_int));
}

static int geqrf(const struct peer *p)
{
    int room = WORK_PER_COLUMN * p->n;
    switch (p->letter) {
    case 's':
        return LAPACKE_sgeqrf_work(LAPACK_COL_MAJOR, p->m, p->n, p->matrix, p->m, p->tau, p->work, room);
    case 'd':
        return LAPACKE_dgeqrf_work(LAPACK_COL_MAJOR, p->m, p->n, p->matrix, p->m, p->tau, p->work, room);
    case 'c':
        return LAPACKE_cgeqrf_work(LAPACK_COL_MAJOR, p->m, p->n, p->matrix, p->m, p->tau, p->work, room);
    default:
        return LAPACKE_zgeqrf_work(LAPACK_COL_MAJOR, p->m, p->n, p->matrix, p->m, p->tau, p->work, room);
    }
}

static int geqp3(const struct peer *p)
{
    int m = p->m, n = p->n, room = WORK_PER_COLUMN * n;
    switch (p->letter) {
    case 's':
        return LAPACKE_sgeqp3_work(LAPACK_COL_MAJOR, m, n, p->matrix, m, p->pivots, p->tau, p->work, room);
    case 'd':
        return LAPACKE_dgeqp3_work(LAPACK_COL_MAJOR, m, n, p->matrix, m, p->pivots, p->tau, p->work, room);
    case 'c':
        return LAPACKE_cgeqp3_work(LAPACK_COL_MAJOR, m, n, p->matrix, m, p->pivots, p->tau, p->work, room, p->reals);
    default:
        return LAPACKE_zgeqp3_work(LAPACK_COL_MAJOR, m, n, p->matrix, m, p->pivots, p->tau, p->work, room, p->reals);
    }
}

/* For each right-hand side. The factor's columns are `stride` apart. */
static void solve(const struct peer *p, int stride)
{
    int size = (int)p->workload->options.columns;
    int64_t bytes = p->workload->element_bytes;
    for (int side = size; side < p->n; side++) {
        memcpy(p->work, (char *)p->matrix + side * stride * bytes, (size_t)(size * bytes));
        if (p->letter == 's')
            cblas_strsv(CblasColMajor, CblasUpper, CblasNoTrans, CblasNonUnit, size, p->matrix, stride, p->work, 1);
        else if (p->letter == 'd')
            cblas_dtrsv(CblasColMajor, CblasUpper, CblasNoTrans, CblasNonUnit, size, p->matrix, stride, p->work, 1);
        else
            (p->letter == 'c' ? cblas_ctrsv : cblas_ztrsv)(CblasColMajor, CblasUpper, CblasNoTrans, CblasNonUnit, size,
                                                           p->matrix, stride, p->work, 1);
    }
}

/* Without the copy. */
static double time_lapack(struct peer *peer)
{
    double best = INFINITY;
    for (double end = polyad_clock() + PEER_SECONDS; polyad_clock() < end;) {
        load_first_window(peer);
        double start = polyad_clock();
        if ((peer->workload->options.pivot ? geqp3 : geqrf)(peer) != 0)
            require(polyad_fail(POLYAD_ERROR_NUMERIC, "LAPACK failed"));
        solve(peer, peer->m);
        best = fmin(best, polyad_clock() - start);
    }
    return best;
}

typedef void update_function(const int *n, void *r, const int *stride, void *row, void *work);
typedef void downdate_function(const int *n, void *r, const int *stride, void *row, void *work, int *info);

static void *find_routine(void *library, char letter, const char *rest)
{
    char name[16];
    snprintf(name, sizeof name, "%c%s_", letter, rest);
    return dlsym(library, name);
}

/* Without Q, by ch1up and ch1dn: the cheapest conventional way. Infinite without the library, or if a downdate fails.
 */
static double time_qrupdate(struct peer *peer)
{
    void *library = dlopen("libqrupdate.so.1", RTLD_LAZY);
    if (!library)
        return INFINITY;
    update_function *update = (update_function *)find_routine(library, peer->letter, "ch1up");
    downdate_function *downdate = (downdate_function *)find_routine(library, peer->letter, "ch1dn");
    int m = peer->m, n = peer->n, failed = 0;
    memset(peer->matrix, 0, (size_t)(n * n * peer->workload->element_bytes));
    for (int row = 0; row < m; row++)
        update(&n, peer->matrix, &n, copy_of_row(peer, row), peer->reals);
    double best = INFINITY, end = polyad_clock() + PEER_SECONDS;
    for (int64_t row = 0; !failed && row + m + STEPS_TIMED <= peer->workload->rows && polyad_clock() < end;) {
        double start = polyad_clock();
        for (int step = 0; !failed && step < STEPS_TIMED; step++, row++) {
            update(&n, peer->matrix, &n, copy_of_row(peer, row + m), peer->reals);
            downdate(&n, peer->matrix, &n, copy_of_row(peer, row), peer->reals, &failed);
            solve(peer, n);
        }
        best = fmin(best, (polyad_clock() - start) / STEPS_TIMED);
    }
    return failed ? INFINITY : best * (double)peer->workload->options.stride;
}

static polyad_status append_window(void *file, const polyad_qr_window *window)
{
    return window->index < WINDOWS_WRITTEN ? polyad_qr_file_append(file, window) : POLYAD_OK;
}

static void write_first_windows(polyad_context *context, const struct workload *workload, const char *path)
{
    const polyad_qr_options *options = &workload->options;
    polyad_qr_plan *plan = NULL;
    polyad_qr_file *file = NULL;
    polyad_qr_stream *stream = NULL;
    require(polyad_qr_plan_create(context, options, &plan));
    require(polyad_qr_file_create(path, options, &(polyad_qr_file_shape){.windows = WINDOWS_WRITTEN}, &file));
    require(polyad_qr_stream_create(plan, &(polyad_qr_receiver){.receive = append_window, .user = file}, &stream));
    require(polyad_qr_push(stream, workload->elements, workload->sides,
                           options->window + WINDOWS_WRITTEN * options->stride));
    require(polyad_qr_finish(stream));
    require(polyad_qr_file_commit(file));
    polyad_qr_stream_destroy(stream);
    polyad_qr_file_destroy(file);
    polyad_qr_plan_destroy(plan);
}

static void print_peers(const struct workload *workload)
{
    struct peer peer = new_peer(workload);
    printf("\"peers\": {\"LAPACK\": %g", time_lapack(&peer));
    double updating = workload->options.pivot ? INFINITY : time_qrupdate(&peer);
    if (isfinite(updating))
        printf(", \"qrupdate\": %g", updating);
    putchar('}');
    free_peer(&peer);
}

int main(int argc, char **argv)
{
    if (argc < 2) {
        fputs("usage: qr FILE --window M [OPTION]...\n", stderr);
        return 2;
    }
    struct workload workload = read_workload(argv + 1);
    polyad_context *context = context_for(argv);
    struct timing timing = time_polyad(context, &workload);
    printf("{\"seconds\": %g, \"latency\": %" PRId64 ", \"working_bytes\": %" PRId64 ", ", timing.seconds,
           timing.report.latency, timing.report.working_bytes);
    print_peers(&workload);
    puts("}");
    if (has_word(argv, "--output"))
        write_first_windows(context, &workload, word_after(argv, "--output", ""));
    polyad_context_destroy(context);
    free_workload(&workload);
    return EXIT_SUCCESS;
}
