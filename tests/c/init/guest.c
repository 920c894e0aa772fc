/* The library lets the program fork, run commands and take signals, and leaves its settings alone. */
/* ranks: 1 3 */
#include "check.h"
#include <signal.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <sys/wait.h>

enum { BYTES = 1 << 20, SIGNALS = 32 };

static volatile sig_atomic_t ticks;

static void tick(int number) { ticks += number == SIGALRM; }

static void talk(void) {
    static char out[BYTES], in[BYTES];
    int previous = (rank + size - 1) % size;
    fill(out, BYTES, rank);
    MPI_Sendrecv(out, BYTES, MPI_BYTE, (rank + 1) % size, 0, in, BYTES, MPI_BYTE, previous, 0,
                 MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    CHECK(is_filled(in, BYTES, previous));
    char *base;
    MPI_Win win;
    MPI_Win_allocate(BYTES, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &base, &win);
    MPI_Win_free(&win);
}

int main(int argc, char **argv) {
    if (argc > 1) {
        start();
        CHECK_EQ(size, 1);
        return MPI_Finalize();
    }
    /* With no SA_RESTART, every system call that it interrupts fails. */
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = tick}, NULL);
    struct sigaction before[SIGNALS], after;
    struct rlimit limit_before, limit_after;
    for (int number = 1; number < SIGNALS; number++) sigaction(number, NULL, &before[number]);
    getrlimit(RLIMIT_NOFILE, &limit_before);
    setitimer(ITIMER_REAL, &(struct itimerval){{0, 300}, {0, 300}}, NULL);
    start();
    for (int round = 0; round < 10; round++) talk();
    while (!ticks) continue;

    int status;
    pid_t child = fork();
    if (child == 0) exit(7);
    while (waitpid(child, &status, 0) < 0) continue;
    CHECK_EQ(WEXITSTATUS(status), 7);
    char command[5000];
    snprintf(command, sizeof command, "exec '%s' child", argv[0]);
    CHECK_EQ(system(command), 0);
    talk();

    for (int number = 1; number < SIGNALS; number++) {
        CASE("signal %d", number);
        CHECK(sigaction(number, NULL, &after) || after.sa_handler == before[number].sa_handler);
    }
    getrlimit(RLIMIT_NOFILE, &limit_after);
    CHECK_EQ(limit_after.rlim_cur, limit_before.rlim_cur);
    MPI_Finalize();
    setitimer(ITIMER_REAL, &(struct itimerval){{0, 0}, {0, 0}}, NULL);
    return passed();
}
