#include "cli/interrupt.h"

#include <polyad/context.h>
#include <signal.h>
#include <stdatomic.h>

/* timeout(1) and batch systems signal a process and then its group, which is one request. */
static const double echo_seconds = 0.05;

static _Atomic double first_signal_time;

static void on_signal(int number)
{
    double now = polyad_clock(), first = 0;
    if (atomic_compare_exchange_strong(&first_signal_time, &first, now) || now - first < echo_seconds)
        return;
    signal(number, SIG_DFL);
    raise(number);
}

void catch_interrupts(void)
{
    struct sigaction action = {.sa_handler = on_signal, .sa_flags = SA_RESTART};
    sigemptyset(&action.sa_mask);
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
}

bool was_interrupted(void)
{
    return atomic_load(&first_signal_time) != 0;
}
