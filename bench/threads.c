/* The time of a message while several threads of each of two ranks send or receive, each with its own tag. */
#include "timing.h"

#include <pthread.h>

enum { MOST_THREADS = 4, WINDOW = 32, WINDOWS = 20, LONGEST = 16 << 10 };

static char buffers[MOST_THREADS][WINDOW][LONGEST];
static int threads, length;

static void *stream(void *own) {
    int tag = *(int *)own;
    MPI_Request requests[WINDOW];
    MPI_Status statuses[WINDOW];
    for (int window = 0; window < WINDOWS; window++) {
        for (int each = 0; each < WINDOW; each++) {
            char *buffer = buffers[tag][each];
            if (rank == 0) MPI_Isend(buffer, length, MPI_BYTE, 1, tag, MPI_COMM_WORLD, &requests[each]);
            else MPI_Irecv(buffer, length, MPI_BYTE, 0, tag, MPI_COMM_WORLD, &requests[each]);
        }
        MPI_Waitall(WINDOW, requests, statuses);
        if (rank == 0) MPI_Recv(NULL, 0, MPI_BYTE, 1, tag, MPI_COMM_WORLD, statuses);
        else MPI_Send(NULL, 0, MPI_BYTE, 0, tag, MPI_COMM_WORLD);
    }
    return NULL;
}

static void stream_on_each(int bytes) {
    static int tags[MOST_THREADS] = {0, 1, 2, 3};
    pthread_t running[MOST_THREADS];
    length = bytes;
    for (int each = 0; each < threads; each++) pthread_create(&running[each], NULL, stream, &tags[each]);
    for (int each = 0; each < threads; each++) pthread_join(running[each], NULL);
}

int main(void) {
    int level;
    MPI_Init_thread(NULL, NULL, MPI_THREAD_MULTIPLE, &level);
    if (level < MPI_THREAD_MULTIPLE) MPI_Abort(MPI_COMM_WORLD, 1);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    for (threads = 2; threads <= MOST_THREADS; threads *= 2) {
        char name[32];
        snprintf(name, sizeof name, "%d-threads", threads);
        report(name, stream_on_each, 8, threads * WINDOW * WINDOWS);
        report(name, stream_on_each, LONGEST, threads * WINDOW * WINDOWS);
    }
    return MPI_Finalize();
}
