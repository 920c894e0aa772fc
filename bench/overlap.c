/* Rank 0 starts an operation, computes for a while and then waits. Rank 1 waits first, and computes
 * afterwards. So a step takes one spell of computing if the operation moves on by itself, and two if not. */
#include "timing.h"

#include <string.h>
#include <time.h>

enum { BYTES = 1 << 20 };
static const double SPELL = 2e-3;

static char buffer[BYTES];

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec + time.tv_nsec * 1e-9;
}

static void compute(void) {
    for (double end = now() + SPELL; now() < end;) continue;
}

static void finish(MPI_Request *request) {
    if (rank == 0) compute();
    MPI_Wait(request, MPI_STATUS_IGNORE);
    if (rank == 1) compute();
    MPI_Barrier(MPI_COMM_WORLD);
}

static void transfer(int bytes, int from) {
    MPI_Request request;
    if (rank == from) MPI_Isend(buffer, bytes, MPI_BYTE, 1 - rank, 0, MPI_COMM_WORLD, &request);
    else MPI_Irecv(buffer, bytes, MPI_BYTE, from, 0, MPI_COMM_WORLD, &request);
    finish(&request);
}

static void busy_sender(int bytes) { transfer(bytes, 0); }

static void busy_receiver(int bytes) { transfer(bytes, 1); }

static void busy_member(int bytes) {
    MPI_Request request;
    MPI_Iallreduce(MPI_IN_PLACE, buffer, bytes / 8, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD, &request);
    finish(&request);
}

int main(void) {
    MPI_Init(NULL, NULL);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    memset(buffer, 0, sizeof buffer);
    report("busy-sender", busy_sender, BYTES, 1);
    report("busy-receiver", busy_receiver, BYTES, 1);
    report("busy-in-iallreduce", busy_member, BYTES, 1);
    return MPI_Finalize();
}
