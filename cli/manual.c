#include "cli/about.h"

#include <ctype.h>
#include <stdio.h>

/* So that troff takes none of it for a request, and what is pasted from the page into a shell still works. */
static void put_text(const char *text)
{
    for (const char *c = text; *c; c++) {
        if (*c == '.' && (c == text || c[-1] == '\n'))
            fputs("\\&", stdout);
        if (*c == '-')
            fputs("\\-", stdout);
        else if (*c == '\'')
            fputs("\\(aq", stdout);
        else if (*c == '\\')
            fputs("\\e", stdout);
        else
            putchar(*c);
    }
}

static void put_line(const char *before, const char *text, const char *after)
{
    fputs(before, stdout);
    put_text(text);
    puts(after);
}

static void put_heading(const command *topic, const char *summary)
{
    fputs(topic ? ".TH POLYAD\\-" : ".TH POLYAD", stdout);
    for (const char *c = topic ? topic->name : ""; *c; c++)
        putchar(toupper(*c));
    printf(" 1 \"\" \"polyad %s\" \"User Commands\"\n.nh\n.ad l\n.SH NAME\n", polyad_version());
    printf("polyad%s%s", topic ? "\\-" : "", topic ? topic->name : "");
    put_line(" \\- ", summary, "");
}

static void put_options(const command_option *const *tables)
{
    puts(".SH OPTIONS\nDefaults are in brackets.");
    for (; *tables; tables++)
        for (const command_option *o = *tables; o->name; o++) {
            put_line(".TP\n\\fB\\-\\-", o->name, o->flag ? "\\fR" : "\\fR \\c");
            if (!o->flag)
                put_line("\\fI", o->value_name, "\\fR");
            put_line("", o->help, "");
        }
}

static void put_command_page(const command *topic)
{
    put_heading(topic, topic->summary);
    printf(".SH SYNOPSIS\n.B polyad %s\n", topic->name);
    for (const char *const *operand = topic->operands; *operand; operand++)
        put_line("\\fI", *operand, "\\fR");
    puts("[\\fIOPTION\\fR]...\n.SH DESCRIPTION");
    put_text(topic->description);
    put_options(topic->options);
    puts(".SH EXAMPLES\n.EX");
    put_text(topic->examples);
    puts(".EE\n.SH SEE ALSO\n.BR polyad (1)");
}

static void put_entries(const char *section, const char *const entries[][2])
{
    printf(".SH %s\n", section);
    for (; (*entries)[0]; entries++) {
        put_line(".TP\n\\fB", (*entries)[0], "\\fR");
        put_line("", (*entries)[1], "");
    }
}

static void put_main_page(const command *const *commands)
{
    static const char *const options[][2] = {
        {"--help", "list the commands, or after a command its options"},
        {"--version", "give the release, and the backends that it was built with"},
        {"--man [COMMAND]", "print this page, or a command's, in troff"},
        {"--bash-completion", "print a script that completes commands and options in bash"},
        {0}};
    static const char *const variables[][2] = {
        {"POLYAD_TRACE", "a file ending in .html, .json or .dot, which gets a trace of any command"},
        {"POLYAD_TRACE_SPANS", "the most runs of nodes that a trace keeps (250000)"},
        {"POLYAD_ISA", "baseline, avx2 or avx512: the widest CPU kernels to use"},
        {"STARPU_SCHED", "the scheduler, unless --scheduler is given"},
        {0}};
    static const char *const statuses[][2] = {{"0", "done"}, {"1", "bad input or a failure"}, {"2", "bad usage"}, {0}};
    put_heading(NULL, "factor tensors, matrices and streams on cores, GPUs and MPI ranks");
    puts(".SH SYNOPSIS\n.B polyad\n\\fICOMMAND\\fR [\\fIOPTION\\fR]...\n.SH DESCRIPTION\n"
         "Results go to standard output, and progress and warnings to standard error.\n"
         "Modes count from 1.\n.SH COMMANDS");
    for (; *commands; commands++) {
        printf(".TP\n.BR polyad\\-%s (1)\n", (*commands)->name);
        put_line("", (*commands)->summary, "");
    }
    put_entries("OPTIONS", options);
    put_entries("ENVIRONMENT", variables);
    put_entries("EXIT STATUS", statuses);
}

void print_manual(const command *const *commands, const command *topic)
{
    if (topic)
        put_command_page(topic);
    else
        put_main_page(commands);
}
