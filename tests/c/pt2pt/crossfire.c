/* Each rank starts sends of mixed lengths while earlier ones are still under way in both
 * directions, so that a transport has short and long transfers at every stage at once. With so
 * narrow a window, libfabric's rxd provider soon deadlocks if it is given several of them.
 * ranks: 2
 * env: FI_OFI_RXD_MAX_UNACKED=16
 */
#include "check.h"

enum { MESSAGES = 800, UNDER_WAY = 32 };

typedef struct {
    char *out, *in;
    MPI_Request requests[2];
} Transfer;

/* Half fit in a frame, in no regular order. */
static int length_of(int message) {
    unsigned bits = message * 2654435761u;
    bits = (bits ^ bits >> 15) * 2246822519u;
    bits ^= bits >> 13;
    return bits % 2 ? 2000 + (bits >> 8) % 28000 : 33000 + (bits >> 8) % 100000;
}

static void begin(Transfer *it, int message) {
    int length = length_of(message), is_done;
    fill(it->out = malloc(length), length, rank + message);
    it->in = guarded(length);
    MPI_Irecv(it->in, length, MPI_BYTE, 1 - rank, message, MPI_COMM_WORLD, &it->requests[0]);
    MPI_Isend(it->out, length, MPI_BYTE, 1 - rank, message, MPI_COMM_WORLD, &it->requests[1]);
    MPI_Test(&it->requests[1], &is_done, MPI_STATUS_IGNORE);
}

static void end(Transfer *it, int message) {
    CASE("message %d", message);
    MPI_Waitall(2, it->requests, MPI_STATUSES_IGNORE);
    CHECK(is_filled(it->in, length_of(message), 1 - rank + message));
    release(it->in, length_of(message));
    free(it->out);
}

int main(void) {
    Transfer transfers[UNDER_WAY];
    start();
    for (int message = 0; message < MESSAGES + UNDER_WAY; message++) {
        Transfer *it = &transfers[message % UNDER_WAY];
        if (message >= UNDER_WAY) end(it, message - UNDER_WAY);
        if (message < MESSAGES) begin(it, message);
    }
    return finish();
}
