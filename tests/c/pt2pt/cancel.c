/* An operation is either cancelled or carried out, never both, and its wait returns. */
#include "check.h"

enum { LARGE = 1 << 20, TAG = 3, MARKER = 4, RACES = 300 };
static char out[LARGE], in[LARGE];
static int next, previous;

static bool cancel(MPI_Request *request) {
    MPI_Status status;
    int cancelled;
    MPI_Cancel(request);
    MPI_Wait(request, &status);
    MPI_Test_cancelled(&status, &cancelled);
    return cancelled;
}

/* Tells the next rank `value`, behind all that we have sent it, and learns the previous rank's. */
static int pass_marker(int value) {
    MPI_Sendrecv_replace(&value, 1, MPI_INT, next, MARKER, previous, MARKER, MPI_COMM_WORLD,
                         MPI_STATUS_IGNORE);
    return value;
}

static void unmatched_synchronous_send(int length) {
    CASE("MPI_Issend of %d bytes", length);
    MPI_Request send;
    int found;
    MPI_Issend(out, length, MPI_BYTE, next, TAG, MPI_COMM_WORLD, &send);
    CHECK(cancel(&send));
    pass_marker(0);
    MPI_Iprobe(previous, TAG, MPI_COMM_WORLD, &found, MPI_STATUS_IGNORE);
    CHECK(!found);
    MPI_Barrier(MPI_COMM_WORLD);
}

static void unmatched_persistent_receive(void) {
    CASE("persistent receive");
    MPI_Request receive;
    MPI_Status status;
    int value = -1, cancelled;
    MPI_Recv_init(&value, 1, MPI_INT, MPI_ANY_SOURCE, TAG, MPI_COMM_WORLD, &receive);
    MPI_Start(&receive);
    CHECK(cancel(&receive));
    CHECK_EQ(value, -1);
    MPI_Barrier(MPI_COMM_WORLD);

    MPI_Start(&receive);
    MPI_Send(&rank, 1, MPI_INT, next, TAG, MPI_COMM_WORLD);
    MPI_Wait(&receive, &status);
    MPI_Test_cancelled(&status, &cancelled);
    CHECK(!cancelled);
    CHECK_EQ(value, previous);
    MPI_Request_free(&receive);
}

/* The send's cancellation races with its match, and both ends must agree on the winner. */
static void race(int length) {
    CASE("race with %d bytes", length);
    MPI_Request send, receive;
    memset(in, UNTOUCHED, length);
    MPI_Issend(out, length, MPI_BYTE, next, TAG, MPI_COMM_WORLD, &send);
    MPI_Irecv(in, length, MPI_BYTE, previous, TAG, MPI_COMM_WORLD, &receive);
    if (pass_marker(cancel(&send))) {
        CHECK(cancel(&receive));
        CHECK(untouched(in, length));
    } else {
        CHECK(!cancel(&receive));
        CHECK(memcmp(in, out, length) == 0);
    }
    MPI_Barrier(MPI_COMM_WORLD);
}

static void exchanges(void) {
    CASE("MPI_Isendrecv");
    MPI_Request exchange;
    int found, sources[] = {previous, MPI_PROC_NULL};
    for (int i = 0; i < LENGTH(sources); i++) {
        MPI_Isendrecv(out, LARGE, MPI_BYTE, next, TAG, in, LARGE, MPI_BYTE, sources[i], TAG + 10,
                      MPI_COMM_WORLD, &exchange);
        CHECK(cancel(&exchange));
        pass_marker(0);
        MPI_Iprobe(previous, TAG, MPI_COMM_WORLD, &found, MPI_STATUS_IGNORE);
        CHECK(!found);
        MPI_Barrier(MPI_COMM_WORLD);
    }

    /* With its receive matched, the send is not taken back. */
    MPI_Request late;
    MPI_Status status;
    int value = -1, cancelled;
    MPI_Isendrecv(out, LARGE, MPI_BYTE, next, TAG, &value, 1, MPI_INT, previous, TAG + 10,
                  MPI_COMM_WORLD, &exchange);
    MPI_Ssend(&rank, 1, MPI_INT, next, TAG + 10, MPI_COMM_WORLD);
    MPI_Barrier(MPI_COMM_WORLD);
    MPI_Cancel(&exchange);
    MPI_Barrier(MPI_COMM_WORLD);
    MPI_Irecv(in, LARGE, MPI_BYTE, previous, TAG, MPI_COMM_WORLD, &late);
    MPI_Wait(&exchange, &status);
    MPI_Test_cancelled(&status, &cancelled);
    CHECK(!cancelled);
    CHECK_EQ(value, previous);
    MPI_Wait(&late, MPI_STATUS_IGNORE);
    CHECK(memcmp(in, out, LARGE) == 0);
}

int main(void) {
    start();
    next = (rank + 1) % size;
    previous = (rank + size - 1) % size;
    fill(out, LARGE, 0);
    unmatched_persistent_receive();
    exchanges();
    for (int length = 0; length <= LARGE; length = length ? 32 * length : 1)
        unmatched_synchronous_send(length);
    for (int round = 0; round < RACES; round++) race(round % 2 ? 8 : 100000);
    return finish();
}
