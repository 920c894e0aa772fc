/* A profiling tool. It must see the program's calls, and none that the library makes itself. */
#include <mpi.h>
#include <stdio.h>

static int splits, reductions, gathers;

int MPI_Comm_split(MPI_Comm comm, int color, int key, MPI_Comm *made) {
    splits++;
    return PMPI_Comm_split(comm, color, key, made);
}

int MPI_Allreduce(const void *out, void *in, int count, MPI_Datatype type, MPI_Op op, MPI_Comm comm) {
    reductions++;
    return PMPI_Allreduce(out, in, count, type, op, comm);
}

int MPI_Allgather(const void *out, int out_count, MPI_Datatype out_type, void *in, int in_count,
                  MPI_Datatype in_type, MPI_Comm comm) {
    gathers++;
    return PMPI_Allgather(out, out_count, out_type, in, in_count, in_type, comm);
}

int MPI_Finalize(void) {
    int result = PMPI_Finalize();
    printf("splits=%d,reductions=%d,gathers=%d\n", splits, reductions, gathers);
    return result;
}
