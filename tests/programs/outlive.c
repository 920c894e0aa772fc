/* `outlive HOW` starts two children, parts from them, and carries on after they have failed as HOW
 * says. With `tied`, they keep a second communicator to it. */
#include "dynamic/spawning.h"
#include <signal.h>

static int child(const char *how) {
    MPI_Comm parent = parent_comm(), second;
    int pid = getpid();
    MPI_Gather(&pid, 1, MPI_INT, NULL, 0, MPI_INT, 0, parent);
    if (!strcmp(how, "tied")) MPI_Comm_dup(parent, &second);
    MPI_Comm_disconnect(&parent);
    MPI_Barrier(MPI_COMM_WORLD);
    if (!strcmp(how, "exits")) return MPI_Finalize() + 9;
    if (rank == 1 && !strcmp(how, "dies")) raise(SIGKILL);
    if (rank == 1) MPI_Abort(MPI_COMM_WORLD, 9);
    return MPI_Finalize();
}

int main(int argc, char **argv) {
    start();
    CHECK_EQ(argc, 2);
    if (parent_comm() != MPI_COMM_NULL) return strcmp(argv[1], "well") ? child(argv[1]) : MPI_Finalize();
    MPI_Comm inter = spawn_as(argv[0], argv[1], 2, MPI_COMM_WORLD), second;
    int pids[2];
    MPI_Gather(NULL, 0, MPI_INT, pids, 1, MPI_INT, MPI_ROOT, inter);
    if (!strcmp(argv[1], "tied")) MPI_Comm_dup(inter, &second);
    MPI_Comm_disconnect(&inter);
    while (!kill(pids[0], 0) || !kill(pids[1], 0)) usleep(1000);
    /* A launcher that is ending all jobs starts no more. */
    spawn_as(argv[0], "well", 1, MPI_COMM_WORLD);
    return finish();
}
