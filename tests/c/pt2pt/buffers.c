/* Which buffer a buffered send uses, how much of it, and flushing. */
#include "check.h"

enum { LARGE = 1 << 20 };

static char message[LARGE];

static int bsend(MPI_Comm comm, unsigned seed) {
    fill(message, LARGE, seed);
    return MPI_Bsend(message, LARGE, MPI_BYTE, (rank + 1) % size, 0, comm);
}

static void receive(MPI_Comm comm, unsigned seed) {
    MPI_Recv(message, LARGE, MPI_BYTE, (rank + size - 1) % size, 0, comm, MPI_STATUS_IGNORE);
    CHECK(is_filled(message, LARGE, seed));
}

int main(void) {
    start();
    MPI_Comm comm;
    MPI_Request flush;
    int done, length;
    void *space = guarded(LARGE), *detached;
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
    MPI_Comm_dup(MPI_COMM_WORLD, &comm);
    CHECK_CLASS(bsend(comm, 0), MPI_ERR_BUFFER);

    /* The communicator's buffer is the only one that its sends use. */
    MPI_Buffer_attach(MPI_BUFFER_AUTOMATIC, 0);
    MPI_Comm_attach_buffer(comm, space, LARGE);
    CHECK_CLASS(MPI_Comm_attach_buffer(comm, space, LARGE), MPI_ERR_BUFFER);
    CHECK_CLASS(bsend(comm, 1), MPI_SUCCESS);
    CHECK_CLASS(bsend(comm, 2), MPI_ERR_BUFFER);
    for (int i = 0; i < 3; i++) CHECK_CLASS(bsend(MPI_COMM_WORLD, 10 + i), MPI_SUCCESS);

    MPI_Comm_iflush_buffer(comm, &flush);
    MPI_Test(&flush, &done, MPI_STATUS_IGNORE);
    CHECK(!done);
    MPI_Barrier(comm);
    receive(comm, 1);
    MPI_Wait(&flush, MPI_STATUS_IGNORE);
    CHECK_CLASS(bsend(comm, 3), MPI_SUCCESS);
    receive(comm, 3);

    /* Freeing the communicator flushes and detaches its buffer. */
    MPI_Comm_free(&comm);
    memset(space, 0, LARGE);
    release(space, LARGE);

    for (int i = 0; i < 3; i++) receive(MPI_COMM_WORLD, 10 + i);
    MPI_Buffer_flush();
    MPI_Buffer_detach(&detached, &length);
    CHECK(detached == MPI_BUFFER_AUTOMATIC);
    return finish();
}
