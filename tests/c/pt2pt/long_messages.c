/* A long message arrives whole however its receive meets it, and its buffer is free once the send
 * has ended. Each follows one that was awaited, and so has a lead, or over TCP may be pushed.
 * ranks: 2
 */
#include "check.h"

enum { TAG = 1, READY = 2, SENT = 3, SHORTFALL = 100 };
enum fate { AWAITED, READ_LATE, UNEXPECTED, TRUNCATED, SCATTERED, CANCELLED, QUEUED, FATES };
static const int LENGTHS[] = {65537,           (256 << 10) - 1, 256 << 10,     512 << 10,
                              (512 << 10) + 1, 1 << 20,         (1 << 20) + 1, 9 << 20};
static unsigned seed;

static void signal_peer(int tag) { MPI_Send(NULL, 0, MPI_BYTE, 1 - rank, tag, MPI_COMM_WORLD); }

static void await_peer(int tag) {
    MPI_Recv(NULL, 0, MPI_BYTE, 1 - rank, tag, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

static void send_as(enum fate fate, int length) {
    int copies = fate == QUEUED ? 3 : 1, cancelled;
    char *buffer = guarded((size_t)copies * length);
    MPI_Request requests[3];
    MPI_Status statuses[3];
    for (int i = 0; i < copies; i++) fill(buffer + i * length, length, seed + i);
    await_peer(READY);
    for (int i = 0; i < copies; i++)
        MPI_Isend(buffer + i * length, length, MPI_BYTE, 1, TAG, MPI_COMM_WORLD, &requests[i]);
    if (fate == UNEXPECTED) signal_peer(SENT);
    if (fate == CANCELLED) MPI_Cancel(requests);
    CHECK_EQ(MPI_Waitall(copies, requests, statuses), MPI_SUCCESS);
    memset(buffer, 0, (size_t)copies * length);
    MPI_Test_cancelled(statuses, &cancelled);
    CHECK_EQ(cancelled, fate == CANCELLED);
    if (fate == CANCELLED) signal_peer(SENT);
    release(buffer, (size_t)copies * length);
}

static void receive_scattered(int length) {
    char *buffer = guarded(length + 1);
    MPI_Datatype type;
    MPI_Request request;
    MPI_Type_indexed(2, (int[]){1, length - 1}, (int[]){0, 2}, MPI_BYTE, &type);
    MPI_Type_commit(&type);
    MPI_Irecv(buffer, 1, type, 0, TAG, MPI_COMM_WORLD, &request);
    signal_peer(READY);
    CHECK_EQ(MPI_Wait(&request, MPI_STATUS_IGNORE), MPI_SUCCESS);
    CHECK(untouched(buffer + 1, 1));
    buffer[1] = buffer[0];
    CHECK(is_filled(buffer + 1, length, seed));
    MPI_Type_free(&type);
    release(buffer, length + 1);
}

static void receive_nothing(void) {
    int found;
    signal_peer(READY);
    await_peer(SENT);
    MPI_Iprobe(0, TAG, MPI_COMM_WORLD, &found, MPI_STATUS_IGNORE);
    CHECK(!found);
}

static void receive_as(enum fate fate, int length) {
    int copies = fate == QUEUED ? 3 : 1, room = length - (fate == TRUNCATED ? SHORTFALL : 0);
    char *buffers[3];
    MPI_Request requests[3];
    if (fate == UNEXPECTED) {
        signal_peer(READY);
        await_peer(SENT);
    }
    for (int i = 0; i < copies; i++) {
        buffers[i] = guarded(room);
        MPI_Irecv(buffers[i], room, MPI_BYTE, 0, TAG, MPI_COMM_WORLD, &requests[i]);
    }
    if (fate != UNEXPECTED) signal_peer(READY);
    /* Gives a send that ends too early the time to spoil its buffer. */
    if (fate == READ_LATE) usleep(20000);
    for (int i = 0; i < copies; i++) {
        int wanted = fate == TRUNCATED ? MPI_ERR_TRUNCATE : MPI_SUCCESS;
        CHECK_CLASS(MPI_Wait(&requests[i], MPI_STATUS_IGNORE), wanted);
        CHECK(is_filled(buffers[i], room, seed + i));
        release(buffers[i], room);
    }
}

static void transfer(enum fate fate, int length) {
    CASE("%d bytes, fate %d", length, fate);
    seed += 3;
    if (rank == 0) send_as(fate, length);
    else if (fate == SCATTERED) receive_scattered(length);
    else if (fate == CANCELLED) receive_nothing();
    else receive_as(fate, length);
}

int main(void) {
    start();
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
    for (int i = 0; i < LENGTH(LENGTHS); i++)
        for (enum fate fate = 0; fate < FATES; fate++) {
            transfer(AWAITED, LENGTHS[0]);
            transfer(fate, LENGTHS[i]);
        }
    return finish();
}
