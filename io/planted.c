/* Writes a planted tensor piece by piece, so that its size does not matter to the memory. */
#include "io/npy.h"
#include "io/replace.h"

#include <errno.h>
#include <float.h>
#include <inttypes.h>
#include <locale.h>
#include <stdio.h>
#include <string.h>
#include <sys/param.h>
#include <sys/statvfs.h>

enum {
    CHUNK_ENTRIES = 1 << 11,
    PIECE_CHUNKS = 1 << 7,
    PIECE_ENTRIES = PIECE_CHUNKS * CHUNK_ENTRIES,
    PRINTING_BYTES = 2000 /* printing an entry takes as long as passing over so many */
};

typedef struct source {
    polyad_context *context;
    polyad_planted *planted;
    int64_t *entries;
} source;

typedef struct printing {
    const polyad_tensor *piece;
    locale_t plain;
    char *text;
    size_t room; /* for each chunk */
    size_t lengths[PIECE_CHUNKS];
} printing;

static polyad_status system_failure(void)
{
    return polyad_fail(POLYAD_ERROR_FILE, "%s", strerror(errno));
}

static polyad_status put(FILE *stream, const void *bytes, size_t count)
{
    return fwrite(bytes, 1, count, stream) == count ? POLYAD_OK : system_failure();
}

static polyad_status print_chunk(void *argument, int64_t chunk)
{
    printing *job = argument;
    const polyad_tensor *piece = job->piece;
    char *text = job->text + (size_t)chunk * job->room;
    bool single = piece->value_type == POLYAD_F32;
    size_t length = 0;
    locale_t earlier = uselocale(job->plain);
    for (int64_t e = chunk * CHUNK_ENTRIES; e < MIN((chunk + 1) * CHUNK_ENTRIES, piece->entries); e++) {
        for (int n = 0; n < piece->order; n++)
            length += (size_t)snprintf(text + length, job->room - length, "%" PRId32 " ",
                                       ((const int32_t *)piece->indices[n])[e] + 1);
        length +=
            (size_t)snprintf(text + length, job->room - length, "%.*g\n", single ? FLT_DECIMAL_DIG : DBL_DECIMAL_DIG,
                             single ? ((const float *)piece->values)[e] : ((const double *)piece->values)[e]);
    }
    uselocale(earlier);
    job->lengths[chunk] = length;
    return POLYAD_OK;
}

static polyad_status put_text(polyad_context *context, FILE *stream, const polyad_tensor *piece)
{
    size_t line_bytes = (size_t)piece->order * sizeof "2147483647" + sizeof "-1.2345678901234567e-308\n";
    printing job = {.piece = piece, .room = CHUNK_ENTRIES * line_bytes};
    int64_t chunks = howmany(piece->entries, CHUNK_ENTRIES);
    POLYAD_TRY(polyad_allocate(&job.text, chunks, job.room, "the text"));
    job.plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    polyad_status status = job.plain ? POLYAD_OK : system_failure();
    if (job.plain) {
        status = polyad_for_each(context, "print entries", chunks, PRINTING_BYTES * (double)piece->entries, print_chunk,
                                 &job);
        freelocale(job.plain);
    }
    for (int64_t c = 0; c < chunks && status == POLYAD_OK; c++)
        status = put(stream, job.text + (size_t)c * job.room, job.lengths[c]);
    polyad_free(job.text);
    return status;
}

/* A slip in a shape should not fill the disk before it fails. */
static polyad_status put_npy_header(FILE *stream, const polyad_tensor *tensor)
{
    double bytes = (double)polyad_type_size(tensor->value_type);
    for (int n = 0; n < tensor->order; n++)
        bytes *= (double)tensor->shape[n];
    struct statvfs disk;
    if (fstatvfs(fileno(stream), &disk) == 0 && disk.f_blocks > 0 &&
        bytes > (double)disk.f_bavail * (double)disk.f_frsize)
        return polyad_fail(POLYAD_ERROR_FILE, "it needs %.1f GB, but the disk has %.1f GB free", bytes / 1e9,
                           (double)disk.f_bavail * (double)disk.f_frsize / 1e9);
    char header[POLYAD_NPY_HEADER_BYTES];
    return put(stream, header, polyad_npy_format_header(tensor->value_type, tensor->order, tensor->shape, header));
}

static polyad_status put_pieces(FILE *stream, const source *from)
{
    polyad_tensor piece;
    POLYAD_TRY(polyad_planted_next(from->planted, PIECE_ENTRIES, &piece));
    bool dense = piece.storage == POLYAD_DENSE_C;
    if (dense)
        POLYAD_TRY(put_npy_header(stream, &piece));
    while (piece.entries) {
        POLYAD_TRY(dense ? put(stream, piece.values, (size_t)piece.entries * polyad_type_size(piece.value_type))
                         : put_text(from->context, stream, &piece));
        *from->entries += piece.entries;
        POLYAD_TRY(polyad_planted_next(from->planted, PIECE_ENTRIES, &piece));
    }
    return POLYAD_OK;
}

static polyad_status write_draft(const char *draft, const void *content)
{
    FILE *stream = fopen(draft, "wbxe");
    if (!stream)
        return system_failure();
    polyad_status status = put_pieces(stream, content);
    return fclose(stream) != 0 && status == POLYAD_OK ? system_failure() : status;
}

polyad_status polyad_planted_write(polyad_context *context, const char *path, polyad_planted *planted, int64_t *entries)
{
    if (!context || !path || !planted || !entries)
        return polyad_fail(POLYAD_ERROR_ARGUMENT,
                           "writing needs a context, a path, a planted tensor and a count to fill in");
    *entries = 0;
    return polyad_replace_file(path, write_draft, &(source){context, planted, entries});
}
