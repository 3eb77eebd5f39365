/* What reading a matrix by parts needs of the reader of rows. */
#ifndef IO_ROWS_H
#define IO_ROWS_H

#include <polyad/qr_io.h>

/* polyad_row_file_open_as; but if `spills`, a dense matrix that cannot be streamed goes into a temporary file. */
polyad_status polyad_row_file_begin(const char *path, const polyad_read_options *options, bool spills,
                                    polyad_row_file *file);

/* Collective: whether rank 0's file can skip, and is on all ranks. Elsewhere the file is not open yet. */
polyad_status polyad_row_file_is_shared(polyad_context *context, const char *path, const polyad_row_file *file,
                                        bool *is_shared);

/* Fails unless the file is open, and has so many rows still to read. */
polyad_status polyad_row_file_check_left(const polyad_row_file *file, int64_t count);

/* A plain .npy file, whose rows can be passed over without being read. */
bool polyad_row_file_can_skip(const polyad_row_file *file);
void polyad_row_file_skip(polyad_row_file *file, int64_t count);

#endif
