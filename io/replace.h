/* Writing a file so that a failure, a full disk or a kill leaves the earlier one whole. */
#ifndef IO_REPLACE_H
#define IO_REPLACE_H

#include <polyad/io.h>

/* Creates the file `draft`. A failure's message gives only the cause. */
typedef polyad_status polyad_file_writer(const char *draft, const void *content);

/* Has `writer` make a draft beside `path`, flushes that to the disk, and renames it. A link at `path` is followed. */
polyad_status polyad_replace_file(const char *path, polyad_file_writer *writer, const void *content);

/* Creates the draft of file number `index`. */
typedef polyad_status polyad_files_writer(const char *draft, int index, const void *content);

/* The same for files that belong together: none is renamed until all are on the disk. */
polyad_status polyad_replace_files(const char *const *paths, int count, polyad_files_writer *writer,
                                   const void *content);

enum {
    POLYAD_WRITEBACK_BYTES = 1 << 21
};

/* A writer may call this after each so many bytes, so that the disk starts on a draft while the rest is being made. */
void polyad_start_writeback(int descriptor);

#endif
