/* Many collectives may be outstanding, beside blocking ones, after their objects have been freed. */
#include "check.h"

enum { OUTSTANDING = 60, INTS = 20000 };
static int data[OUTSTANDING][INTS];

static void add(void *in, void *inout, int *count, MPI_Datatype *type) {
    (void)type;
    for (int i = 0; i < *count * INTS; i++) ((int *)inout)[i] += ((int *)in)[i];
}

/* MPI forbids this order, but other libraries let it pass, and mpi4py's MPI_Comm_iagree needs it. */
static void start_on_either_side_of_a_barrier(void) {
    MPI_Request request;
    int sum = 1;
    if (rank > 0) MPI_Barrier(MPI_COMM_WORLD);
    MPI_Iallreduce(MPI_IN_PLACE, &sum, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD, &request);
    if (rank == 0) MPI_Barrier(MPI_COMM_WORLD);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    CHECK_EQ(sum, size);
}

int main(void) {
    start();
    start_on_either_side_of_a_barrier();
    MPI_Request requests[OUTSTANDING], wildcard;
    MPI_Comm comm;
    MPI_Datatype row;
    MPI_Op op;
    MPI_Comm_dup(MPI_COMM_WORLD, &comm);
    MPI_Type_contiguous(INTS, MPI_INT, &row);
    MPI_Type_commit(&row);
    MPI_Op_create(add, true, &op);
    int stray = -1;
    MPI_Irecv(&stray, 1, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, comm, &wildcard);

    for (int n = 0; n < OUTSTANDING; n++) {
        for (int i = 0; i < INTS; i++) data[n][i] = n * i + rank;
        if (n % 2)
            MPI_Ibcast(data[n], 1, row, n % size, comm, &requests[n]);
        else
            MPI_Iallreduce(MPI_IN_PLACE, data[n], 1, row, op, comm, &requests[n]);
        if (n % 25 == 0) MPI_Barrier(comm);
    }
    /* The wildcard receive has seen none of the collectives' traffic. */
    MPI_Send(&rank, 1, MPI_INT, rank, 0, comm);
    MPI_Wait(&wildcard, MPI_STATUS_IGNORE);
    CHECK_EQ(stray, rank);
    MPI_Op_free(&op);
    MPI_Type_free(&row);
    MPI_Comm_free(&comm);

    for (int step = 0; step < OUTSTANDING; step++) {
        int n = rank % 2 ? step : OUTSTANDING - 1 - step;
        CASE("collective %d", n);
        MPI_Wait(&requests[n], MPI_STATUS_IGNORE);
        for (int i = 0; i < INTS; i++)
            CHECK_EQ(data[n][i], n % 2 ? n * i + n % size : size * n * i + size * (size - 1) / 2);
    }
    return finish();
}
