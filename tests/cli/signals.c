/* Ctrl-C, and the progress line of a terminal. */
#include "tests/cli/cases.h"

#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#define ENDLESS_RUN "exec polyad cp d.tns --rank 1 --tol 0 --iters 1000000000000"

enum {
    POLL_MICROSECONDS = 5000
};

/* The command says what it has read once it catches signals. */
static pid_t start_iterating(const char *line)
{
    pid_t process = start(line);
    for (bool ready = false; !ready; usleep(POLL_MICROSECONDS)) {
        ck_assert_int_eq(waitpid(process, NULL, WNOHANG), 0);
        char *said = read_file("err", NULL);
        ready = strstr(said, "norm") != NULL;
        free(said);
    }
    return process;
}

START_TEST(an_interrupt_writes_the_model_so_far)
{
    write_diagonal();
    pid_t process = start_iterating(ENDLESS_RUN " --output t.npz --json");
    kill(process, _i ? SIGTERM : SIGINT);
    finish(process);
    ck_assert_int_eq(last.status, 0);
    ck_assert(truth("interrupted") && !truth("converged"));
    assert_contains(last.err, "interrupted");
    double fit = number("fit");
    run(0, "polyad cp d.tns --init t.npz --iters 0 --json");
    ck_assert_double_eq_tol(number("fit"), fit, 1e-9);
}

START_TEST(a_killed_run_leaves_a_checkpoint)
{
    write_diagonal();
    pid_t process = start(ENDLESS_RUN " --checkpoint saved.npz");
    for (; access("saved.npz", F_OK) != 0; usleep(POLL_MICROSECONDS))
        ck_assert_int_eq(waitpid(process, NULL, WNOHANG), 0);
    kill(process, SIGKILL);
    finish(process);
    run(0, "polyad cp d.tns --init saved.npz --iters 0 --json");
    ck_assert_double_gt(number("fit"), 0);
}

START_TEST(a_checkpoint_that_fails_does_not_end_the_run)
{
    write_diagonal();
    run(0, "(ulimit -f 0; exec polyad cp d.tns --rank 1 --threads 1 --iters 3 --tol 0 --checkpoint saved.npz "
           "--checkpoint-every 1e-9) 2>&1 | cat");
    const char *warning = strstr(last.out, "going on without");
    ck_assert(warning && !strstr(warning + 1, "going on without"));
}

START_TEST(checkpoints_do_not_change_the_result)
{
    write_diagonal();
    run(0, "polyad cp d.tns --rank 2 --solver admm --iters 5 --tol 0 --output plain.npz");
    run(0, "polyad cp d.tns --rank 2 --solver admm --iters 5 --tol 0 --checkpoint saved.npz --checkpoint-every 1e-9");
    ck_assert(same_bytes("plain.npz", "saved.npz"));
}

START_TEST(an_interrupt_while_reading_ends_the_program)
{
    ck_assert_int_eq(mkfifo("pipe", 0600), 0);
    pid_t process = start("exec polyad cp pipe --rank 1 --output t.npz");
    int pipe = open("pipe", O_WRONLY);
    kill(process, SIGINT);
    finish(process);
    close(pipe);
    ck_assert_int_eq(last.status, 128 + SIGINT);
    ck_assert_int_eq(count_files(), 3); /* pipe, out and err */
}

START_TEST(a_second_interrupt_ends_the_program)
{
    /* A full pipe holds the command in its report, so the first signal alone cannot end it. */
    write_diagonal();
    ck_assert_int_eq(mkfifo("pipe", 0600), 0);
    int pipe = open("pipe", O_RDWR | O_NONBLOCK);
    static const char filling[4096];
    while (write(pipe, filling, sizeof filling) > 0)
        continue;
    pid_t process = start_iterating(ENDLESS_RUN " >pipe");
    siginfo_t ended = {0};
    while (!ended.si_pid) {
        kill(process, SIGINT);
        usleep(20 * POLL_MICROSECONDS);
        ck_assert_int_eq(waitid(P_PID, (id_t)process, &ended, WEXITED | WNOHANG | WNOWAIT), 0);
    }
    finish(process);
    close(pipe);
    ck_assert_int_eq(last.status, 128 + SIGINT);
}

START_TEST(a_terminal_shows_progress)
{
    write_diagonal();
    int terminal = posix_openpt(O_RDWR | O_NOCTTY);
    ck_assert(terminal >= 0 && grantpt(terminal) == 0 && unlockpt(terminal) == 0);
    run(0, "polyad cp d.tns --rank 1 2>%s", ptsname(terminal));
    char shown[4096] = "";
    size_t length = 0;
    for (ssize_t got; (got = read(terminal, shown + length, sizeof shown - 1 - length)) > 0;)
        length += (size_t)got;
    close(terminal);
    assert_contains(shown, "iteration 1: fit 0.");
    ck_assert_str_eq(shown + length - strlen("\r\033[K"), "\r\033[K");
}

void add_signals_tests(Suite *suite)
{
    TCase *tests = add_case(suite, "signals");
    tcase_add_loop_test(tests, an_interrupt_writes_the_model_so_far, 0, 2);
    tcase_add_test(tests, a_killed_run_leaves_a_checkpoint);
    tcase_add_test(tests, a_checkpoint_that_fails_does_not_end_the_run);
    tcase_add_test(tests, checkpoints_do_not_change_the_result);
    tcase_add_test(tests, an_interrupt_while_reading_ends_the_program);
    tcase_add_test(tests, a_second_interrupt_ends_the_program);
    tcase_add_test(tests, a_terminal_shows_progress);
}
