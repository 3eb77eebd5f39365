/* What cp and nmf say about a model. */
#ifndef CLI_CP_REPORT_H
#define CLI_CP_REPORT_H

#include "cli/cp_run.h"

#include <jansson.h>

/* Whether the iterations ran out although a tolerance was to end them. */
bool fell_short(const cp_run *run);

/* The keys that describe the run's last model. */
json_t *model_json(const cp_run *run);

/* Those that all models of a run share, with the tensor's. */
json_t *run_json(const cp_run *run);

/* Prints the warning, if any, and the report as text or JSON. */
polyad_status report_model(const cp_run *run);

#endif
