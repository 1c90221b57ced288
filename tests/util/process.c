/* Starting processes. The loop tests run once for each kind. */
#include "util/process.h"
#include "tests/harness/suite.h"
#include "util/text.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#define WORDS(...) ((const char *const[]){__VA_ARGS__, NULL})

enum { KIND_COUNT = HD_PROCESS_TIED + 1 };

static pid_t start(hd_process process)
{
    pid_t child = -1;
    ck_assert_int_eq(hd_process_start(&process, &child), 0);
    return child;
}

/* Uses the first redirection. The text lasts until the next call. */
static const char *output_of(hd_process process)
{
    static hd_text output;
    int ends[2];
    hd_text_free(&output);
    ck_assert_int_eq(pipe2(ends, O_CLOEXEC), 0);
    process.redirections[0] = (hd_redirection){ends[1], STDOUT_FILENO};
    const pid_t child = start(process);
    close(ends[1]);
    ck_assert(hd_text_read_fd(&output, ends[0]));
    close(ends[0]);
    ck_assert_int_eq(child == 0, process.kind == HD_PROCESS_DETACHED);
    ck_assert_int_eq(child ? hd_process_wait(child) : 0, 0);
    return hd_text_string(&output);
}

static void check_no_child_is_left(void)
{
    ck_assert(waitpid(-1, NULL, WNOHANG | __WALL) < 0 && errno == ECHILD);
}

START_TEST(the_words_the_program_and_the_folder_arrive)
{
    ck_assert_str_eq(output_of((hd_process){.kind = _i, .words = WORDS("echo", "a  b", "$c")}),
                     "a  b $c\n");
    ck_assert_str_eq(output_of((hd_process){.kind = _i,
                                            .words = WORDS("alias", "-c", "echo $0; pwd"),
                                            .program = "/bin/sh",
                                            .folder = "/"}),
                     "alias\n/\n");
}

START_TEST(settings_change_only_the_childs_environment)
{
    hd_process env = {
        .kind = _i, .words = WORDS("env"), .settings = WORDS("A=first", "AB", "A=last", "NEW=x=y")};
    ck_assert(!clearenv() && !setenv("A", "old", 1) && !setenv("AB", "old", 1) &&
              !setenv("ABC", "kept", 1));
    ck_assert_str_eq(output_of(env), "ABC=kept\nA=last\nNEW=x=y\n");
    env.clears_environment = true;
    ck_assert_str_eq(output_of(env), "A=last\nNEW=x=y\n");
    ck_assert_str_eq(getenv("A"), "old");
}

START_TEST(a_redirection_follows_the_one_before_and_may_keep_a_number)
{
    ck_assert_str_eq(output_of((hd_process){.kind = _i,
                                            .words = WORDS("sh", "-c", "echo both >&2"),
                                            .redirections[1] = {STDOUT_FILENO, STDERR_FILENO}}),
                     "both\n");
    const int kept = fcntl(STDERR_FILENO, F_DUPFD_CLOEXEC, 40);
    char script[64];
    snprintf(script, sizeof script, "test ! -e /proc/self/fd/%d || echo open", kept);
    hd_process look = {.kind = _i, .words = WORDS("sh", "-c", script)};
    ck_assert_str_eq(output_of(look), "");
    look.redirections[1] = (hd_redirection){kept, kept};
    ck_assert_str_eq(output_of(look), "open\n");
}

START_TEST(the_signal_mask_arrives)
{
    sigset_t mask;
    sigemptyset(&mask);
    sigaddset(&mask, SIGINT);
    ck_assert_str_eq(output_of((hd_process){.kind = _i,
                                            .words = WORDS("grep", "SigBlk", "/proc/self/status"),
                                            .signal_mask = &mask}),
                     "SigBlk:\t0000000000000002\n");
}

START_TEST(a_failure_to_start_is_an_error_and_leaves_no_child)
{
    pid_t child;
    hd_process process = {.kind = _i, .words = WORDS("/no/such/program")};
    /* One of these numbers is that of the pipe on which a forked child reports. */
    for (int to = 3; to < 20; to++) {
        process.redirections[0] = (hd_redirection){STDERR_FILENO, to};
        ck_assert_int_eq(hd_process_start(&process, &child), ENOENT);
    }
    process = (hd_process){.kind = _i, .words = WORDS("true"), .folder = "/dev/null"};
    ck_assert_int_eq(hd_process_start(&process, &child), ENOTDIR);
    process = (hd_process){.kind = _i, .words = WORDS("true"), .redirections = {{999, 1}}};
    ck_assert_int_eq(hd_process_start(&process, &child), EBADF);
    check_no_child_is_left();
}

