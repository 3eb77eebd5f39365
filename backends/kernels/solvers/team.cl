/*
 * A team of threads shares a row of the block that is operand 0, with a thread for each column, and a group holds as
 * many teams as fit. A thread keeps its element in a register, in f64 whatever the block's type, and shows it to its
 * team through shared memory.
 */
struct member {
    long row;
    int column;
    int leader;      /* the number in the group of the team's first thread */
    int has_element; /* it is within the block */
    int rank;        /* zero unless the element is of a component that lives, so that the others skip every sum */
};

/* The operand `matrix` has a zero diagonal for what has vanished. */
DEVICE struct member join_team(PARAMETERS, int matrix, int rank)
{
    int teams = GROUP_SIZE / COLUMNS(0);
    int team = IN_GROUP / COLUMNS(0);
    struct member me;
    me.row = GROUP * teams + team;
    me.column = IN_GROUP % COLUMNS(0);
    me.leader = IN_GROUP - me.column;
    me.has_element = team < teams && me.row < ROWS(0);
    me.rank = me.has_element && me.column < rank && AT(const double, matrix, me.column, me.column) != 0 ? rank : 0;
    return me;
}

#define SOLVE_RANK ((int)ROWS(SOLVE_PREPARED) - 1)
#define SOLVE_STEPS (arguments.integers[0])
#define IS_NONNEGATIVE (arguments.integers[1])
#define L1_PENALTY (arguments.reals[0])

/* In the thread's column of `prepared`. */
#define PREPARED(me, k) AT(const double, SOLVE_PREPARED, k, (me).column)

DEVICE double own_element(PARAMETERS, struct member me, int operand)
{
    return me.rank ? (double)AT(const scalar, operand, me.row, me.column) : 0;
}

DEVICE void store_element(PARAMETERS, struct member me, int operand, double value)
{
    if (me.has_element)
        AT(scalar, operand, me.row, me.column) = me.rank ? (scalar)value : 0;
}

DEVICE double positive_part(double value)
{
    return value > 0 ? value : 0;
}

/* Sets a group's shared array, once all threads have read what it held. */
#define SHOW(array, value) \
    do { \
        BARRIER(); \
        (array)[IN_GROUP] = (value); \
        BARRIER(); \
    } while (0)
