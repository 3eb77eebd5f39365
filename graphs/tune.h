/* What the tuning of CP and of ALS share. */
#ifndef GRAPHS_TUNE_H
#define GRAPHS_TUNE_H

#include <polyad/context.h>

/* Where the context puts every job, whatever its size. Fails if that is not one kind of device. */
polyad_status polyad_place_for_tuning(const polyad_context *context, polyad_placement *placement);

#endif
