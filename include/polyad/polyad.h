/* All of polyad. */
#ifndef POLYAD_POLYAD_H
#define POLYAD_POLYAD_H

#include <polyad/als.h>
#include <polyad/als_io.h>
#include <polyad/backend.h>
#include <polyad/build.h>
#include <polyad/builder.h>
#include <polyad/builtin.h>
#include <polyad/cp.h>
#include <polyad/cp_plan.h>
#include <polyad/io.h>
#include <polyad/labels.h>
#include <polyad/plan.h>
#include <polyad/planted.h>
#include <polyad/qr.h>
#include <polyad/qr_graph.h>
#include <polyad/qr_io.h>
#include <polyad/ranks.h>
#include <polyad/sizes.h>
#include <polyad/spec.h>
#include <polyad/trace.h>

#endif
