/* A rank that comes last to every blocking collective still does its part of a nonblocking one. */
/* ranks: 3 */
#include "check.h"

static void add(void *in, void *inout, int *count, MPI_Datatype *type) {
    (void)type;
    for (int i = 0; i < *count; i++) ((int *)inout)[i] += ((int *)in)[i];
}

int main(void) {
    start();
    MPI_Op op;
    MPI_Op_create(add, 1, &op);
    MPI_Barrier(MPI_COMM_WORLD);
    /* Rank 1 must reduce before rank 2 can, and only the program's own thread may call `add`. */
    int one = 1, sum = 0, is_done = 0;
    MPI_Request request;
    if (rank != 1) await("started");
    MPI_Iscan(&one, &sum, 1, MPI_INT, op, MPI_COMM_WORLD, &request);
    if (rank == 1) announce("started");
    while (!is_done) {
        if (rank == 1) usleep(2000);
        else MPI_Test(&request, &is_done, MPI_STATUS_IGNORE);
        is_done |= rank == 1;
        MPI_Allreduce(MPI_IN_PLACE, &is_done, 1, MPI_INT, MPI_LAND, MPI_COMM_WORLD);
    }
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    CHECK_EQ(sum, rank + 1);
    MPI_Op_free(&op);
    return finish();
}
