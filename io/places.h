/* Places to predict, from a file that was read as a tensor. */
#ifndef IO_PLACES_H
#define IO_PLACES_H

#include "io/formats.h"

/* Replaces a dense tensor with its missing places, keeps a sparse one's entries, and writes a line for each. */
polyad_status polyad_turn_into_places(const polyad_read_request *request, polyad_tensor_file *file);

#endif
