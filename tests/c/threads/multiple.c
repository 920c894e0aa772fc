/* Threads that send, claim messages, reduce and make objects at once do not disturb each other. */
#include "check.h"
#include <pthread.h>
#include <stdatomic.h>

enum { THREADS = 4, ROUNDS = 60, LARGE = 90000, SHARED_TAG = THREADS };
static MPI_Comm own_comm[THREADS];
static atomic_int times_claimed[THREADS * ROUNDS];
static int next, previous;

static void exchange(int thread, int round) {
    int length = round % 3 ? round : LARGE;
    char *out = guarded(length), *in = guarded(length);
    MPI_Datatype type;
    MPI_Type_contiguous(length, MPI_BYTE, &type);
    MPI_Type_commit(&type);
    fill(out, length, rank + thread + round);
    MPI_Sendrecv(out, 1, type, next, thread, in, 1, type, previous, thread, MPI_COMM_WORLD,
                 MPI_STATUS_IGNORE);
    CHECK(is_filled(in, length, previous + thread + round));
    MPI_Type_free(&type);
    release(out, length);
    release(in, length);
}

static void claim_any(int thread, int round) {
    int ticket = thread * ROUNDS + round, claimed;
    MPI_Request send;
    MPI_Message message;
    MPI_Isend(&ticket, 1, MPI_INT, next, SHARED_TAG, MPI_COMM_WORLD, &send);
    MPI_Mprobe(MPI_ANY_SOURCE, SHARED_TAG, MPI_COMM_WORLD, &message, MPI_STATUS_IGNORE);
    MPI_Mrecv(&claimed, 1, MPI_INT, &message, MPI_STATUS_IGNORE);
    times_claimed[claimed]++;
    MPI_Wait(&send, MPI_STATUS_IGNORE);
}

/* Calls MPI, which it could not if the library held a lock around it. */
static void add(void *in, void *inout, int *count, MPI_Datatype *type) {
    int bytes;
    MPI_Type_size(*type, &bytes);
    CHECK_EQ(bytes, sizeof(int));
    for (int i = 0; i < *count; i++) ((int *)inout)[i] += ((int *)in)[i];
}

static void reduce_on_new_comm(int thread, int round) {
    int total = thread + round;
    MPI_Comm comm;
    MPI_Op op;
    MPI_Request request;
    MPI_Comm_dup(own_comm[thread], &comm);
    MPI_Op_create(add, true, &op);
    MPI_Iallreduce(MPI_IN_PLACE, &total, 1, MPI_INT, round % 2 ? op : MPI_SUM, comm, &request);
    MPI_Op_free(&op);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    MPI_Comm_free(&comm);
    CHECK_EQ(total, size * (thread + round));
}

static void *work(void *argument) {
    int thread = (intptr_t)argument, is_main;
    MPI_Is_thread_main(&is_main);
    CHECK(!is_main);
    for (int round = 0; round < ROUNDS; round++) {
        CASE("thread %d, round %d", thread, round);
        exchange(thread, round);
        claim_any(thread, round);
        reduce_on_new_comm(thread, round);
    }
    return NULL;
}

int main(void) {
    start_at(MPI_THREAD_MULTIPLE);
    next = (rank + 1) % size;
    previous = (rank + size - 1) % size;
    pthread_t threads[THREADS];
    for (intptr_t t = 0; t < THREADS; t++) {
        MPI_Comm_dup(MPI_COMM_WORLD, &own_comm[t]);
        CHECK_EQ(pthread_create(&threads[t], NULL, work, (void *)t), 0);
    }
    for (int t = 0; t < THREADS; t++) {
        pthread_join(threads[t], NULL);
        MPI_Comm_free(&own_comm[t]);
    }
    for (int ticket = 0; ticket < LENGTH(times_claimed); ticket++)
        CHECK_EQ(times_claimed[ticket], 1);
    return finish();
}
