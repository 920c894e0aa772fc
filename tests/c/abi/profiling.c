/* A tool that replaces MPI_ functions sees each of the program's calls once, and no other. */
#include "check.h"

static int calls;

int MPI_Barrier(MPI_Comm comm) {
    calls++;
    return PMPI_Barrier(comm);
}

int MPI_Wait(MPI_Request *request, MPI_Status *status) {
    calls++;
    return PMPI_Wait(request, status);
}

int main(void) {
    start();
    MPI_Comm comm;
    MPI_Request request;
    MPI_Comm_split(MPI_COMM_WORLD, 0, 0, &comm);
    MPI_Barrier(comm);
    MPI_Ibarrier(comm, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    MPI_Comm_free(&comm);
    CHECK_EQ(MPI_Pcontrol(2, "for the tool"), MPI_SUCCESS);
    MPI_Finalize();
    CHECK_EQ(calls, 2);
    return passed();
}
