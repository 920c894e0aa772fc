/* The last rank ends the job in the way that the argument names, while the others wait for it. */
#include "check.h"
#include <signal.h>

int main(int argc, char **argv) {
    CHECK_EQ(argc, 2);
    if (!strcmp(argv[1], "before-init")) MPI_Barrier(MPI_COMM_WORLD);
    if (!strcmp(argv[1], "killed")) {
        puts("early");
        fflush(stdout);
    }
    start();
    if (rank == size - 1) {
        if (!strcmp(argv[1], "abort")) MPI_Abort(MPI_COMM_WORLD, 42);
        if (!strcmp(argv[1], "killed")) {
            puts("last words");
            raise(SIGKILL);
        }
        if (!strcmp(argv[1], "bad-rank")) MPI_Send(NULL, 0, MPI_INT, 77, 0, MPI_COMM_WORLD);
    }
    MPI_Barrier(MPI_COMM_WORLD);
    return finish();
}
