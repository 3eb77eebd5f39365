/* matio, loaded on first use: with HDF5 it brings some thirty libraries, which would slow the start of every run. */
#ifndef IO_MATLAB_LOADER_H
#define IO_MATLAB_LOADER_H

#include <matio.h>
#include <polyad/status.h>

#define MATIO_FUNCTIONS(EACH) \
    EACH(Mat_Open) \
    EACH(Mat_CreateVer) \
    EACH(Mat_GetVersion) \
    EACH(Mat_VarReadInfo) \
    EACH(Mat_VarReadData) \
    EACH(Mat_VarReadDataLinear) \
    EACH(Mat_Close) EACH(Mat_VarReadNextInfo) EACH(Mat_VarRead) EACH(Mat_VarCreate) EACH(Mat_VarWrite) EACH(Mat_VarFree)

#define MATIO_MEMBER(name) __typeof__(name) *(name);

typedef struct polyad_matio {
    MATIO_FUNCTIONS(MATIO_MEMBER)
    /* HDF5's H5Eset_auto2, if matio has HDF5, and the error printer that is switched off meanwhile. */
    int (*set_printer)(int64_t stack, void *printer, void *argument);
    void *printer, *printer_argument;
} polyad_matio;

/* HDF5 is not safe for threads, so they take turns. Leave unless this fails. */
polyad_status polyad_matio_enter(polyad_matio *matio);
void polyad_matio_leave(const polyad_matio *matio);

#endif
