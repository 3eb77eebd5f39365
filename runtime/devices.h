/* Finding devices, and choosing among them. */
#ifndef RUNTIME_DEVICES_H
#define RUNTIME_DEVICES_H

#include <polyad/context.h>

polyad_placement polyad_cpu_placement(const polyad_context *context);

#endif
