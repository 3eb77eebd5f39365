/* Writes a planted tensor piece by piece, so that its size does not matter to the memory. */
#include "io/cells.h"
#include "io/npy_tensor.h"
#include "io/output.h"

#include <float.h>

enum {
    PIECE_ENTRIES = 1 << 18
};

typedef struct source {
    polyad_context *context;
    polyad_planted *planted;
    int64_t *entries;
} source;

static polyad_status put_pieces(polyad_output *output, const void *content)
{
    const source *from = content;
    polyad_tensor piece;
    POLYAD_TRY(polyad_planted_next(from->planted, PIECE_ENTRIES, &piece));
    if (polyad_is_dense(&piece))
        POLYAD_TRY(polyad_npy_put_header(output, &piece));
    int digits = piece.value_type == POLYAD_F32 ? FLT_DECIMAL_DIG : DBL_DECIMAL_DIG;
    while (piece.entries && !output->error) {
        if (polyad_is_dense(&piece))
            polyad_put(output, piece.values, (size_t)piece.entries * polyad_type_size(piece.value_type));
        else
            POLYAD_TRY(polyad_put_entry_lines(from->context, output, &piece, digits));
        *from->entries += piece.entries;
        POLYAD_TRY(polyad_planted_next(from->planted, PIECE_ENTRIES, &piece));
    }
    return POLYAD_OK;
}

polyad_status polyad_planted_write(polyad_context *context, const char *path, polyad_planted *planted, int64_t *entries)
{
    if (!context || !path || !planted || !entries)
        return polyad_fail(POLYAD_ERROR_ARGUMENT,
                           "writing needs a context, a path, a planted tensor and a count to fill in");
    *entries = 0;
    return polyad_output_write_all(&path, 1, put_pieces, &(source){context, planted, entries});
}
