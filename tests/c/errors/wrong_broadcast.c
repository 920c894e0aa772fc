/* Two ranks that give a broadcast any two lengths get an error, and can go on.
 * ranks: 2
 */
#include "check.h"

static const int LENGTHS[] = {1, 5000, 8 << 10, (8 << 10) + 1, 32 << 10, (32 << 10) + 1, 200000};

int main(void) {
    start();
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
    /* Short broadcasts go through shared memory once the ranks have met there. */
    MPI_Barrier(MPI_COMM_WORLD);
    for (int i = 0; i < LENGTH(LENGTHS); i++)
        for (int j = 0; j < LENGTH(LENGTHS); j++) {
            int sent = LENGTHS[i], room = LENGTHS[j], own = rank ? room : sent;
            int wanted = sent > room ? MPI_ERR_TRUNCATE : MPI_ERR_OTHER;
            char *data = guarded(own);
            CASE("%d bytes into %d", sent, room);
            if (rank == 0) fill(data, sent, j);
            int code = MPI_Bcast(data, own, MPI_BYTE, 0, MPI_COMM_WORLD);
            CHECK_CLASS(code, rank == 0 || sent == room ? MPI_SUCCESS : wanted);
            CHECK(is_filled(data, sent < room ? sent : room, j));
            release(data, own);
        }
    return finish();
}