START_TEST(only_a_command_may_be_a_script_with_no_first_line)
{
    char path[] = "/tmp/heddle-script.XXXXXX";
    const int fd = mkstemp(path);
    ck_assert(fd >= 0 && dprintf(fd, "exit 7\n") > 0 && !fchmod(fd, 0700) && !close(fd));
    pid_t child;
    const int error = hd_process_start(&(hd_process){.words = WORDS(path)}, &child);
    const int status =
        hd_process_wait(start((hd_process){.kind = HD_PROCESS_COMMAND, .words = WORDS(path)}));
    unlink(path);
    ck_assert_int_eq(error, ENOEXEC);
    ck_assert_int_eq(hd_process_exit_code(status), 7);
}

START_TEST(a_detached_process_is_no_child_and_leads_its_own_group)
{
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGCHLD);
    sigprocmask(SIG_BLOCK, &signals, NULL);
    const char *script = "set -- $(cat /proc/$$/stat); test $5 = $$ && echo leader";
    ck_assert_str_eq(
        output_of((hd_process){.kind = HD_PROCESS_DETACHED, .words = WORDS("sh", "-c", script)}),
        "leader\n");
    check_no_child_is_left();
    ck_assert(!sigpending(&signals) && !sigismember(&signals, SIGCHLD));
    ck_assert(!sigprocmask(SIG_BLOCK, NULL, &signals) && !sigismember(&signals, SIGTERM));
}

static void *start_tied(void *child)
{
    *(pid_t *)child = start((hd_process){.kind = HD_PROCESS_TIED, .words = WORDS("sleep", "60")});
    return NULL;
}

START_TEST(a_tied_process_ends_with_its_thread)
{
    pid_t child;
    pthread_t thread;
    ck_assert(!pthread_create(&thread, NULL, start_tied, &child) && !pthread_join(thread, NULL));
    ck_assert_int_eq(hd_process_exit_code(hd_process_wait(child)), 128 + SIGKILL);
}

static void *start_while_cancelled(void *progress)
{
    const hd_process *process = progress;
    pid_t child;
    pthread_cancel(pthread_self());
    const bool ran = !hd_process_start(process, &child) && (!child || !hd_process_wait(child));
    return ran ? progress : NULL;
}

START_TEST(starting_and_waiting_are_not_cancellation_points)
{
    hd_process process = {.kind = _i, .words = WORDS("true")};
    pthread_t thread;
    void *result;
    ck_assert(!pthread_create(&thread, NULL, start_while_cancelled, &process) &&
              !pthread_join(thread, &result));
    ck_assert_ptr_eq(result, &process);
}

static void do_nothing(int number)
{
    (void)number;
}

START_TEST(waiting_outlasts_signals_and_admits_a_lost_status)
{
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = do_nothing}, NULL);
    setitimer(ITIMER_REAL, &(struct itimerval){{0, 5000}, {0, 5000}}, NULL);
    const int status =
        hd_process_wait(start((hd_process){.words = WORDS("sh", "-c", "sleep 0.1; exit 3")}));
    setitimer(ITIMER_REAL, &(struct itimerval){{0, 0}, {0, 0}}, NULL);
    ck_assert_int_eq(hd_process_exit_code(status), 3);
    signal(SIGCHLD, SIG_IGN);
    ck_assert(hd_process_wait(start((hd_process){.words = WORDS("true")})) < 0 && errno == ECHILD);
}

Suite *hd_test_suite(void)
{
    Suite *suite = suite_create("process");
    TCase *tests = hd_test_case(suite, "process");
    tcase_add_loop_test(tests, the_words_the_program_and_the_folder_arrive, 0, KIND_COUNT);
    tcase_add_loop_test(tests, settings_change_only_the_childs_environment, 0, KIND_COUNT);
    tcase_add_loop_test(tests, a_redirection_follows_the_one_before_and_may_keep_a_number, 0,
                        KIND_COUNT);
    tcase_add_loop_test(tests, the_signal_mask_arrives, 0, KIND_COUNT);
    tcase_add_loop_test(tests, a_failure_to_start_is_an_error_and_leaves_no_child, 0, KIND_COUNT);
    tcase_add_loop_test(tests, starting_and_waiting_are_not_cancellation_points, 0, KIND_COUNT);
    tcase_add_test(tests, only_a_command_may_be_a_script_with_no_first_line);
    tcase_add_test(tests, a_detached_process_is_no_child_and_leads_its_own_group);
    tcase_add_test(tests, a_tied_process_ends_with_its_thread);
    tcase_add_test(tests, waiting_outlasts_signals_and_admits_a_lost_status);
    return suite;
}
