#ifndef GRAPHS_CP_MODEL_H
#define GRAPHS_CP_MODEL_H

#include <polyad/cp.h>

/* Checks a model's description, not its values. Messages call it `name`. */
polyad_status polyad_check_model(const polyad_cp_model *model, const char *name);

/* Also that it has the tensor's shape. */
polyad_status polyad_check_fits_tensor(const polyad_cp_model *model, const char *name, const polyad_tensor *tensor);

/* The bytes of a model's factors. */
double polyad_model_bytes(const polyad_cp_model *model);

#endif
