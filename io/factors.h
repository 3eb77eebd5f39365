/* CP models as a text file for each factor, as SPLATT and PLANC write them. */
#ifndef IO_FACTORS_H
#define IO_FACTORS_H

#include "io/formats.h"

/* If `path` is a folder or a stem of such files, gives the first of them, in `room`. Otherwise gives `path`. */
const char *polyad_first_factor_file(const char *path, polyad_path *room);

/* Whether a model may be read, and the input has the name of such a file. */
bool polyad_is_factor_file(const polyad_read_request *request);

#endif
