/* Chooses the subcommand, and turns its status into a message and an exit status. */
#include "cli/about.h"
#include "cli/command.h"
#include "cli/common.h"
#include "cli/report.h"
#include "cli/tracing.h"

#include <getopt.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>

enum {
    EXIT_USAGE = 2
};

static const command *const commands[] = {
    &cp_command,   &nmf_command,     &als_command,    &qr_command,      &predict_command, &recommend_command,
    &info_command, &convert_command, &random_command, &devices_command, &tune_command,    NULL,
};

static void print_overview(FILE *stream)
{
    fputs("Usage: polyad COMMAND [OPTION]...\n\n"
          "Factors tensors, ratings and streams on cores, GPUs and, under mpirun, several machines.\n\nCommands:\n",
          stream);
    for (const command *const *c = commands; *c; c++)
        fprintf(stream, "  %-10s%s\n", (*c)->name, (*c)->summary);
    fputs("\nExamples:\n  polyad cp data.tns --rank 5 --output model.npz\n"
          "  polyad cp spectra.npy --rank 3 --nonneg --trace run.html\n"
          "  polyad als ratings.csv --rank 10 --output recommender.npz\n"
          "  polyad qr eeg.npy --window 128 --pivot --output factors.npz\n\n"
          "'polyad COMMAND --help' lists a command's options, with examples; 'polyad --version' gives\n"
          "the release and its backends. --man prints a man page, and --bash-completion a script for bash.\n",
          stream);
}

static void print_help(const command *c)
{
    printf("Usage: polyad %s", c->name);
    for (const char *const *operand = c->operands; *operand; operand++)
        printf(" %s", *operand);
    printf(" [OPTION]...\n\n%s\nOptions (defaults in brackets):\n", c->description);
    print_options(c->options);
    printf("\nExamples:\n%s", c->examples);
}

static const command *find_command(const char *name)
{
    const command *const *c = commands;
    while (*c && strcmp((*c)->name, name) != 0)
        c++;
    return *c;
}

/* Help is given whatever else is wrong with the line. */
static bool asks_for_help(char *const *words)
{
    for (; *words && strcmp(*words, "--") != 0; words++)
        if (strcmp(*words, "--help") == 0 || strcmp(*words, "-h") == 0)
            return true;
    return false;
}

static polyad_status check_operands(const command *c, char *const *given)
{
    for (const char *const *name = c->operands; *name; name++, given++)
        if (!*given)
            return polyad_fail(POLYAD_ERROR_ARGUMENT, "%s is missing", *name);
    return *given ? polyad_fail(POLYAD_ERROR_ARGUMENT, "unexpected argument '%s'", *given) : POLYAD_OK;
}

/* argv starts at the subcommand's name. */
static polyad_status run_command(const command *c, int argc, char **argv)
{
    if (asks_for_help(argv)) {
        print_help(c);
        return POLYAD_OK;
    }
    common.precision = c->precision;
    POLYAD_TRY(parse_options(c->options, argc, argv));
    char *const *operands = argv + optind;
    POLYAD_TRY(check_operands(c, operands));
    POLYAD_TRY(check_common_settings());
    polyad_context *context;
    POLYAD_TRY(c->on_every_rank ? create_shared_context(&context) : create_context(&context));
    polyad_ranks_begin(context);
    polyad_status status = polyad_ranks_end(context, run_traced(c, context, operands));
    polyad_context_destroy(context);
    return status;
}

static polyad_status refuse_command(const char *name)
{
    return polyad_fail(POLYAD_ERROR_ARGUMENT, "unknown command '%s'", name);
}

/* The words are help or --man, and perhaps a command's name. */
static polyad_status explain(char *const *words)
{
    const command *topic = words[1] ? find_command(words[1]) : NULL;
    if (words[1] && !topic && !asks_for_help(words))
        return refuse_command(words[1]);
    if (strcmp(words[0], "--man") == 0)
        print_manual(commands, topic);
    else if (topic)
        print_help(topic);
    else
        print_overview(stdout);
    return POLYAD_OK;
}

static polyad_status run_without_command(char *const *words)
{
    if (strcmp(words[0], "help") == 0 || strcmp(words[0], "--man") == 0)
        return explain(words);
    if (asks_for_help((char *[]){words[0], NULL}))
        print_overview(stdout);
    else if (strcmp(words[0], "--version") == 0)
        print_version();
    else if (strcmp(words[0], "--bash-completion") == 0)
        print_completion(commands);
    else
        return refuse_command(words[0]);
    return POLYAD_OK;
}

static int run_line(int rank, int argc, char **argv)
{
    if (argc < 2) {
        print_overview(stderr);
        return EXIT_USAGE;
    }
    /* A closed pipe or a limit on file sizes is then an error to report, and to clean up after. */
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);

    const command *c = find_command(argv[1]);
    if (c && !c->on_every_rank && rank > 0)
        return EXIT_SUCCESS;
    polyad_status status = c ? run_command(c, argc - 1, argv + 1) : run_without_command(argv + 1);
    if (status == POLYAD_OK)
        status = flush_results();
    if (status == POLYAD_OK)
        return EXIT_SUCCESS;
    fprintf(stderr, "polyad: %s\n", polyad_error_message());
    if (status != POLYAD_ERROR_ARGUMENT)
        return EXIT_FAILURE;
    fprintf(stderr, "Try 'polyad %s%s--help'.\n", c ? c->name : "", c ? " " : "");
    return EXIT_USAGE;
}

/* All ranks come to the same results and errors. The descriptors stay open, for what MPI itself has to say. */
static void fall_silent(void)
{
    FILE *nowhere = fopen("/dev/null", "we");
    if (nowhere)
        stdout = stderr = nowhere;
}

int main(int argc, char **argv)
{
    int rank = 0;
    if (polyad_launch_join(&rank) != POLYAD_OK) {
        fprintf(stderr, "polyad: %s\n", polyad_error_message());
        return EXIT_FAILURE;
    }
    if (rank > 0)
        fall_silent();
    /* Finding the cores needs none of hwloc's plugins, and loading them takes longer than a small job. */
    setenv("HWLOC_PLUGINS_PATH", "", 0);
    int exit_status = run_line(rank, argc, argv);
    polyad_launch_leave();
    return exit_status;
}
