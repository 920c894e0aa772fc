/* Every send mode, in every form, around every size at which the protocol may change.
 * ranks: 1 2 3
 */
#include "check.h"

typedef int Blocking(const void *, int, MPI_Datatype, int, int, MPI_Comm);
typedef int Deferred(const void *, int, MPI_Datatype, int, int, MPI_Comm, MPI_Request *);

static const struct Mode {
    const char *name;
    Blocking *blocking;
    Deferred *immediate, *persistent;
    bool needs_receive;
} MODES[] = {
    {"standard", MPI_Send, MPI_Isend, MPI_Send_init, false},
    {"buffered", MPI_Bsend, MPI_Ibsend, MPI_Bsend_init, false},
    {"synchronous", MPI_Ssend, MPI_Issend, MPI_Ssend_init, false},
    {"ready", MPI_Rsend, MPI_Irsend, MPI_Rsend_init, true},
};

enum Form { BLOCKING, IMMEDIATE, PERSISTENT, FORMS };
enum { EVERY_SIZE_UP_TO = 130, LARGEST = (1 << 20) + 1, SPARE = 3, TAG = 7 };

/* Sends to the next rank. The receive is posted before the message arrives, or only after. */
static void pass_on(const struct Mode *mode, enum Form form, int length, bool expected) {
    CASE("%s send, form %d, %d bytes, expected %d", mode->name, form, length, expected);
    int next = (rank + 1) % size, previous = (rank + size - 1) % size;
    char *out = guarded(length), *in = guarded(length + SPARE);
    MPI_Request send = MPI_REQUEST_NULL, receive;
    MPI_Status status;
    fill(out, length, length + rank);

    MPI_Recv_init(in, length + SPARE, MPI_BYTE, previous, TAG, MPI_COMM_WORLD, &receive);
    if (expected) {
        MPI_Start(&receive);
        MPI_Barrier(MPI_COMM_WORLD);
    }
    if (form == BLOCKING) {
        mode->blocking(out, length, MPI_BYTE, next, TAG, MPI_COMM_WORLD);
    } else if (form == IMMEDIATE) {
        mode->immediate(out, length, MPI_BYTE, next, TAG, MPI_COMM_WORLD, &send);
    } else {
        mode->persistent(out, length, MPI_BYTE, next, TAG, MPI_COMM_WORLD, &send);
        MPI_Start(&send);
    }
    if (!expected) {
        MPI_Probe(previous, TAG, MPI_COMM_WORLD, &status);
        CHECK_EQ(count_of(&status, MPI_BYTE), length);
        MPI_Start(&receive);
    }
    MPI_Wait(&send, MPI_STATUS_IGNORE);
    memset(out, 0, length); /* A completed send no longer needs its buffer. */
    MPI_Wait(&receive, &status);

    CHECK_EQ(status.MPI_SOURCE, previous);
    CHECK_EQ(status.MPI_TAG, TAG);
    CHECK_EQ(count_of(&status, MPI_BYTE), length);
    CHECK(is_filled(in, length, length + previous));
    CHECK(untouched(in + length, SPARE));
    CHECK_EQ(send != MPI_REQUEST_NULL, form == PERSISTENT);
    if (form == PERSISTENT) MPI_Request_free(&send);
    MPI_Request_free(&receive);
    release(out, length);
    release(in, length + SPARE);
}

static void every_way(int length) {
    for (const struct Mode *mode = MODES; mode < MODES + LENGTH(MODES); mode++)
        for (enum Form form = 0; form < FORMS; form++) {
            pass_on(mode, form, length, true);
            if (form != BLOCKING && !mode->needs_receive) pass_on(mode, form, length, false);
        }
}

static void around(int length) {
    for (int off = -1; off <= 1; off++) every_way(length + off);
}

int main(void) {
    start();
    int room = 8 * (LARGEST + MPI_BSEND_OVERHEAD), detached_room;
    void *buffer = guarded(room), *detached;
    MPI_Buffer_attach(buffer, room);

    for (int length = 0; length <= EVERY_SIZE_UP_TO; length++) every_way(length);
    /* Thresholds are powers of two, or a frame's header short of one. */
    for (int power = 256; power < LARGEST; power *= 2) {
        around(power);
        for (int header = 8; header <= 64 && power <= 1 << 16; header += 8) around(power - header);
    }

    MPI_Buffer_detach(&detached, &detached_room);
    CHECK(detached == buffer);
    CHECK_EQ(detached_room, room);
    release(buffer, room);
    return finish();
}
