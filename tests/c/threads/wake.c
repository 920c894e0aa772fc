/* A thread blocked in MPI is woken by what another thread of its own process does.
 * ranks: 1 2
 */
#include "check.h"
#include <pthread.h>

enum { ROUNDS = 40 };

static void *wait_for(void *request) {
    MPI_Status status;
    int cancelled;
    MPI_Wait(request, &status);
    MPI_Test_cancelled(&status, &cancelled);
    return (void *)(intptr_t)cancelled;
}

int main(void) {
    start_at(MPI_THREAD_MULTIPLE);
    for (int round = 0; round < ROUNDS; round++) {
        CASE("round %d", round);
        bool cancels = round % 2;
        int value = -1;
        void *cancelled;
        pthread_t waiter;
        MPI_Request request;
        MPI_Irecv(&value, 1, MPI_INT, 0, 0, MPI_COMM_SELF, &request);
        MPI_Request same = request;
        CHECK_EQ(pthread_create(&waiter, NULL, wait_for, &request), 0);
        /* Any delay must work. These catch the waiter spinning, yielding and asleep. */
        usleep(round * round * 10);
        if (cancels)
            MPI_Cancel(&same);
        else
            MPI_Ssend(&round, 1, MPI_INT, 0, 0, MPI_COMM_SELF);
        pthread_join(waiter, &cancelled);
        CHECK_EQ(cancelled != NULL, cancels);
        CHECK_EQ(value, cancels ? -1 : round);
    }
    return finish();
}
