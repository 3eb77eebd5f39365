/* MATLAB's .mat files. read.c and write.c use matio; in a build without it, absent.c refuses them. */
#ifndef IO_MATLAB_MATLAB_H
#define IO_MATLAB_MATLAB_H

#include "io/formats.h"
#include "io/image.h"

/* The first releases that wrote version 7.3 called it 7.0. */
#define POLYAD_MATLAB_HDF5_MAGIC "MATLAB 7."

/* Of version 5: the text that opens a file, and the type and length that open each element. */
#define POLYAD_MATLAB_HEADER_BYTES 128
#define POLYAD_MATLAB_TAG_BYTES 8

/* Fails, giving only the cause, if a file of version 4 or 5 is cut off or damaged. */
polyad_status polyad_matlab_check(const polyad_image *image);

/* Appends to `plain` a file of version 5 with only this variable, from 0, of a checked file, where it is compressed. */
polyad_status polyad_matlab_inflate(const polyad_image *image, int64_t variable, polyad_image *plain);

polyad_status polyad_matlab_read(const polyad_read_request *request, polyad_tensor_file *file);
polyad_status polyad_matlab_write(const polyad_write_request *request);

#endif
