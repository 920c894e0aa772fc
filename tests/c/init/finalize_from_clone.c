/* MPI_Finalize works in a clone(CLONE_VM) child, which shares our memory but not our pid. */
#include "check.h"
#include <sched.h>
#include <sys/wait.h>

enum { STACK = 1 << 20, LARGE = 1 << 20 };

static int finalize(void *unused) {
    (void)unused;
    return MPI_Finalize() != MPI_SUCCESS;
}

int main(void) {
    start();
    /* Leaves large messages outstanding for a moment, so that there is a helper thread to stop. */
    char *out = guarded(LARGE), *in = guarded(LARGE), *stack = guarded(STACK);
    MPI_Request send;
    MPI_Isend(out, LARGE, MPI_BYTE, (rank + 1) % size, 0, MPI_COMM_WORLD, &send);
    MPI_Recv(in, LARGE, MPI_BYTE, MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    MPI_Wait(&send, MPI_STATUS_IGNORE);

    int status, finalized;
    pid_t child = clone(finalize, stack + STACK, CLONE_VM | SIGCHLD, NULL);
    CHECK(child > 0);
    CHECK_EQ(waitpid(child, &status, 0), child);
    CHECK_EQ(status, 0);
    MPI_Finalized(&finalized);
    CHECK(finalized);
    return passed();
}
