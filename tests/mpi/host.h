/* A program that runs under mpirun, and tries the library on communicators of several sizes. */
#ifndef TESTS_MPI_HOST_H
#define TESTS_MPI_HOST_H

#include <polyad/polyad.h>

/* Ends all ranks unless the condition holds. */
#define require(condition) require_at((condition), #condition, __FILE__, __LINE__)
#define require_ok(call) require((call) == POLYAD_OK)
#define require_failure(call, status, words) require((call) == (status) && message_has(words))

void require_at(bool condition, const char *text, const char *file, int line);
bool message_has(const char *words);

/* Each is collective. */
void try_setup_calls(polyad_context *context);
void try_graphs(polyad_context *context);
void try_als(polyad_context *context);
void try_qr(polyad_context *context);
void try_cp(polyad_context *context);
void try_files(polyad_context *context);
void try_faults(polyad_context *context);

#endif
