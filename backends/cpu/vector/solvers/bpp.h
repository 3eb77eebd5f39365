/* Rows pivot in batches, and in f64 whatever their type. In each round, those with one passive set share its LDLᵀ. */
#include "backends/cpu/vector/vector.h"
#include "codelets/solvers/solver.h"

#include <string.h>

enum {
    BPP_BATCH = 256,
    BPP_LANES = VECTOR_BYTES / sizeof(double)
};

typedef double bpp_vector __attribute__((vector_size(VECTOR_BYTES), aligned(sizeof(double)), may_alias));

struct bpp_row {
    int64_t index;
    unsigned char *passive; /* for each component */
    int64_t fewest_wrong;
    int chances;
};

struct bpp_work {
    const polyad_call *call;
    int64_t rank, stride;
    double *factor; /* Lᵀ without its diagonal */
    double *inverse_pivots, *values, *slopes;
    int64_t *members; /* of the passive set that is factored */
    int64_t size;
    unsigned char *sets; /* that one, and then one for each row of a batch */
};

static int64_t bpp_stride(const polyad_call *call)
{
    return pieces_of(solve_rank(call), BPP_LANES) * BPP_LANES;
}

static size_t bpp_workspace(const polyad_call *call)
{
    size_t stride = (size_t)bpp_stride(call);
    return stride * ((stride + 4) * sizeof(double) + 1 + BPP_BATCH);
}

static struct bpp_work bpp_lay_out(const polyad_call *call)
{
    struct bpp_work work = {call, solve_rank(call), bpp_stride(call), .factor = call->workspace};
    work.inverse_pivots = work.factor + work.stride * work.stride;
    work.values = work.inverse_pivots + work.stride;
    work.slopes = work.values + work.stride;
    work.members = (int64_t *)(work.slopes + work.stride);
    work.sets = (unsigned char *)(work.members + work.stride);
    return work;
}

INLINE const double *bpp_system_row(const struct bpp_work *work, int64_t row)
{
    const polyad_view *system = &work->call->operands[SOLVE_PREPARED];
    return (const double *)system->address + row * system->stride;
}

/* Over the whole vectors that hold the elements from `begin` to `end`. */
INLINE void add_multiple(double *sums, double multiple, const double *terms, int64_t begin, int64_t end)
{
    for (int64_t i = begin & -(int64_t)BPP_LANES; i < end; i += BPP_LANES)
        *(bpp_vector *)(sums + i) += multiple * *(const bpp_vector *)(terms + i);
}

/* A variable whose pivot is lost to rounding depends on the others, and is left at zero. */
static void bpp_factor(struct bpp_work *work, const unsigned char *passive)
{
    const double proximity = BPP_PROXIMITY(sizeof(scalar));
    const int64_t stride = work->stride;
    double *factor = work->factor;
    int64_t size = 0;
    for (int64_t r = 0; r < work->rank; r++) {
        work->members[size] = r;
        size += passive[r];
    }
    work->size = size;
    for (int64_t i = 0; i < size; i++) {
        double *row = factor + i * stride;
        const double *system_row = bpp_system_row(work, work->members[i]);
        *(bpp_vector *)(row + ((size - 1) & -(int64_t)BPP_LANES)) = (bpp_vector){0};
        for (int64_t j = i & -(int64_t)BPP_LANES; j < size; j++)
            row[j] = system_row[work->members[j]];
    }
    for (int64_t k = 0; k < size; k++) {
        double *row = factor + k * stride;
        double pivot = row[k] + proximity;
        double inverse = work->inverse_pivots[k] = pivot > proximity / 2 ? 1 / pivot : 0;
        for (int64_t i = k + 1; i < size; i++)
            add_multiple(factor + i * stride, -row[i] * inverse, row, i, size);
        for (int64_t j = k & -(int64_t)BPP_LANES; j < size; j++)
            row[j] = j > k ? row[j] * inverse : 0;
    }
}

/* Replaces `values` by the solution that has them as its right side. */
static void bpp_substitute(const struct bpp_work *work)
{
    const int64_t size = work->size;
    double *values = work->values;
    for (int64_t k = 0; k < size; k++)
        add_multiple(values, -values[k], work->factor + k * work->stride, k + 1, size);
    for (int64_t k = size - 1; k >= 0; k--) {
        const double *row = work->factor + k * work->stride;
        double value = values[k] * work->inverse_pivots[k];
        for (int64_t j = size - 1; j > k; j--)
            value -= row[j] * values[j];
        values[k] = value;
    }
}

