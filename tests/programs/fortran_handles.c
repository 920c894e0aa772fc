/* Open MPI's handles are addresses in C and small numbers in Fortran. Valid as C and as C++. */
#include "check.h"

#include <mpi-ext.h>

int main(void) {
    start();
    CHECK_EQ(MPI_Comm_c2f(MPI_COMM_WORLD), 0);
    CHECK_EQ(MPI_Comm_c2f(MPI_COMM_NULL), 2);
    CHECK_EQ(MPI_Type_c2f(MPI_DOUBLE_PRECISION), 17);
    CHECK_EQ(MPI_Request_c2f(MPI_REQUEST_NULL), 0);
    CHECK(MPI_Op_f2c(3) == MPI_SUM && MPI_File_f2c(0) == MPI_FILE_NULL);

    MPI_Comm comm;
    MPI_Comm_dup(MPI_COMM_WORLD, &comm);
    CHECK(MPI_Comm_f2c(MPI_Comm_c2f(comm)) == comm);
    MPI_Comm_set_errhandler(comm, MPI_ERRORS_RETURN);
    CHECK_EQ(MPI_Send(&rank, 1, MPI_Type_f2c(100), 0, 0, comm), MPI_ERR_TYPE);
    CHECK_EQ(MPI_Send(&rank, 1, MPI_Type_f2c(12345), 0, 0, comm), MPI_ERR_TYPE);
    CHECK_EQ(MPI_Send(&rank, 1, (MPI_Datatype)MPI_SUM, 0, 0, comm), MPI_ERR_TYPE);

    /* This object stays in the library, since the program does not name it. */
    MPI_Datatype real8 = MPI_Type_f2c(15);
    double total = 1;
    MPI_Request request;
    MPIX_Allreduce_init(MPI_IN_PLACE, &total, 1, real8, MPI_SUM, comm, MPI_INFO_NULL, &request);
    MPI_Start(&request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    CHECK(total == size);
    MPI_Request_free(&request);

    MPI_Status status;
    MPI_Sendrecv_replace(&total, 1, real8, rank, 7, rank, 7, comm, &status);
    CHECK(status.MPI_TAG == 7 && status._ucount == sizeof total && !status._cancelled);
    MPI_Comm_free(&comm);
    CHECK(comm == MPI_COMM_NULL);
    return finish();
}
