/* Branches on every byte that it receives into fresh memory, which valgrind must take as defined. */
#include "check.h"

int main(void) {
    start();
    for (int length = 1; length <= 1 << 21; length *= 8) {
        char *buffer = malloc(length);
        if (rank == 0) {
            MPI_Request request;
            fill(buffer, length, 1);
            MPI_Isend(buffer, length, MPI_BYTE, 1, 0, MPI_COMM_WORLD, &request);
            /* While the sender is away, a long message is read from its memory. */
            usleep(50000);
            MPI_Wait(&request, MPI_STATUS_IGNORE);
        } else {
            MPI_Recv(buffer, length, MPI_BYTE, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        }
        CHECK(is_filled(buffer, length, 1));
        free(buffer);

        MPI_Win window;
        buffer = malloc(length);
        if (rank == 0) fill(buffer, length, 2);
        MPI_Win_create(buffer, length, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &window);
        MPI_Win_fence(0, window);
        if (rank == 0) MPI_Put(buffer, length, MPI_BYTE, 1, 0, length, MPI_BYTE, window);
        MPI_Win_fence(0, window);
        CHECK(is_filled(buffer, length, 2));
        MPI_Win_free(&window);
        free(buffer);
    }
    return finish();
}
