/* Heat flowing out of a square plate whose edges are held at zero.
 *
 * Each rank owns a band of rows and swaps its edge rows with its neighbours at every step. The
 * plate starts as one sine mode, which the scheme damps by a known factor, so the result can be
 * checked at every point. */
#include <math.h>
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

enum { POINTS = 256, WIDTH = POINTS + 2, STEPS = 2000 };
static const double DIFFUSION = 0.2, TOLERANCE = 1e-10, PI = 3.14159265358979323846;

typedef double Row[WIDTH];

static double mode(int row, int column) {
    return sin(PI * row / (POINTS + 1)) * sin(PI * column / (POINTS + 1));
}

static void relax(Row *next, Row *now, int first, int last) {
    for (int i = first; i <= last; i++)
        for (int j = 1; j <= POINTS; j++) {
            double around = now[i - 1][j] + now[i + 1][j] + now[i][j - 1] + now[i][j + 1];
            next[i][j] = now[i][j] + DIFFUSION * (around - 4 * now[i][j]);
        }
}

/* Relaxes the inner rows while the halo is on its way, then the two rows that need it. */
static void step(Row *next, Row *now, int rows, int above, int below) {
    MPI_Request halo[4];
    MPI_Status statuses[4];
    MPI_Irecv(now[0], WIDTH, MPI_DOUBLE, above, 0, MPI_COMM_WORLD, &halo[0]);
    MPI_Irecv(now[rows + 1], WIDTH, MPI_DOUBLE, below, 0, MPI_COMM_WORLD, &halo[1]);
    MPI_Isend(now[1], WIDTH, MPI_DOUBLE, above, 0, MPI_COMM_WORLD, &halo[2]);
    MPI_Isend(now[rows], WIDTH, MPI_DOUBLE, below, 0, MPI_COMM_WORLD, &halo[3]);
    relax(next, now, 2, rows - 1);
    MPI_Waitall(4, halo, statuses);
    relax(next, now, 1, 1);
    relax(next, now, rows, rows);
}

int main(int argc, char **argv) {
    int rank, size;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);

    int offset = POINTS * rank / size, rows = POINTS * (rank + 1) / size - offset;
    int above = rank > 0 ? rank - 1 : MPI_PROC_NULL;
    int below = rank < size - 1 ? rank + 1 : MPI_PROC_NULL;
    Row *now = calloc(rows + 2, sizeof(Row)), *next = calloc(rows + 2, sizeof(Row));
    if (rows == 0 || !now || !next) {
        fprintf(stderr, "heat: needs at most %d ranks, and memory for the plate\n", POINTS);
        MPI_Abort(MPI_COMM_WORLD, 1);
    }
    for (int i = 1; i <= rows; i++)
        for (int j = 1; j <= POINTS; j++) now[i][j] = mode(offset + i, j);

    double start = MPI_Wtime();
    for (int done = 0; done < STEPS; done++) {
        step(next, now, rows, above, below);
        Row *old = now;
        now = next;
        next = old;
    }
    double seconds = MPI_Wtime() - start;

    double left = pow(1 - 4 * DIFFUSION * (1 - cos(PI / (POINTS + 1))), STEPS), error = 0;
    for (int i = 1; i <= rows; i++)
        for (int j = 1; j <= POINTS; j++) error += fabs(now[i][j] - left * mode(offset + i, j));
    MPI_Allreduce(MPI_IN_PLACE, &error, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    error /= POINTS * POINTS;

    int right = error < TOLERANCE;
    if (rank == 0) {
        char library[MPI_MAX_LIBRARY_VERSION_STRING];
        int length;
        MPI_Get_library_version(library, &length);
        printf("%s\n", library);
        printf("%d steps of a %d x %d plate on %d rank%s took %.3f s\n", STEPS, POINTS, POINTS,
               size, size == 1 ? "" : "s", seconds);
        printf("mean distance from the exact solution: %.1e (%s)\n", error,
               right ? "correct" : "WRONG");
    }
    free(now);
    free(next);
    MPI_Finalize();
    return !right;
}
