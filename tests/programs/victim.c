/* `victim MOMENT` notes the ids of each process and its parent in `ids`, and has the last rank
 * create `ready` at that moment. Then it waits to be killed, and the others wait for it.
 * With FUSE set, the kernel kills the first job's last rank that many microseconds after its start. */
#include "dynamic/spawning.h"
#include <signal.h>
#include <time.h>

static const char *moment;

static void stop_if(const char *now, bool is_victim) {
    if (!is_victim || strcmp(moment, now)) return;
    char pid[20];
    snprintf(pid, sizeof pid, "%d", getpid());
    CHECK_EQ(symlink(pid, "ready"), 0);
    for (;;) pause();
}

static void light_fuse(long microseconds) {
    timer_t timer;
    struct sigevent event = {.sigev_notify = SIGEV_SIGNAL, .sigev_signo = SIGKILL};
    struct itimerspec when = {.it_value.tv_nsec = 1000 * microseconds};
    CHECK_EQ(timer_create(CLOCK_MONOTONIC, &event, &timer), 0);
    CHECK_EQ(timer_settime(timer, 0, &when, NULL), 0);
}

int main(int argc, char **argv) {
    CHECK_EQ(argc, 2);
    moment = argv[1];
    FILE *ids = fopen("ids", "a");
    fprintf(ids, "%d %d\n", getpid(), getppid());
    fclose(ids);
    bool is_last = atoi(getenv("OXMPI_RANK")) == atoi(getenv("OXMPI_SIZE")) - 1;
    if (getenv("FUSE") && !strcmp(getenv("OXMPI_RANK"), "2")) light_fuse(atol(getenv("FUSE")));
    stop_if("start-up", is_last);
    start();
    if (!strcmp(moment, "spawn")) {
        if (parent_comm() != MPI_COMM_NULL) stop_if("spawn", is_last);
        MPI_Barrier(parent_comm() != MPI_COMM_NULL ? parent_comm()
                                                   : spawn_as(argv[0], moment, 2, MPI_COMM_WORLD));
    }
    int *base;
    MPI_Win win;
    MPI_Win_allocate(sizeof *base, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &base, &win);
    stop_if("collective", is_last);
    if (is_last) MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 0, 0, win);
    if (is_last) MPI_Win_flush(0, win);
    MPI_Barrier(MPI_COMM_WORLD);
    stop_if("lock", is_last);
    MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 0, 0, win);
    MPI_Win_unlock(0, win);
    return finish();
}
