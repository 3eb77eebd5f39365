/* Given a path, libzip would make a draft of its own, and write that a page at a time while the disk stands idle. */
#include "io/zip_draft.h"

#include "io/replace.h"

#include <errno.h>

static zip_int64_t fail(polyad_zip_draft *draft, int code)
{
    zip_error_set(&draft->error, code, errno);
    return -1;
}

static zip_int64_t begin(polyad_zip_draft *draft)
{
    draft->file = fopen(draft->path, "wxe");
    return draft->file ? setvbuf(draft->file, draft->buffer, _IOFBF, sizeof draft->buffer) : fail(draft, ZIP_ER_OPEN);
}

static zip_int64_t put(polyad_zip_draft *draft, const void *bytes, size_t count)
{
    off_t position = ftello(draft->file);
    if (fwrite(bytes, 1, count, draft->file) != count)
        return fail(draft, ZIP_ER_WRITE);
    if ((size_t)position % POLYAD_WRITEBACK_BYTES + count >= POLYAD_WRITEBACK_BYTES)
        polyad_start_writeback(fileno(draft->file));
    return (zip_int64_t)count;
}

static zip_int64_t end(polyad_zip_draft *draft)
{
    FILE *file = draft->file;
    draft->file = NULL;
    return file ? fclose(file) : 0;
}

static zip_int64_t serve(void *argument, void *data, zip_uint64_t length, zip_source_cmd_t command)
{
    polyad_zip_draft *draft = argument;
    const zip_source_args_seek_t *seek = data;
    switch (command) {
    case ZIP_SOURCE_SUPPORTS:
        return ZIP_SOURCE_SUPPORTS_WRITABLE;
    case ZIP_SOURCE_ERROR:
        return zip_error_to_data(&draft->error, data, length);
    case ZIP_SOURCE_BEGIN_WRITE:
        return begin(draft);
    case ZIP_SOURCE_WRITE:
        return put(draft, data, length);
    case ZIP_SOURCE_SEEK_WRITE:
        return fseeko(draft->file, seek->offset, seek->whence) == 0 ? 0 : fail(draft, ZIP_ER_WRITE);
    case ZIP_SOURCE_TELL_WRITE:
        return ftello(draft->file);
    case ZIP_SOURCE_COMMIT_WRITE:
        return end(draft) == 0 ? 0 : fail(draft, ZIP_ER_WRITE);
    case ZIP_SOURCE_ROLLBACK_WRITE:
        return end(draft);
    default: /* there is nothing to read */
        return 0;
    }
}

zip_t *polyad_zip_draft_open(polyad_zip_draft *draft)
{
    zip_source_t *source = zip_source_function_create(serve, draft, &draft->error);
    zip_t *zip = source ? zip_open_from_source(source, ZIP_CREATE | ZIP_TRUNCATE, &draft->error) : NULL;
    if (!zip)
        zip_source_free(source);
    return zip;
}
