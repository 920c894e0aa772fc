/* Passes derived types, wildcards and reductions between ranks, and names the ABI it was built for. */
#include "check.h"

int main(void) {
    start();
    int out[] = {rank, -1, 2 * rank}, in[2], total = rank, previous = (rank + size - 1) % size;
    MPI_Datatype ends;
    MPI_Comm reversed;
    MPI_Status status;
    MPI_Type_vector(2, 1, 2, MPI_INT, &ends);
    MPI_Type_commit(&ends);
    MPI_Sendrecv(out, 1, ends, (rank + 1) % size, 8, in, 2, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG,
                 MPI_COMM_WORLD, &status);
    CHECK(status.MPI_SOURCE == previous && status.MPI_TAG == 8);
    CHECK(in[0] == previous && in[1] == 2 * previous);
    MPI_Comm_split(MPI_COMM_WORLD, 0, -rank, &reversed);
    MPI_Allreduce(MPI_IN_PLACE, &total, 1, MPI_INT, MPI_SUM, reversed);
    CHECK_EQ(total, size * (size - 1) / 2);
#ifdef MPI_ABI_VERSION
    printf("%d/%d:standard\n", rank, size);
#elif defined OPEN_MPI
    printf("%d/%d:openmpi\n", rank, size);
#else
    printf("%d/%d:mpich\n", rank, size);
#endif
    return MPI_Finalize();
}
