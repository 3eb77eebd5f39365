#include "runtime/list.h"

#include <stdlib.h>
#include <string.h>

polyad_status polyad_list_reserve(void *items_address, int64_t *capacity, int64_t count, size_t size)
{
    if (count <= *capacity)
        return POLYAD_OK;
    void *items = NULL;
    memcpy(&items, items_address, sizeof items);
    int64_t grown = 2 * count + 6;
    items = reallocarray(items, (size_t)grown, size);
    if (!items)
        return polyad_fail(POLYAD_ERROR_MEMORY, "not enough memory to hold the graph");
    memcpy(items_address, &items, sizeof items);
    *capacity = grown;
    return POLYAD_OK;
}
