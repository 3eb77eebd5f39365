#include "io/choice.h"

#include "io/cells.h"
#include "io/scan.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

bool polyad_choice_has_room(const polyad_choice *choice)
{
    return strlen(choice->list) + 1 < sizeof choice->list;
}

void polyad_choice_offer(polyad_choice *choice, const char *name, int dimensions, const int64_t *shape,
                         const char *type)
{
    size_t length = strlen(choice->list);
    snprintf(choice->list + length, sizeof choice->list - length, "%s%s (%s%s%s)", length ? ", " : "",
             polyad_quote(name, strlen(name)).text, polyad_format_shape(dimensions, shape).text, dimensions ? ", " : "",
             type);
    choice->count++;
    if (choice->wanted && strcmp(choice->wanted, name) != 0)
        return;
    choice->found = true;
    snprintf(choice->chosen, sizeof choice->chosen, "%s", name);
}

polyad_status polyad_choice_settle(const polyad_choice *choice)
{
    const char *more = polyad_choice_has_room(choice) ? "" : "...";
    if (choice->wanted && !choice->found)
        return polyad_fail(POLYAD_ERROR_INPUT, "it has no array %s, only %s%s", choice->wanted, choice->list, more);
    if (!choice->wanted && choice->count != 1)
        return polyad_fail(POLYAD_ERROR_INPUT, "it has %" PRId64 " arrays; choose one with --array NAME: %s%s",
                           choice->count, choice->list, more);
    return POLYAD_OK;
}
