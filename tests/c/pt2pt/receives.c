/* Every way to receive delivers the same data, and cuts a message that is too long at the buffer. */
#include "check.h"

enum Way { RECV, IRECV, MRECV, IMRECV, SENDRECV, ISENDRECV, REPLACE, IREPLACE, WAYS };
enum { TAG = 9 };
static MPI_Comm comm;
static int next, previous;

static int receive_claimed(bool immediate, char *in, int room, MPI_Status *status) {
    MPI_Message message;
    MPI_Request request;
    int found = 0;
    if (!immediate) MPI_Mprobe(MPI_ANY_SOURCE, MPI_ANY_TAG, comm, &message, status);
    while (immediate && !found) MPI_Improbe(previous, TAG, comm, &found, &message, status);
    MPI_Iprobe(MPI_ANY_SOURCE, MPI_ANY_TAG, comm, &found, MPI_STATUS_IGNORE);
    CHECK(!found);
    if (!immediate) return MPI_Mrecv(in, room, MPI_BYTE, &message, status);
    MPI_Imrecv(in, room, MPI_BYTE, &message, &request);
    CHECK(message == MPI_MESSAGE_NULL);
    return MPI_Wait(&request, status);
}

static int exchange(enum Way way, char *out, int length, char *in, int room, MPI_Status *status) {
    MPI_Request request;
    switch (way) {
    case RECV:
        return MPI_Recv(in, room, MPI_BYTE, previous, TAG, comm, status);
    case IRECV:
        MPI_Irecv(in, room, MPI_BYTE, MPI_ANY_SOURCE, MPI_ANY_TAG, comm, &request);
        return MPI_Wait(&request, status);
    case SENDRECV:
        return MPI_Sendrecv(out, length, MPI_BYTE, next, TAG, in, room, MPI_BYTE, previous, TAG,
                            comm, status);
    case ISENDRECV:
        MPI_Isendrecv(out, length, MPI_BYTE, next, TAG, in, room, MPI_BYTE, previous, TAG, comm,
                      &request);
        return MPI_Wait(&request, status);
    case REPLACE:
        memcpy(in, out, room);
        return MPI_Sendrecv_replace(in, room, MPI_BYTE, next, TAG, previous, TAG, comm, status);
    case IREPLACE:
        memcpy(in, out, room);
        MPI_Isendrecv_replace(in, room, MPI_BYTE, next, TAG, previous, TAG, comm, &request);
        return MPI_Wait(&request, status);
    default:
        return receive_claimed(way == IMRECV, in, room, status);
    }
}

static void check(enum Way way, int length, int room) {
    CASE("way %d, %d bytes into %d", way, length, room);
    char *out = guarded(length), *in = guarded(room);
    MPI_Request send = MPI_REQUEST_NULL;
    MPI_Status status;
    fill(out, length, rank);
    if (way < SENDRECV) MPI_Isend(out, length, MPI_BYTE, next, TAG, comm, &send);
    CHECK_CLASS(exchange(way, out, length, in, room, &status),
                room < length ? MPI_ERR_TRUNCATE : MPI_SUCCESS);
    CHECK_CLASS(MPI_Wait(&send, MPI_STATUS_IGNORE), MPI_SUCCESS);
    if (room == length) {
        CHECK_EQ(status.MPI_SOURCE, previous);
        CHECK_EQ(status.MPI_TAG, TAG);
        CHECK_EQ(count_of(&status, MPI_BYTE), length);
        CHECK(is_filled(in, length, previous));
    }
    release(out, length);
    release(in, room);
    MPI_Barrier(comm);
}

int main(void) {
    start();
    MPI_Comm_dup(MPI_COMM_WORLD, &comm);
    MPI_Comm_set_errhandler(comm, MPI_ERRORS_RETURN);
    next = (rank + 1) % size;
    previous = (rank + size - 1) % size;
    for (enum Way way = 0; way < WAYS; way++)
        for (int length = 1; length < 2000000; length *= 17) {
            check(way, length, length);
            if (way >= REPLACE) continue;
            check(way, length, length - 1);
            check(way, length, length / 3);
        }
    MPI_Comm_free(&comm);
    return finish();
}