/* Writes the row's solution on the factored set. Leaves `slopes` negative exactly for the wrong variables. */
static void bpp_solve_row(const struct bpp_work *work, int64_t index)
{
    const polyad_view *operands = work->call->operands;
    const scalar *start = row_at(&operands[SOLVE_START], index);
    const scalar *m = row_at(&operands[SOLVE_M], index);
    scalar *solution = row_at(&operands[SOLVE_SOLUTION], index);
    double l1 = ((const struct solve_arguments *)work->call->arguments)->l1;
    double *slopes = work->slopes;
    double largest = 0;
    memset(slopes, 0, (size_t)work->stride * sizeof *slopes);
    memset(work->values, 0, (size_t)work->stride * sizeof *work->values);
    for (int64_t r = 0; r < work->rank; r++) {
        if (bpp_system_row(work, r)[r] > 0)
            slopes[r] = l1 - m[r] - BPP_PROXIMITY(sizeof(scalar)) * (start[r] > 0 ? start[r] : 0);
        largest = -slopes[r] > largest ? -slopes[r] : largest;
    }
    for (int64_t k = 0; k < work->size; k++)
        work->values[k] = -slopes[work->members[k]];
    bpp_substitute(work);
    for (int64_t k = 0; k < work->size; k++)
        add_multiple(slopes, work->values[k], bpp_system_row(work, work->members[k]), 0, work->rank);
    for (int64_t r = 0; r < work->rank; r++)
        slopes[r] += BPP_SLACK * largest;
    memset(solution, 0, (size_t)operands[SOLVE_SOLUTION].columns * sizeof *solution);
    for (int64_t k = 0; k < work->size; k++) {
        slopes[work->members[k]] = work->values[k];
        solution[work->members[k]] = work->values[k] > 0 ? (scalar)work->values[k] : 0;
    }
}

/* Returns whether any variable was wrong. */
static bool bpp_exchange(const struct bpp_work *work, struct bpp_row *row)
{
    int64_t wrong = 0;
    int64_t last = 0;
    for (int64_t r = 0; r < work->rank; r++) {
        wrong += work->slopes[r] < 0;
        last = work->slopes[r] < 0 ? r : last;
    }
    row->chances = wrong < row->fewest_wrong ? BPP_CHANCES : row->chances - 1;
    row->fewest_wrong = wrong < row->fewest_wrong ? wrong : row->fewest_wrong;
    for (int64_t r = row->chances >= 0 ? 0 : last; r <= last; r++)
        row->passive[r] ^= work->slopes[r] < 0;
    return wrong > 0;
}

static uint32_t bpp_hash(const unsigned char *passive, int64_t rank)
{
    uint32_t hash = 0;
    for (int64_t r = 0; r < rank; r++)
        hash = 3 * hash + passive[r];
    return hash;
}

/* Moves the rows that are not finished to the front, and returns their number. */
static int bpp_round(struct bpp_work *work, struct bpp_row *rows, int count)
{
    uint32_t hashes[BPP_BATCH];
    bool served[BPP_BATCH] = {0};
    bool unfinished[BPP_BATCH] = {0};
    size_t set_bytes = (size_t)work->rank;
    for (int i = 0; i < count; i++)
        hashes[i] = bpp_hash(rows[i].passive, work->rank);
    for (int leader = 0; leader < count; leader++) {
        if (served[leader])
            continue;
        memcpy(work->sets, rows[leader].passive, set_bytes);
        bpp_factor(work, work->sets);
        for (int i = leader; i < count; i++) {
            if (hashes[i] != hashes[leader] || served[i] || memcmp(rows[i].passive, work->sets, set_bytes) != 0)
                continue;
            bpp_solve_row(work, rows[i].index);
            unfinished[i] = bpp_exchange(work, &rows[i]);
            served[i] = true;
        }
    }
    int left = 0;
    for (int i = 0; i < count; i++)
        if (unfinished[i])
            rows[left++] = rows[i];
    return left;
}

static void bpp_guess(const struct bpp_work *work, const struct bpp_row *row)
{
    const scalar *start = row_at(&work->call->operands[SOLVE_START], row->index);
    double largest = 0;
    for (int64_t r = 0; r < work->rank; r++)
        largest = start[r] > largest ? start[r] : largest;
    for (int64_t r = 0; r < work->rank; r++)
        row->passive[r] = start[r] > BPP_NEGLIGIBLE * largest && bpp_system_row(work, r)[r] > 0;
}

static polyad_status bpp(const polyad_call *call)
{
    const polyad_view *start = &call->operands[SOLVE_START];
    struct bpp_work work = bpp_lay_out(call);
    for (int64_t first = 0; first < start->rows; first += BPP_BATCH) {
        struct bpp_row rows[BPP_BATCH];
        int count = (int)lesser(start->rows - first, BPP_BATCH);
        for (int i = 0; i < count; i++) {
            rows[i] = (struct bpp_row){first + i, work.sets + (1 + i) * work.stride, work.rank + 1, BPP_CHANCES};
            bpp_guess(&work, &rows[i]);
        }
        for (int64_t round = 0; count > 0 && round < BPP_MOST_ROUNDS(work.rank); round++)
            count = bpp_round(&work, rows, count);
    }
    return POLYAD_OK;
}
