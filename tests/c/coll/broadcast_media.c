/* A pair's broadcasts go as posts or as messages by their length, and the two keep in step.
 * ranks: 2
 */
#include "check.h"

static const int LENGTHS[] = {1, (8 << 10) - 1, 8 << 10, (8 << 10) + 1, 32 << 10, (32 << 10) + 1};
enum { COUNT = sizeof LENGTHS / sizeof *LENGTHS, RUN = 60 };

static void broadcast(int root, int sent, int room, unsigned seed) {
    int length = rank == root ? sent : room;
    char *data = guarded(length);
    if (rank == root) fill(data, length, seed);
    int code = MPI_Bcast(data, length, MPI_BYTE, root, MPI_COMM_WORLD);
    if (rank == root || sent == room) {
        CHECK_EQ(code, MPI_SUCCESS);
        CHECK(is_filled(data, length, seed));
    } else {
        CHECK_CLASS(code, sent > room ? MPI_ERR_TRUNCATE : MPI_ERR_OTHER);
    }
    release(data, length);
}

int main(void) {
    start();
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
    /* There are no posts until the ranks have met. */
    MPI_Barrier(MPI_COMM_WORLD);
    for (int sent = 0; sent < COUNT; sent++) {
        CASE("%d-bytes", LENGTHS[sent]);
        /* A run is longer than a lap of the posts. */
        for (int turn = 0; turn < RUN; turn++) broadcast(0, LENGTHS[sent], LENGTHS[sent], turn);
        for (int room = 0; room < COUNT; room++)
            broadcast(room % 2, LENGTHS[sent], LENGTHS[room], room);
    }
    return finish();
}
