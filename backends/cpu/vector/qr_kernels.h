/* Defines what qr.h declares. */
#include "backends/cpu/vector/qr.h"
#include "backends/cpu/vector/qr_sweep.h"

#include "backends/team/cholesky.h"
#include "backends/team/reveal.h"
#include "backends/team/solve.h"

static size_t bytes_for(const polyad_call *call, int factors, bool with_square)
{
    return (size_t)polyad_qr_work_scalars(&QR, &call->operands[factors], with_square) * sizeof(scalar);
}

size_t QR_KERNEL(work_bytes)(const polyad_call *call)
{
    return bytes_for(call, QR_FACTORS, false);
}

size_t QR_KERNEL(add_bytes)(const polyad_call *call)
{
    int sample_rows = polyad_qr_swept_together(&call->operands[QR_FACTORS]) * QR_SWEEP_ROWS / QR.parts;
    return bytes_for(call, QR_FACTORS, false) + (size_t)sample_rows * (size_t)COLUMNS(QR_FACTORS) * sizeof(scalar);
}

size_t QR_KERNEL(reveal_bytes)(const polyad_call *call)
{
    return bytes_for(call, QR_FACTORS, QR.pivoting != QR_UNPIVOTED);
}

size_t QR_KERNEL(solve_bytes)(const polyad_call *call)
{
    return bytes_for(call, QR_SOLVE_FACTORS, true);
}

polyad_status QR_KERNEL(add)(const polyad_call *call)
{
    int indices[QR_MOST_SWEPT], count = 0, together = polyad_qr_swept_together(&call->operands[QR_FACTORS]);
    for (int index = 0; index < ROWS(QR_LABELS); index++) {
        if (QR.pivoting == QR_PIVOTED && QR.parent_span && parent_at(call, index).labels[QR_RANK] == QR_UNNEEDED)
            TEAM_AT(int, QR_LABELS, (long)index, QR_RANK) = QR_UNNEEDED;
        else
            indices[count++] = index;
        if (count == together || (count && index + 1 == ROWS(QR_LABELS))) {
            add_samples(call, indices, count);
            count = 0;
        }
    }
    return POLYAD_OK;
}

polyad_status QR_KERNEL(gram)(const polyad_call *call)
{
    for (int index = 0; index < ROWS(QR_LABELS); index++)
        sum_gram(call, index, call->workspace);
    return POLYAD_OK;
}

polyad_status QR_KERNEL(cholesky)(const polyad_call *call)
{
    for (int index = 0; index < ROWS(QR_LABELS); index++)
        cholesky_factor(call, index, call->workspace);
    return POLYAD_OK;
}

polyad_status QR_KERNEL(reveal)(const polyad_call *call)
{
    for (int index = 0; index < ROWS(QR_LABELS); index++) {
        struct factor f = factor_at(call, QR_FACTORS, index, call->workspace);
        if (f.labels[QR_RANK] == QR_UNNEEDED)
            continue;
        count_rank(call, f);
        if (QR.pivoting != QR_UNPIVOTED)
            reveal_rank(call, f);
    }
    return POLYAD_OK;
}

polyad_status QR_KERNEL(solve)(const polyad_call *call)
{
    for (int index = 0; index < ROWS(QR_SOLVE_LABELS); index++)
        solve_factor(call, index, call->workspace);
    return POLYAD_OK;
}

polyad_status QR_KERNEL(basis)(const polyad_call *call)
{
    for (int index = 0; index < ROWS(0) / QR.window; index++)
        extract_basis(call, index);
    return POLYAD_OK;
}
