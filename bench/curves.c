/* Two ranks at every size. What is sent has just been written, as in an application. */
#include "timing.h"

enum { LONGEST = 16 << 20 };

static char buffers[2][LONGEST];

static void ping_pong(int bytes) {
    if (rank == 0) MPI_Send(buffers[0], bytes, MPI_BYTE, 1, 0, MPI_COMM_WORLD);
    MPI_Recv(buffers[0], bytes, MPI_BYTE, 1 - rank, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    if (rank == 1) MPI_Send(buffers[0], bytes, MPI_BYTE, 0, 0, MPI_COMM_WORLD);
}

static void exchange_twice(int bytes) {
    for (int from = 0; from < 2; from++)
        MPI_Sendrecv(buffers[from], bytes, MPI_BYTE, 1 - rank, 0, buffers[1 - from], bytes, MPI_BYTE,
                     1 - rank, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

static void allreduce(int bytes) {
    MPI_Allreduce(MPI_IN_PLACE, buffers[0], bytes / 8, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
}

int main(void) {
    MPI_Init(NULL, NULL);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    for (int bytes = 8; bytes <= LONGEST; bytes *= 2) {
        report("ping-pong", ping_pong, bytes, 2);
        report("exchange", exchange_twice, bytes, 2);
        report("allreduce", allreduce, bytes, 1);
    }
    return MPI_Finalize();
}
