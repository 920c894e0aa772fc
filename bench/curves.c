/* Two ranks at every size. What is sent has just been written, as in an application. */
#include "timing.h"

enum { LONGEST = 16 << 20 };

static char buffers[2][LONGEST], *allocated;

static void bounce(char *buffer, int bytes) {
    if (rank == 0) MPI_Send(buffer, bytes, MPI_BYTE, 1, 0, MPI_COMM_WORLD);
    MPI_Recv(buffer, bytes, MPI_BYTE, 1 - rank, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    if (rank == 1) MPI_Send(buffer, bytes, MPI_BYTE, 0, 0, MPI_COMM_WORLD);
}

static void ping_pong(int bytes) { bounce(buffers[0], bytes); }

static void allocated_ping_pong(int bytes) { bounce(allocated, bytes); }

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
    MPI_Alloc_mem(LONGEST, MPI_INFO_NULL, &allocated);
    for (int bytes = 8; bytes <= LONGEST; bytes *= 2) {
        report("ping-pong", ping_pong, bytes, 2);
        report("allocated-ping-pong", allocated_ping_pong, bytes, 2);
        report("exchange", exchange_twice, bytes, 2);
        report("allreduce", allreduce, bytes, 1);
    }
    MPI_Free_mem(allocated);
    return MPI_Finalize();
}
