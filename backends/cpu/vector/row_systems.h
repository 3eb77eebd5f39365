/* Each row's normal equations: runs of its Khatri-Rao rows are gathered once, and go through the Gram kernel. */
#include "backends/cpu/vector/gram.h"
#include "backends/cpu/vector/vector.h"
#include "codelets/rows.h"

/* The row in hand. */
struct row_sums {
    polyad_view matrix; /* A in f64, with b in the row after it */
    polyad_view run;    /* the products that are not in it yet */
    scalar values[GRAM_RUN];
};

static size_t row_sums_bytes(const polyad_call *call)
{
    int64_t rank = ((const struct row_systems_arguments *)call->arguments)->rank;
    return (size_t)((rank + 1) * call->operands[MTTKRP_FACTORS].columns) * sizeof(double);
}

static size_t row_systems_workspace(const polyad_call *call)
{
    return row_sums_bytes(call) + GRAM_RUN * (size_t)call->operands[MTTKRP_FACTORS].columns * sizeof(scalar);
}

INLINE void gather_with(const polyad_call *call, int factor_count, int64_t first, struct row_sums *sums)
{
    const struct entry_format format = ((const struct row_systems_arguments *)call->arguments)->format;
    const polyad_view run = sums->run;
    const int64_t step = entry_bytes(format, factor_count);
    const char *entry = (const char *)call->operands[MTTKRP_ENTRIES].address + first * step;
    for (int64_t k = 0; k < run.rows; k++, entry += step) {
        const vector *rows[MTTKRP_MAX_FACTORS];
        rows[0] = vectors_at(&call->operands[MTTKRP_FACTORS], entry_row(entry, format, 0));
        for (int f = 1; f < factor_count; f++)
            rows[f] = vectors_at(&call->operands[MTTKRP_FACTORS + f], entry_row(entry, format, f));
        sums->values[k] = (scalar)entry_value(entry, format);
        for (int64_t v = 0; v < run.columns / VECTOR_LANES; v++) {
            vector product = rows[0][v];
            for (int f = 1; f < factor_count; f++)
                product *= rows[f][v];
            vectors_at(&run, k)[v] = product;
        }
    }
}

static void gather_run(const polyad_call *call, int64_t first, struct row_sums *sums)
{
    int factor_count = call->operand_count - MTTKRP_FACTORS;
    if (factor_count == 1)
        gather_with(call, 1, first, sums);
    else if (factor_count == 2)
        gather_with(call, 2, first, sums);
    else
        gather_with(call, factor_count, first, sums);
}

static void add_right_side(const struct row_sums *sums)
{
    double *b = (double *)sums->matrix.address + sums->matrix.rows * sums->matrix.stride;
    for (int64_t v = 0; v < sums->run.columns / VECTOR_LANES; v++) {
        /* Two sums, so that one addition need not wait for the last. */
        vector even = {0};
        vector odd = {0};
        int64_t k = 0;
        for (; k + 1 < sums->run.rows; k += 2) {
            even += sums->values[k] * vectors_at(&sums->run, k)[v];
            odd += sums->values[k + 1] * vectors_at(&sums->run, k + 1)[v];
        }
        if (k < sums->run.rows)
            even += sums->values[k] * vectors_at(&sums->run, k)[v];
        add_to_f64(b + v * VECTOR_LANES, even + odd);
    }
}

static void add_to_system(const polyad_view *matrix, scalar *system)
{
    for (int64_t i = 0; i <= matrix->rows; i++) {
        const double *from = (const double *)matrix->address + i * matrix->stride;
        scalar *to = system + system_row_start(i);
        int64_t length = i < matrix->rows ? i + 1 : i;
        int64_t j = 0;
        for (; j + VECTOR_LANES <= length; j += VECTOR_LANES)
            *(vector *)(to + j) += __builtin_convertvector(*(const f64_vector *)(from + j), vector);
        for (; j < length; j++)
            to[j] += (scalar)from[j];
    }
}

static void sum_entries(const polyad_call *call, int64_t first, int64_t end, struct row_sums *sums)
{
    memset(sums->matrix.address, 0, row_sums_bytes(call));
    for (; first < end; first += GRAM_RUN) {
        sums->run.rows = end - first < GRAM_RUN ? end - first : GRAM_RUN;
        gather_run(call, first, sums);
        gram_run(sums->matrix, sums->run);
        add_right_side(sums);
    }
}

static polyad_status row_systems(const polyad_call *call)
{
    const polyad_view *systems = &call->operands[MTTKRP_OUT];
    const struct segment *segments = call->operands[MTTKRP_SEGMENTS].address;
    int64_t segment_count = call->operands[MTTKRP_SEGMENTS].rows;
    int64_t rank = ((const struct row_systems_arguments *)call->arguments)->rank;
    int64_t columns = call->operands[MTTKRP_FACTORS].columns;
    struct row_sums sums = {
        .matrix = {call->workspace, POLYAD_F64, rank, columns, columns},
        .run = {(char *)call->workspace + row_sums_bytes(call), systems->type, 0, columns, columns}};
    memset(systems->address, 0, (size_t)(systems->rows * systems->columns) * sizeof(scalar));
    unsigned mode = flush_subnormals();
    for (int64_t s = 0, first = 0; s < segment_count; s++) {
        if (s + 1 < segment_count && segments[s + 1].row == segments[s].row)
            continue;
        sum_entries(call, first, segments[s].end, &sums);
        add_to_system(&sums.matrix, row_at(systems, segments[s].row));
        first = segments[s].end;
    }
    restore_subnormals(mode);
    return POLYAD_OK;
}
