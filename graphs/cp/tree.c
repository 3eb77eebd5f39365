#include "graphs/cp/tree.h"

struct grower {
    polyad_context *context;
    const struct tree_request *request;
    struct tree *tree;
};

const struct axis *polyad_tree_axis(const struct tree *tree, struct matrix_name name)
{
    return name.kind == MATRIX_FACTOR ? &tree->modes[name.index] : &tree->tuples[name.index];
}

struct matrix_name polyad_tree_pass(const struct tree *tree, int mode)
{
    int group = tree->group_of[mode];
    bool alone = tree->grouping.groups[group].mode_count == 1;
    return alone ? (struct matrix_name){MATRIX_FACTOR, mode} : (struct matrix_name){MATRIX_PARTIAL, group};
}

static polyad_status make_mode_axis(void *argument, int64_t mode)
{
    const struct grower *grower = argument;
    return polyad_axis_from_counts(&grower->tree->modes[mode], (int)mode, grower->request->census->slice_counts[mode],
                                   grower->request->census->slice_kinds[mode], grower->request->tensor->shape[mode]);
}

static polyad_status make_tuple_axis(void *argument, int64_t index)
{
    const struct grower *grower = argument;
    struct tree *tree = grower->tree;
    struct group group = tree->grouping.groups[index];
    struct axis axis = polyad_group_axis(group, tree->order);
    for (int i = 0; i < axis.mode_count; i++)
        tree->group_of[axis.modes[i]] = (int)index;
    if (group.mode_count == 1)
        return POLYAD_OK;
    tree->tuples[index] = axis;
    return polyad_axis_from_tuples(&tree->tuples[index], grower->request->tensor, tree->modes);
}

/* Inserts an input so that the longest come first. */
static void add_input(const struct tree *tree, struct contraction *contraction, struct matrix_name name)
{
    int64_t rows = polyad_tree_axis(tree, name)->rows;
    int place = contraction->input_count++;
    for (; place > 0 && polyad_tree_axis(tree, contraction->inputs[place - 1])->rows < rows; place--)
        contraction->inputs[place] = contraction->inputs[place - 1];
    contraction->inputs[place] = name;
}

/* Over the tensor's entries if `tuples` is NULL, else over those tuples. */
static struct row_source row_source(const struct tree *tree, const struct axis *tuples, struct matrix_name name)
{
    const struct axis *axis = polyad_tree_axis(tree, name);
    struct row_source source = {.rows = axis->rows, .axis = tuples ? NULL : axis};
    for (int i = 0; tuples && name.kind == MATRIX_FACTOR && i < tuples->mode_count; i++)
        if (tuples->modes[i] == name.index)
            source.list = tuples->members[i];
    return source;
}

static polyad_status lay_out(const struct grower *grower, struct matrix_name name, const struct axis *tuples)
{
    const struct tree_request *wanted = grower->request;
    struct contraction *contraction = &grower->tree->contractions[name.kind][name.index];
    /* A factor's rows also go through a product and a Gram matrix. */
    double row_cost = (double)wanted->row_bytes * (name.kind == MATRIX_FACTOR ? 0.5 + (double)wanted->rank / 24 : 0.25);
    struct layout_request request = {.tensor = tuples ? NULL : wanted->tensor,
                                     .reading = wanted->census->reading,
                                     .entries = tuples ? tuples->rows : wanted->tensor->entries,
                                     .out = row_source(grower->tree, tuples, name),
                                     .factor_count = contraction->input_count,
                                     .row_bytes = wanted->row_bytes,
                                     .result_row_bytes = wanted->result_row_bytes,
                                     .row_cost =
                                         row_cost * (double)wanted->result_row_bytes / (double)wanted->row_bytes,
                                     .style = wanted->style};
    for (int i = 0; i < contraction->input_count; i++)
        request.factors[i] = row_source(grower->tree, tuples, contraction->inputs[i]);
    return polyad_layout_make(grower->context, &request, &contraction->layout);
}

