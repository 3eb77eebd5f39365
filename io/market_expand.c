#include "io/market.h"
#include "io/text.h"

#include <inttypes.h>
#include <stdlib.h>
#include <sys/param.h>

/* An entry off the diagonal, moved below it. */
typedef struct folded {
    int32_t row, column;
    int64_t line;
    bool was_above;
} folded;

static int compare_folded(const void *left, const void *right)
{
    const folded *a = left, *b = right;
    if (a->row != b->row)
        return a->row < b->row ? -1 : 1;
    if (a->column != b->column)
        return a->column < b->column ? -1 : 1;
    return (a->line > b->line) - (a->line < b->line);
}

static polyad_status refuse_both_images(const polyad_input *input, const polyad_tensor *tensor, const int64_t *lines)
{
    const int32_t *rows = tensor->indices[0], *columns = tensor->indices[1];
    folded *sorted;
    POLYAD_TRY(polyad_allocate(&sorted, tensor->entries, sizeof *sorted, input->name));
    for (int64_t e = 0; e < tensor->entries; e++)
        sorted[e] = (folded){MAX(rows[e], columns[e]), MIN(rows[e], columns[e]), lines[e], rows[e] < columns[e]};
    qsort(sorted, (size_t)tensor->entries, sizeof *sorted, compare_folded);
    polyad_status status = POLYAD_OK;
    for (const folded *f = sorted + 1; f < sorted + tensor->entries && status == POLYAD_OK; f++)
        if (f->row == f[-1].row && f->column == f[-1].column && f->was_above != f[-1].was_above)
            status = polyad_text_fail(input, f->line,
                                      "this line and line %" PRId64 " give both (%d, %d) and (%d, %d), but a symmetric "
                                      "file implies one from the other. If it lists every entry, its kind is general",
                                      f[-1].line, f->row, f->column, f->column, f->row);
    polyad_free(sorted);
    return status;
}

/* Checks that the entries can be mirrored, and counts those that will be. */
static polyad_status count_images(const polyad_input *input, polyad_market_kind kind, const polyad_tensor *tensor,
                                  const int64_t *lines, int64_t *images)
{
    const int32_t *rows = tensor->indices[0], *columns = tensor->indices[1];
    const double *values = tensor->values;
    int64_t above = 0, below = 0;
    for (int64_t e = 0; e < tensor->entries; e++) {
        above += rows[e] < columns[e];
        below += rows[e] > columns[e];
        for (int64_t i = e * kind.parts; i < (e + 1) * kind.parts && rows[e] == columns[e]; i++)
            if (kind.symmetry == POLYAD_SKEW_SYMMETRIC && (!values || values[i] != 0))
                return polyad_text_fail(input, lines[e],
                                        "found %g on the diagonal of a skew-symmetric matrix, expected 0",
                                        values ? values[i] : 1);
    }
    *images = above + below;
    return above && below ? refuse_both_images(input, tensor, lines) : POLYAD_OK;
}

static void replace_memory(polyad_tensor_file *file, double *values)
{
    polyad_free(file->memory);
    file->memory = values;
    file->line_numbers = NULL;
    file->tensor.values = values;
}

/* What a part of the value at (i, j) is multiplied by to give that at (j, i). */
static double mirror_sign(polyad_market_kind kind, int part)
{
    return kind.symmetry == POLYAD_SKEW_SYMMETRIC || (kind.symmetry == POLYAD_HERMITIAN && part == 1) ? -1 : 1;
}

polyad_status polyad_market_expand_entries(const polyad_input *input, polyad_market_kind kind, const int64_t *lines,
                                           polyad_tensor_file *file)
{
    polyad_tensor *tensor = &file->tensor;
    int64_t images = 0, parts = kind.parts;
    if (kind.symmetry != POLYAD_GENERAL)
        POLYAD_TRY(count_images(input, kind, tensor, lines, &images));
    if (!images && tensor->values)
        return POLYAD_OK;
    int64_t total = tensor->entries + images;
    double *values;
    POLYAD_TRY(polyad_allocate(&values, total, (size_t)parts * sizeof(double) + 2 * sizeof(int32_t), input->name));
    int32_t *rows = (int32_t *)(values + total * parts), *columns = rows + total;
    for (int64_t e = 0, image = tensor->entries; e < tensor->entries; e++) {
        rows[e] = ((const int32_t *)tensor->indices[0])[e];
        columns[e] = ((const int32_t *)tensor->indices[1])[e];
        for (int64_t i = e * parts; i < (e + 1) * parts; i++)
            values[i] = tensor->values ? ((const double *)tensor->values)[i] : 1;
        if (!images || rows[e] == columns[e])
            continue;
        rows[image] = columns[e];
        columns[image] = rows[e];
        for (int part = 0; part < parts; part++)
            values[image * parts + part] = mirror_sign(kind, part) * values[e * parts + part];
        image++;
    }
    replace_memory(file, values);
    tensor->indices[0] = rows;
    tensor->indices[1] = columns;
    tensor->entries = total;
    return POLYAD_OK;
}

static int64_t first_row_of(const polyad_triangle *at)
{
    return at->column + (at->kind.symmetry == POLYAD_SKEW_SYMMETRIC);
}

polyad_triangle polyad_triangle_begin(polyad_market_kind kind, int64_t size)
{
    polyad_triangle at = {.kind = kind, .size = size};
    at.row = first_row_of(&at);
    return at;
}

/* Or -1. */
static int64_t cell_in(const polyad_block *block, int64_t row, int64_t column)
{
    row -= block->first[0];
    column -= block->first[1];
    bool inside = row >= 0 && row < block->shape[0] && column >= 0 && column < block->shape[1];
    return inside ? row + column * block->shape[0] : -1;
}

void polyad_triangle_place(polyad_triangle *at, const double *listed, int64_t count, const polyad_block *block,
                           double *values)
{
    int parts = at->kind.parts;
    for (; count > 0 && at->row < at->size; count--) {
        int64_t image = cell_in(block, at->column, at->row), cell = cell_in(block, at->row, at->column);
        for (int part = 0; part < parts; part++, listed++) {
            if (image >= 0)
                values[image * parts + part] = mirror_sign(at->kind, part) * *listed;
            if (cell >= 0)
                values[cell * parts + part] = *listed;
        }
        if (++at->row == at->size) {
            at->column++;
            at->row = first_row_of(at);
        }
    }
}

polyad_status polyad_market_expand_triangle(const polyad_input *input, polyad_market_kind kind,
                                            polyad_tensor_file *file)
{
    int64_t size = file->tensor.shape[0];
    double *values;
    POLYAD_TRY(polyad_allocate(&values, size * size, (size_t)kind.parts * sizeof *values, input->name));
    polyad_triangle at = polyad_triangle_begin(kind, size);
    polyad_triangle_place(&at, file->tensor.values, file->tensor.entries, &(polyad_block){.shape = {size, size}},
                          values);
    replace_memory(file, values);
    file->tensor.entries = size * size;
    return POLYAD_OK;
}
