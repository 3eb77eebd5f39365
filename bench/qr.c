/*
 * Sliding QR against LAPACK on each window, and against qrupdate's update and downdate if that library is installed.
 * Usage: qr [THREADS]. The peers run on one core; with more threads they are credited with a perfect speed-up.
 */
#include "bench/qr_stream.h"

#include <dlfcn.h>
#include <lapacke.h>
#include <math.h>
#include <string.h>

enum {
    STREAM_ROWS = 4096,
    WORK_PER_COLUMN = 256,
    STEPS_TIMED = 16
};

#define PEER_SECONDS 0.15

/* Column after column, as Fortran has it. */
struct peer {
    const struct workload *workload;
    int parts;
    double *matrix, *tau, *work, *reals;
    lapack_int *pivots;
};

static struct peer new_peer(const struct workload *workload)
{
    struct peer peer = {workload, workload->is_complex ? 2 : 1, NULL, NULL, NULL, NULL, NULL};
    size_t column_bytes = 2 * sizeof(double) * (size_t)workload->columns;
    require(polyad_allocate(&peer.matrix, workload->window, column_bytes, "a peer"));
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

static void load_first_window(struct peer *peer)
{
    int m = peer->workload->window, n = peer->workload->columns;
    for (int i = 0; i < m; i++)
        for (int j = 0; j < n * peer->parts; j++)
            peer->matrix[(j / peer->parts * m + i) * peer->parts + j % peer->parts] =
                peer->workload->elements[i * n * peer->parts + j];
    memset(peer->pivots, 0, (size_t)n * sizeof *peer->pivots);
}

static void factor_with_lapack(struct peer *peer, bool pivot)
{
    int m = peer->workload->window, n = peer->workload->columns, room = WORK_PER_COLUMN * n;
    void *a = peer->matrix, *tau = peer->tau, *work = peer->work;
    if (peer->parts == 2 && pivot)
        LAPACKE_zgeqp3_work(LAPACK_COL_MAJOR, m, n, a, m, peer->pivots, tau, work, room, peer->reals);
    else if (peer->parts == 2)
        LAPACKE_zgeqrf_work(LAPACK_COL_MAJOR, m, n, a, m, tau, work, room);
    else if (pivot)
        LAPACKE_dgeqp3_work(LAPACK_COL_MAJOR, m, n, a, m, peer->pivots, tau, work, room);
    else
        LAPACKE_dgeqrf_work(LAPACK_COL_MAJOR, m, n, a, m, tau, work, room);
}

/* Without the copy. */
static double time_lapack(struct peer *peer, bool pivot)
{
    double best = INFINITY;
    for (double end = polyad_clock() + PEER_SECONDS; polyad_clock() < end;) {
        load_first_window(peer);
        double start = polyad_clock();
        factor_with_lapack(peer, pivot);
        best = fmin(best, polyad_clock() - start);
    }
    return best;
}

typedef void update_function(const int *n, double *r, const int *stride, double *row, double *work);
typedef void downdate_function(const int *n, double *r, const int *stride, double *row, double *work, int *info);

static double *copy_of_row(struct peer *peer, int64_t row)
{
    int64_t width = peer->workload->columns * peer->parts;
    for (int64_t j = 0; j < width; j++) /* conjugated, as qrupdate adds uuᴴ */
        peer->work[j] = peer->workload->elements[row * width + j] * (j % peer->parts ? -1 : 1);
    return peer->work;
}

/* R alone, by ch1up and ch1dn: the cheapest conventional way. NaN without the library, or if a downdate fails. */
static double time_qrupdate(struct peer *peer)
{
    void *library = dlopen("libqrupdate.so.1", RTLD_LAZY);
    if (!library)
        return NAN;
    update_function *update = (update_function *)dlsym(library, peer->parts == 2 ? "zch1up_" : "dch1up_");
    downdate_function *downdate = (downdate_function *)dlsym(library, peer->parts == 2 ? "zch1dn_" : "dch1dn_");
    int m = peer->workload->window, n = peer->workload->columns, failed = 0;
    double best = INFINITY;
    load_first_window(peer);
    factor_with_lapack(peer, false);
    for (int64_t row = 0; !failed && row + m + STEPS_TIMED <= peer->workload->rows;) {
        double start = polyad_clock();
        for (int step = 0; !failed && step < STEPS_TIMED; step++, row++) {
            update(&n, peer->matrix, &m, copy_of_row(peer, row + m), peer->reals);
            downdate(&n, peer->matrix, &m, copy_of_row(peer, row), peer->reals, &failed);
        }
        best = fmin(best, (polyad_clock() - start) / STEPS_TIMED);
    }
    return failed ? NAN : best;
}

static void compare(polyad_context *context, struct workload workload)
{
    make_stream(&workload);
    struct peer peer = new_peer(&workload);
    int threads = polyad_context_threads(context);
    polyad_qr_options options = options_for(&workload);
    double updating = time_qrupdate(&peer) / threads;
    printf("| %d | %d | %d%s |", workload.columns, workload.window, workload.rank,
           workload.is_complex ? ", complex" : "");
    double unpivoted = 0;
    for (int pivot = 0; pivot < 2; pivot++) {
        options.pivot = pivot;
        double ours = time_polyad(context, &workload, &options).seconds, lapack = time_lapack(&peer, pivot) / threads;
        printf(" %.2f | %.1f | 1/%.0f |", 1e6 * ours, 1e6 * lapack, lapack / ours);
        unpivoted = pivot ? unpivoted : ours;
    }
    printf(" %.2f | %.2f |\n", 1e6 * updating, unpivoted / updating);
    fflush(stdout);
    free_peer(&peer);
    polyad_free(workload.elements);
}

static void compare_methods(polyad_context *context)
{
    static const struct {
        const char *name;
        polyad_qr_method method;
        bool pivot, recompute_norms;
        int shared;
    } variants[] = {{"plain", POLYAD_QR_PLAIN, false, false, 0},
                    {"plain, pivoted, V1", POLYAD_QR_PLAIN, true, true, 0},
                    {"plain, pivoted, V2", POLYAD_QR_PLAIN, true, false, 0},
                    {"block, pivoted, p = 23", POLYAD_QR_BLOCK, true, false, 23},
                    {"block, p = 23", POLYAD_QR_BLOCK, false, false, 23},
                    {"tree, pivoted", POLYAD_QR_TREE, true, false, 0},
                    {"tree", POLYAD_QR_TREE, false, false, 0},
                    {"tree, p = 16", POLYAD_QR_TREE, false, false, 16},
                    {"gram", POLYAD_QR_GRAM, false, false, 0}};
    struct workload workload = {128, 512, 128, false, STREAM_ROWS, NULL};
    make_stream(&workload);
    puts("\n| method | µs a window | relative | latency in rows | working memory / mn |\n|---|--:|--:|--:|--:|");
    double plain = 0;
    for (size_t i = 0; i < sizeof variants / sizeof *variants; i++) {
        polyad_qr_options options = options_for(&workload);
        options.method = variants[i].method;
        options.pivot = variants[i].pivot;
        options.recompute_norms = variants[i].recompute_norms;
        options.shared_windows = variants[i].shared;
        struct timing timing = time_polyad(context, &workload, &options);
        plain = i ? plain : timing.seconds;
        printf("| %s | %.1f | %.3f | %ld | %.2f |\n", variants[i].name, 1e6 * timing.seconds, timing.seconds / plain,
               (long)timing.report.latency,
               (double)timing.report.working_bytes / sizeof(double) / workload.window / workload.columns);
    }
    polyad_free(workload.elements);
}

int main(int argc, char **argv)
{
    static const struct {
        int columns, window, rank;
        bool is_complex;
    } shapes[] = {{128, 384, 128, false}, {128, 384, 115, false}, {128, 512, 128, false}, {128, 512, 115, false},
                  {128, 640, 128, false}, {128, 640, 115, false}, {32, 128, 32, false},   {8, 256, 8, false},
                  {8, 32, 8, false},      {128, 512, 128, true},  {32, 128, 32, true},    {8, 32, 8, true}};
    polyad_context_options options;
    polyad_context_options_init(&options);
    options.threads = argc > 1 ? (int)strtol(argv[1], NULL, 10) : 1;
    options.device = POLYAD_DEVICE_CPU;
    polyad_context *context = NULL;
    require(polyad_context_create(&options, &context));
    puts("| n | m | rank | polyad | geqrf | ratio | pivoted | geqp3 | ratio | qrupdate | ratio |\n"
         "|--:|--:|---|--:|--:|--:|--:|--:|--:|--:|--:|");
    for (size_t i = 0; i < sizeof shapes / sizeof *shapes; i++)
        compare(context, (struct workload){shapes[i].columns, shapes[i].window, shapes[i].rank, shapes[i].is_complex,
                                           STREAM_ROWS, NULL});
    compare_methods(context);
    polyad_context_destroy(context);
    return EXIT_SUCCESS;
}