/* A group's table, or a mode's MTTKRP from its group's partial result. */
static polyad_status contract_tuples(const struct grower *grower, int group, struct matrix_name name)
{
    struct tree *tree = grower->tree;
    struct contraction *contraction = &tree->contractions[name.kind][name.index];
    const struct axis *tuples = &tree->tuples[group];
    if (contraction->input_count)
        return POLYAD_OK;
    for (int i = 0; i < tuples->mode_count; i++) {
        bool is_result = name.kind == MATRIX_FACTOR && name.index == tuples->modes[i];
        add_input(tree, contraction,
                  is_result ? (struct matrix_name){MATRIX_PARTIAL, group}
                            : (struct matrix_name){MATRIX_FACTOR, tuples->modes[i]});
    }
    return lay_out(grower, name, tuples);
}

static polyad_status contract_entries(const struct grower *grower, int group, struct matrix_name name)
{
    struct tree *tree = grower->tree;
    struct contraction *contraction = &tree->contractions[name.kind][name.index];
    if (contraction->input_count)
        return POLYAD_OK;
    for (int mode = 0; mode < tree->order; mode++) {
        int other = tree->group_of[mode];
        struct matrix_name table = {MATRIX_TABLE, other};
        if (other == group)
            continue;
        if (!tree->grouping.groups[other].tabled) {
            add_input(tree, contraction, (struct matrix_name){MATRIX_FACTOR, mode});
        } else if (mode == tree->grouping.groups[other].first_mode) {
            add_input(tree, contraction, table);
            POLYAD_TRY(contract_tuples(grower, other, table));
        }
    }
    return lay_out(grower, name, NULL);
}

polyad_status polyad_tree_choose(polyad_context *context, const struct tree_request *request, double most_bytes,
                                 struct tree *tree)
{
    const polyad_tensor *tensor = request->tensor;
    struct grower grower = {context, request, tree};
    tree->order = tensor->order;
    double slices = 0;
    for (int mode = 0; mode < tree->order; mode++)
        slices += (double)tensor->shape[mode];
    POLYAD_TRY(polyad_for_each(context, "order slices", tree->order, 40 * slices, make_mode_axis, &grower));
    POLYAD_TRY(polyad_choose_grouping(context, tensor, tree->modes, request->row_bytes, most_bytes, &tree->grouping));
    return polyad_for_each(context, "order fibres", tree->grouping.count,
                           50 * (double)tensor->entries * (tree->order - tree->grouping.count), make_tuple_axis,
                           &grower);
}

polyad_status polyad_tree_lay_out(polyad_context *context, const struct tree_request *request, struct tree *tree)
{
    struct grower grower = {context, request, tree};
    for (int mode = 0; mode < tree->order; mode++) {
        if (!(request->wanted_modes >> mode & 1))
            continue;
        struct matrix_name pass = polyad_tree_pass(tree, mode);
        POLYAD_TRY(contract_entries(&grower, tree->group_of[mode], pass));
        if (pass.kind == MATRIX_PARTIAL)
            POLYAD_TRY(contract_tuples(&grower, tree->group_of[mode], (struct matrix_name){MATRIX_FACTOR, mode}));
    }
    return POLYAD_OK;
}

void polyad_tree_free_contractions(struct tree *tree)
{
    for (int i = 0; i < POLYAD_MAX_ORDER; i++) {
        polyad_axis_free(&tree->tuples[i]);
        for (int kind = 0; kind < MATRIX_KINDS; kind++)
            polyad_layout_free(&tree->contractions[kind][i].layout);
    }
}

void polyad_tree_free(struct tree *tree)
{
    polyad_tree_free_contractions(tree);
    for (int mode = 0; mode < POLYAD_MAX_ORDER; mode++)
        polyad_axis_free(&tree->modes[mode]);
}
