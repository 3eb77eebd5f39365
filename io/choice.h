/* Choosing among the named arrays of a file: the one that is wanted, or the only one. */
#ifndef IO_CHOICE_H
#define IO_CHOICE_H

#include <polyad/io.h>

#define POLYAD_ARRAY_NAME_BYTES 256

/* Set `wanted`, which may be NULL, and zero the rest. */
typedef struct polyad_choice {
    const char *wanted;
    int64_t count;
    bool found;
    char chosen[POLYAD_ARRAY_NAME_BYTES];
    char list[640];
} polyad_choice;

/* Whether a message would still show another array's shape and type. */
bool polyad_choice_has_room(const polyad_choice *choice);

void polyad_choice_offer(polyad_choice *choice, const char *name, int dimensions, const int64_t *shape,
                         const char *type);

/* Fails, giving only the cause and the list, unless one array is chosen. */
polyad_status polyad_choice_settle(const polyad_choice *choice);

#endif
