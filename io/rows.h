/* What reading a matrix by parts needs of the reader of rows. */
#ifndef IO_ROWS_H
#define IO_ROWS_H

#include <polyad/qr_io.h>

/* Fails unless the file is open, and has so many rows still to read. */
polyad_status polyad_row_file_check_left(const polyad_row_file *file, int64_t count);

/* A plain .npy file, whose rows can be passed over without being read. */
bool polyad_row_file_can_skip(const polyad_row_file *file);
void polyad_row_file_skip(polyad_row_file *file, int64_t count);

#endif
