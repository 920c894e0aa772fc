/* Each rank starts sends of mixed lengths while earlier ones are still under way in both
 * directions, so that a transport has short and long transfers at every stage at once.
 * ranks: 2 3
 */
#include "check.h"

enum { ROUNDS = 8, MESSAGES = 48 };

static int length_of(int message, int round) {
    static const int lengths[] = {70000, 30000, 100000, 30000, 8, 200000, 20000};
    return lengths[(message + round) % LENGTH(lengths)] + message;
}

static void exchange(int round) {
    int next = (rank + 1) % size, previous = (rank + size - 1) % size, is_done;
    char *out[MESSAGES], *in[MESSAGES];
    MPI_Request receives[MESSAGES], sends[MESSAGES];
    for (int i = 0; i < MESSAGES; i++) {
        int length = length_of(i, round);
        fill(out[i] = malloc(length), length, rank + i);
        in[i] = guarded(length);
        MPI_Irecv(in[i], length, MPI_BYTE, previous, i, MPI_COMM_WORLD, &receives[i]);
    }
    for (int i = 0; i < MESSAGES; i++) {
        MPI_Isend(out[i], length_of(i, round), MPI_BYTE, next, i, MPI_COMM_WORLD, &sends[i]);
        MPI_Test(&sends[i], &is_done, MPI_STATUS_IGNORE);
    }
    MPI_Waitall(MESSAGES, receives, MPI_STATUSES_IGNORE);
    MPI_Waitall(MESSAGES, sends, MPI_STATUSES_IGNORE);
    for (int i = 0; i < MESSAGES; i++) {
        CASE("round %d, message %d", round, i);
        CHECK(is_filled(in[i], length_of(i, round), previous + i));
        release(in[i], length_of(i, round));
        free(out[i]);
    }
}

int main(void) {
    start();
    for (int round = 0; round < ROUNDS; round++) exchange(round);
    return finish();
}
