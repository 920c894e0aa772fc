/* Small messages from a rank to itself, so that nothing waits and callgrind's count is exact.
 *
 *   instructions blocking|nonblocking MESSAGES
 */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { WINDOW = 16 };

static double sent = 1, received[WINDOW];

static void blocking(void) {
    for (int i = 0; i < WINDOW; i++) {
        MPI_Send(&sent, 1, MPI_DOUBLE, 0, 0, MPI_COMM_WORLD);
        MPI_Recv(&received[i], 1, MPI_DOUBLE, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    }
}

static void nonblocking(void) {
    MPI_Request requests[2 * WINDOW];
    for (int i = 0; i < WINDOW; i++) {
        MPI_Irecv(&received[i], 1, MPI_DOUBLE, 0, 0, MPI_COMM_WORLD, &requests[2 * i]);
        MPI_Isend(&sent, 1, MPI_DOUBLE, 0, 0, MPI_COMM_WORLD, &requests[2 * i + 1]);
    }
    MPI_Waitall(2 * WINDOW, requests, MPI_STATUSES_IGNORE);
}

int main(int argc, char **argv) {
    if (argc != 3) {
        fprintf(stderr, "usage: %s blocking|nonblocking MESSAGES\n", argv[0]);
        return 2;
    }
    void (*window)(void) = strcmp(argv[1], "blocking") ? nonblocking : blocking;
    MPI_Init(&argc, &argv);
    for (long left = atol(argv[2]); left > 0; left -= WINDOW) window();
    MPI_Finalize();
    return received[WINDOW - 1] != sent;
}
