#ifndef GRAPHS_ALS_MODEL_H
#define GRAPHS_ALS_MODEL_H

#include <polyad/als.h>

/* Checks the sizes and the type, and that the factors exist. `name` begins the message. */
polyad_status polyad_als_check_model(const polyad_als_model *model, const char *name);

polyad_als_loss polyad_als_default_loss(void);

#endif
