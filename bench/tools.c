/* Times a call that does nothing, and half the round trip of an 8-byte message. Each is the best of some runs. */
#include <mpi.h>
#include <stdio.h>

enum { RUNS = 15, TIMES = 100000 };

static int rank;

static void idle(void) { MPI_Comm_rank(MPI_COMM_WORLD, &rank); }

static void round_trip(void) {
    double value = 0;
    if (rank == 0) MPI_Send(&value, 1, MPI_DOUBLE, 1, 0, MPI_COMM_WORLD);
    MPI_Recv(&value, 1, MPI_DOUBLE, 1 - rank, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    if (rank == 1) MPI_Send(&value, 1, MPI_DOUBLE, 0, 0, MPI_COMM_WORLD);
}

static double nanoseconds(void (*work)(void)) {
    double best = 1e9;
    for (int run = 0; run < RUNS; run++) {
        double start = MPI_Wtime();
        for (int time = 0; time < TIMES; time++) work();
        double each = (MPI_Wtime() - start) * 1e9 / TIMES;
        if (each < best) best = each;
    }
    return best;
}

int main(void) {
    MPI_Init(NULL, NULL);
    idle();
    double call = nanoseconds(idle), latency = nanoseconds(round_trip) / 2;
    if (rank == 0) printf("call %.0f ns, latency %.0f ns\n", call, latency);
    return MPI_Finalize();
}
