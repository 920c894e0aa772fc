/* One thread frees an object, as it may, while another is still inside a call that uses it.
 * ranks: 2
 * env: MALLOC_PERTURB_=165
 */
#include "check.h"
#include <pthread.h>

enum { ROUNDS = 50, COUNT = 1000 };

static MPI_Comm side;

/* Rank 1 has left the collective, so the call has begun here too. */
static void *free_when_told(void *type) {
    MPI_Recv(NULL, 0, MPI_INT, 1, 0, side, MPI_STATUS_IGNORE);
    MPI_Type_free(type);
    return NULL;
}

static void type_of_a_collective(int round) {
    static int sent[2 * COUNT], received[4 * COUNT];
    MPI_Datatype type, spaced;
    pthread_t other;
    MPI_Type_create_resized(MPI_INT, 0, 2 * sizeof(int), &type);
    MPI_Type_commit(&type);
    spaced = type;
    for (int i = 0; i < LENGTH(sent); i++) sent[i] = round + rank;
    if (rank == 0) CHECK_EQ(pthread_create(&other, NULL, free_when_told, &type), 0);
    /* Rank 0 falls asleep meanwhile, and is slow to get up. */
    if (rank == 1) usleep(4000);
    (round % 2 ? MPI_Allgather : MPI_Alltoall)(sent, COUNT, MPI_INT, received, COUNT, spaced,
                                               MPI_COMM_WORLD);
    if (rank == 1) {
        MPI_Send(NULL, 0, MPI_INT, 0, 0, side);
        MPI_Type_free(&type);
    } else {
        pthread_join(other, NULL);
    }
    for (int i = 0; i < 2 * COUNT; i++) CHECK_EQ(received[2 * i], round + i / COUNT);
}

static MPI_Request generalised;
static pthread_t waiter;

static void *wait_and_free(void *unused) {
    MPI_Request request = generalised;
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    return unused;
}

static int query(void *state, MPI_Status *status) {
    (void)state;
    return MPI_Status_set_cancelled(status, 1);
}

static int forget(void *state) { return state ? MPI_ERR_OTHER : MPI_SUCCESS; }

/* By the time that it fails, the request is gone. */
static int cancel(void *state, int is_complete) {
    CHECK(!state && !is_complete);
    MPI_Grequest_complete(generalised);
    pthread_join(waiter, NULL);
    return MPI_ERR_IO;
}

static void request_that_is_being_cancelled(void) {
    MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_RETURN);
    MPI_Grequest_start(query, forget, cancel, NULL, &generalised);
    CHECK_EQ(pthread_create(&waiter, NULL, wait_and_free, NULL), 0);
    MPI_Request same = generalised;
    CHECK_CLASS(MPI_Cancel(&same), MPI_ERR_IO);
}

int main(void) {
    start_at(MPI_THREAD_MULTIPLE);
    MPI_Comm_dup(MPI_COMM_WORLD, &side);
    for (int round = 0; round < ROUNDS; round++) {
        CASE("round %d", round);
        type_of_a_collective(round);
        request_that_is_being_cancelled();
    }
    MPI_Comm_free(&side);
    return finish();
}
