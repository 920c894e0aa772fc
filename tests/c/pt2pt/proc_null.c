/* However one receives from MPI_PROC_NULL, the status says so and the buffer is left alone. */
#include "check.h"

static void check_null(MPI_Status *status) {
    CHECK_EQ(status->MPI_SOURCE, MPI_PROC_NULL);
    CHECK_EQ(status->MPI_TAG, MPI_ANY_TAG);
    CHECK_EQ(count_of(status, MPI_INT), 0);
    memset(status, 0x11, sizeof *status);
}

int main(void) {
    start();
    const int nobody = MPI_PROC_NULL;
    MPI_Comm world = MPI_COMM_WORLD;
    int out = 1, in = 2, flag;
    MPI_Status status;
    MPI_Request request;
    MPI_Message message;
    memset(&status, 0x11, sizeof status);
#define GIVES_NULL_STATUS(calls) (CASE("%s", #calls), calls, check_null(&status), CHECK_EQ(in, 2))
#define WAIT MPI_Wait(&request, &status)

    GIVES_NULL_STATUS(MPI_Recv(&in, 1, MPI_INT, nobody, 5, world, &status));
    GIVES_NULL_STATUS((MPI_Irecv(&in, 1, MPI_INT, nobody, 5, world, &request), WAIT));
    GIVES_NULL_STATUS(MPI_Probe(nobody, 5, world, &status));
    GIVES_NULL_STATUS((MPI_Iprobe(nobody, 5, world, &flag, &status), CHECK(flag)));
    GIVES_NULL_STATUS(
        MPI_Sendrecv(&out, 1, MPI_INT, nobody, 5, &in, 1, MPI_INT, nobody, 5, world, &status));
    GIVES_NULL_STATUS(MPI_Sendrecv_replace(&in, 1, MPI_INT, nobody, 5, nobody, 5, world, &status));

    GIVES_NULL_STATUS(MPI_Mprobe(nobody, 5, world, &message, &status));
    CHECK(message == MPI_MESSAGE_NO_PROC);
    GIVES_NULL_STATUS(MPI_Mrecv(&in, 1, MPI_INT, &message, &status));
    CHECK(message == MPI_MESSAGE_NULL);
    GIVES_NULL_STATUS((MPI_Improbe(nobody, 5, world, &flag, &message, &status), CHECK(flag)));
    GIVES_NULL_STATUS((MPI_Imrecv(&in, 1, MPI_INT, &message, &request), WAIT));

    MPI_Recv_init(&in, 1, MPI_INT, nobody, 5, world, &request);
    for (int round = 0; round < 2; round++) GIVES_NULL_STATUS((MPI_Start(&request), WAIT));
    MPI_Request_free(&request);

    /* An empty message needs no type. */
    GIVES_NULL_STATUS(MPI_Recv(NULL, 0, MPI_DATATYPE_NULL, nobody, 5, world, &status));

    CHECK_EQ(MPI_Ssend(&out, 1, MPI_INT, nobody, 5, world), MPI_SUCCESS);
    CHECK_EQ(MPI_Bsend(&out, 1, MPI_INT, nobody, 5, world), MPI_SUCCESS);
    return finish();
}
