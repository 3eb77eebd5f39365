/* The items with the largest scores, for each of many queries. */
#ifndef CODELETS_BEST_ITEMS_H
#define CODELETS_BEST_ITEMS_H

#include <polyad/codelet.h>

/* Items come in panels of so many: one word has a bit for each. */
enum {
    PANEL_ITEMS = 64
};

enum best_items_operand {
    BEST_ITEMS,    /* queries by length, i32: best first, the lower of two equals first, and then -1 */
    BEST_SCORES,   /* likewise: the item's bias and the dot product of its factor with the query; and then 0 */
    BEST_QUERIES,  /* queries by rank + 1: a factor, and a bound on its norm */
    BEST_SPANS,    /* queries by 2, i64: where its excluded items begin and end */
    BEST_EXCLUDED, /* i32 */
    BEST_ORDER,    /* items by 2, i32: the item at this place in the panels, and the place of this item */
    BEST_BOUNDS,   /* panels by 2: no norm and no bias from this panel on is larger, even after rounding */
    BEST_PANELS    /* for each panel, `rank` rows of the factors' elements and one of biases, by PANEL_ITEMS */
};

/* A query ends at the first panel whose bounds rule out a better item, so it pays to put large norms first. */
extern const polyad_codelet polyad_codelet_best_items;

#endif
