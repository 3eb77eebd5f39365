/* matio, loaded on first use: with HDF5 it brings some thirty libraries, which would slow the start of every run. */
#ifndef IO_MATLAB_LOADER_H
#define IO_MATLAB_LOADER_H

#include <matio.h>
#include <polyad/status.h>

#define MATIO_FUNCTIONS(EACH) \
    EACH(Mat_Open) \
    EACH(Mat_CreateVer) \
    EACH(Mat_Close) EACH(Mat_VarReadNextInfo) EACH(Mat_VarRead) EACH(Mat_VarCreate) EACH(Mat_VarWrite) \
        EACH(Mat_VarFree)

#define MATIO_MEMBER(name) __typeof__(name) *(name);

typedef struct polyad_matio {
    MATIO_FUNCTIONS(MATIO_MEMBER)
} polyad_matio;

/* HDF5 is not safe for threads, so they take turns. Leave unless this fails. */
polyad_status polyad_matio_enter(polyad_matio *matio);
void polyad_matio_leave(void);

#endif
