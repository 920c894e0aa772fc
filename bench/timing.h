/* Times steps that two ranks take together. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

enum { BATCHES = 5 };
static const double SHORTEST_BATCH = 0.005;

static int rank;

static double batch(void (*step)(int), int bytes, long times) {
    MPI_Barrier(MPI_COMM_WORLD);
    double seconds = -MPI_Wtime();
    while (times--) step(bytes);
    seconds += MPI_Wtime();
    MPI_Allreduce(MPI_IN_PLACE, &seconds, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
    return seconds;
}

static int by_value(const void *one, const void *other) {
    double difference = *(const double *)one - *(const double *)other;
    return (difference > 0) - (difference < 0);
}

/* Prints the median time of one of the `parts` that a step has. */
static void report(const char *name, void (*step)(int), int bytes, int parts) {
    long times = 1;
    double seconds[BATCHES];
    step(bytes);
    while (batch(step, bytes, times) < SHORTEST_BATCH) times *= 2;
    for (int each = 0; each < BATCHES; each++) seconds[each] = batch(step, bytes, times);
    qsort(seconds, BATCHES, sizeof *seconds, by_value);
    if (rank == 0) printf("time %s %d %g\n", name, bytes, seconds[BATCHES / 2] * 1e6 / times / parts);
}
