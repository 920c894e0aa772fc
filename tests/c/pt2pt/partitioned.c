/* Partitioned sends round a ring, with the two sides divided differently. */
#include "check.h"

enum { SENT_PARTS = 6, RECEIVED_PARTS = 4 };

static int next, previous;

static bool has_arrived(MPI_Request request, int partition) {
    int flag;
    MPI_Parrived(request, partition, &flag);
    return flag;
}

/* The sender's ints are contiguous, and the receiver's lie in every other slot. */
static void check_rounds(int ints) {
    int *sent = malloc(ints * sizeof(int) + 1), *received = guarded(2 * ints * sizeof(int));
    MPI_Datatype spaced;
    MPI_Request requests[2];
    MPI_Status statuses[2];
    MPI_Type_create_resized(MPI_INT, 0, 2 * sizeof(int), &spaced);
    MPI_Type_commit(&spaced);
    MPI_Psend_init(sent, SENT_PARTS, ints / SENT_PARTS, MPI_INT, next, 3, MPI_COMM_WORLD,
                   MPI_INFO_NULL, &requests[0]);
    MPI_Precv_init(received, RECEIVED_PARTS, ints / RECEIVED_PARTS, spaced, previous, 3,
                   MPI_COMM_WORLD, MPI_INFO_NULL, &requests[1]);
    MPI_Type_free(&spaced);
    CHECK(has_arrived(requests[1], 0));

    for (int round = 0; round < 3; round++) {
        CASE("%d ints, round %d", ints, round);
        for (int i = 0; i < ints; i++) sent[i] = i + 7 * round + rank;
        MPI_Startall(2, requests);
        /* The last two sent cover the last one received, and only part of the one before. */
        MPI_Pready_range(4, 5, requests[0]);
        /* Empty partitions arrive only when all are ready. */
        while (ints > 0 && !has_arrived(requests[1], 3)) continue;
        CHECK(!has_arrived(requests[1], 2));
        CHECK(ints == 0 || received[2 * (ints - 1)] == ints - 1 + 7 * round + previous);
        MPI_Barrier(MPI_COMM_WORLD);
        MPI_Pready_list(3, (int[]){2, 3, 0}, requests[0]);
        MPI_Pready(1, requests[0]);
        MPI_Waitall(2, requests, statuses);
        CHECK(statuses[1].MPI_SOURCE == previous && statuses[1].MPI_TAG == 3);
        CHECK_EQ(count_of(&statuses[1], MPI_INT), ints);
        for (int i = 0; i < ints; i++) {
            CHECK_EQ(received[2 * i], i + 7 * round + previous);
            CHECK(untouched(&received[2 * i + 1], sizeof(int)));
        }
    }
    for (int i = 0; i < 2; i++) MPI_Request_free(&requests[i]);
    release(received, 2 * ints * sizeof(int));
    free(sent);
}

static void check_pairing_follows_initialisation(void) {
    int sent[2] = {10, 20}, received[2];
    MPI_Request requests[4];
    for (int i = 0; i < 2; i++) {
        MPI_Psend_init(&sent[i], 1, 1, MPI_INT, next, 0, MPI_COMM_WORLD, MPI_INFO_NULL, &requests[i]);
        MPI_Precv_init(&received[i], 1, 1, MPI_INT, previous, 0, MPI_COMM_WORLD, MPI_INFO_NULL,
                       &requests[2 + i]);
    }
    MPI_Startall(4, requests);
    MPI_Pready(0, requests[1]);
    MPI_Pready(0, requests[0]);
    MPI_Status statuses[4];
    MPI_Waitall(4, requests, statuses);
    CHECK(received[0] == 10 && received[1] == 20);
    for (int i = 0; i < 4; i++) MPI_Request_free(&requests[i]);
}

static void check_bad_input(void) {
    int data[2];
    MPI_Request request;
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
    CHECK_CLASS(MPI_Precv_init(data, 2, 1, MPI_INT, MPI_ANY_SOURCE, 0, MPI_COMM_WORLD,
                               MPI_INFO_NULL, &request), MPI_ERR_RANK);
    MPI_Psend_init(data, 2, 1, MPI_INT, MPI_PROC_NULL, 0, MPI_COMM_WORLD, MPI_INFO_NULL, &request);
    CHECK_CLASS(MPI_Pready(0, request), MPI_ERR_REQUEST);
    MPI_Start(&request);
    CHECK_CLASS(MPI_Pready(2, request), MPI_ERR_ARG);
    CHECK_CLASS(MPI_Pready(0, request), MPI_SUCCESS);
    CHECK_CLASS(MPI_Pready(0, request), MPI_ERR_ARG);
    CHECK_CLASS(MPI_Parrived(request, 0, &(int){0}), MPI_ERR_REQUEST);
    CHECK_CLASS(MPI_Pready(1, request), MPI_SUCCESS);
    CHECK_CLASS(MPI_Wait(&request, MPI_STATUS_IGNORE), MPI_SUCCESS);
    MPI_Request_free(&request);
}

int main(void) {
    start();
    next = (rank + 1) % size;
    previous = (rank + size - 1) % size;
    check_rounds(0);
    check_rounds(12);
    check_rounds(600000);
    check_pairing_follows_initialisation();
    check_bad_input();
    return finish();
}
