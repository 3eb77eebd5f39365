#include "cli/about.h"

#include <stdio.h>

static void put_values(const command *c, const command_option *o)
{
    printf("    \"%s --%s\") words='", c->name, o->name);
    for (const char *letter = o->choice ? o->value_name : ""; *letter; letter++)
        putchar(*letter == '|' ? ' ' : *letter);
    puts("' ;;");
}

/* The value of an option that takes text is left to bash, which offers files. */
static void put_cases(const command *c)
{
    for (const command_option *const *table = c->options; *table; table++)
        for (const command_option *o = *table; o->name; o++)
            if (!o->flag && !o->text)
                put_values(c, o);
    printf("    \"%s \"*) [[ $word == -* ]] || return 0; words='--help", c->name);
    for (const command_option *const *table = c->options; *table; table++)
        for (const command_option *o = *table; o->name; o++)
            printf(" --%s", o->name);
    puts("' ;;");
}

void print_completion(const command *const *commands)
{
    puts("# Completion for polyad in bash, from polyad --bash-completion.\n"
         "_polyad() {\n"
         "    local word=$2 before=$3 words=\n"
         "    [[ $before != = ]] || before=${COMP_WORDS[COMP_CWORD - 2]}\n"
         "    local place=\"${COMP_WORDS[1]} $before\"\n"
         "    ((COMP_CWORD > 1)) || place='help help'\n"
         "    case $place in");
    fputs("    'help help') words='--help --version --man --bash-completion", stdout);
    for (const command *const *c = commands; *c; c++)
        printf(" %s", (*c)->name);
    puts("' ;;");
    for (const command *const *c = commands; *c; c++)
        put_cases(*c);
    puts("    esac\n"
         "    compopt +o default 2>/dev/null\n"
         "    mapfile -t COMPREPLY < <(compgen -W \"$words\" -- \"$word\")\n"
         "}\n"
         "complete -o default -F _polyad polyad");
}
