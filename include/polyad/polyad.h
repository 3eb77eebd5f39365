/*
 * All of polyad, but for mpi.h and fortran.h. These rules hold wherever a declaration says nothing else.
 *
 * - A call that can fail returns a polyad_status, and polyad_error_message says why. It never prints or exits.
 * - A pointer may be NULL only where that is stated. Arrays stay the caller's, and are not used after the call.
 * - `_create` stores a new handle, or NULL if it fails. `_destroy` frees one, and allows NULL. A handle is for one
 *   thread at a time, but threads may share a context.
 * - `_free` frees the arrays of a struct that the library filled in, and allows one that is zeroed.
 * - Begin a struct with its `_init` if it has one, and otherwise with zeros. Later releases add members in place of
 *   `reserved`, and at the end of structs that only the library makes and passes to a callback. Enums may gain values.
 * - Rows, modes and indices count from 0, and matrices are stored row after row. Messages count modes from 1.
 */
#ifndef POLYAD_POLYAD_H
#define POLYAD_POLYAD_H

#include <polyad/als.h>
#include <polyad/als_io.h>
#include <polyad/backend.h>
#include <polyad/build.h>
#include <polyad/builder.h>
#include <polyad/builtin.h>
#include <polyad/codelet.h>
#include <polyad/context.h>
#include <polyad/cp.h>
#include <polyad/cp_plan.h>
#include <polyad/device.h>
#include <polyad/graph.h>
#include <polyad/io.h>
#include <polyad/labels.h>
#include <polyad/memory.h>
#include <polyad/plan.h>
#include <polyad/planted.h>
#include <polyad/qr.h>
#include <polyad/qr_graph.h>
#include <polyad/qr_io.h>
#include <polyad/ranks.h>
#include <polyad/recommend.h>
#include <polyad/sizes.h>
#include <polyad/spec.h>
#include <polyad/status.h>
#include <polyad/tensor.h>
#include <polyad/trace.h>

#endif
