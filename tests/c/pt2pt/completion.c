/* Every wait and test reports each request once, with its own status, and only when it is done. */
#include "check.h"

enum { COUNT = 6, HOLE = 2 };

/* Each way returns how many requests it found done, or MPI_UNDEFINED if none is active. */
typedef int Way(MPI_Request *requests, int *indices, MPI_Status *statuses);

static int wait_any(MPI_Request *requests, int *indices, MPI_Status *statuses) {
    MPI_Waitany(COUNT, requests, indices, statuses);
    return *indices == MPI_UNDEFINED ? MPI_UNDEFINED : 1;
}

static int test_any(MPI_Request *requests, int *indices, MPI_Status *statuses) {
    int flag;
    MPI_Testany(COUNT, requests, indices, &flag, statuses);
    return flag && *indices == MPI_UNDEFINED ? MPI_UNDEFINED : flag != 0;
}

static int wait_some(MPI_Request *requests, int *indices, MPI_Status *statuses) {
    int done;
    MPI_Waitsome(COUNT, requests, &done, indices, statuses);
    CHECK(done != 0);
    return done;
}

static int test_some(MPI_Request *requests, int *indices, MPI_Status *statuses) {
    int done;
    MPI_Testsome(COUNT, requests, &done, indices, statuses);
    return done;
}

static int in[COUNT], next, previous;

/* Posts receive i for tag i, but leaves one request null. */
static void post(MPI_Request *requests, bool persistent) {
    for (int i = 0; i < COUNT; i++) {
        in[i] = -1;
        requests[i] = MPI_REQUEST_NULL;
        if (i == HOLE) continue;
        (persistent ? MPI_Recv_init : MPI_Irecv)(&in[i], 1, MPI_INT, previous, i, MPI_COMM_WORLD,
                                                 &requests[i]);
        if (persistent) MPI_Startall(1, &requests[i]);
    }
}

static void send_when_all_are_here(int tag) {
    MPI_Barrier(MPI_COMM_WORLD);
    MPI_Send(&tag, 1, MPI_INT, next, tag, MPI_COMM_WORLD);
}

static void check_status(const MPI_Status *status, int i) {
    CHECK_EQ(status->MPI_SOURCE, i == HOLE ? MPI_ANY_SOURCE : previous);
    CHECK_EQ(status->MPI_TAG, i == HOLE ? MPI_ANY_TAG : i);
    CHECK_EQ(count_of(status, MPI_INT), i != HOLE);
    CHECK_EQ(in[i], i == HOLE ? -1 : i);
}

static void check_finished(MPI_Request *requests, bool persistent) {
    for (int i = 0; i < COUNT; i++) {
        if (persistent && i != HOLE) MPI_Request_free(&requests[i]);
        CHECK(requests[i] == MPI_REQUEST_NULL);
    }
}

static void one_at_a_time(Way *way, bool persistent) {
    MPI_Request requests[COUNT];
    MPI_Status statuses[COUNT];
    int indices[COUNT], done;
    post(requests, persistent);
    for (int i = COUNT - 1; i >= 0; i--) {
        if (i == HOLE) continue;
        send_when_all_are_here(i);
        do done = way(requests, indices, statuses);
        while (done == 0);
        CHECK_EQ(done, 1);
        CHECK_EQ(indices[0], i);
        check_status(statuses, i);
    }
    CHECK_EQ(way(requests, indices, statuses), MPI_UNDEFINED);
    check_finished(requests, persistent);
}

static void all_at_once(bool waits, bool persistent) {
    MPI_Request requests[COUNT];
    MPI_Status statuses[COUNT];
    int flag = 0;
    post(requests, persistent);
    for (int i = 0; i < COUNT - 1; i++) {
        if (i != HOLE) send_when_all_are_here(i);
        do MPI_Request_get_status(requests[i], &flag, &statuses[i]);
        while (!flag);
        check_status(&statuses[i], i);
    }
    MPI_Test(&requests[COUNT - 1], &flag, MPI_STATUS_IGNORE);
    CHECK(!flag);
    MPI_Testall(COUNT, requests, &flag, statuses);
    CHECK(!flag && requests[0] != MPI_REQUEST_NULL);

    send_when_all_are_here(COUNT - 1);
    memset(statuses, 0x11, sizeof statuses);
    if (waits) MPI_Waitall(COUNT, requests, statuses);
    while (!waits && !flag) MPI_Testall(COUNT, requests, &flag, statuses);
    for (int i = 0; i < COUNT; i++) check_status(&statuses[i], i);
    check_finished(requests, persistent);
}

static void a_freed_send_still_arrives(void) {
    static char out[300000], arrived[sizeof out];
    MPI_Request send;
    fill(out, sizeof out, rank);
    MPI_Isend(out, sizeof out, MPI_BYTE, next, 0, MPI_COMM_WORLD, &send);
    MPI_Request_free(&send);
    MPI_Recv(arrived, sizeof out, MPI_BYTE, previous, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    CHECK(is_filled(arrived, sizeof out, previous));
    MPI_Barrier(MPI_COMM_WORLD);
}

static void a_synchronous_send_waits_for_its_receive(void) {
    MPI_Request send;
    int flag;
    MPI_Issend(NULL, 0, MPI_INT, next, 0, MPI_COMM_WORLD, &send);
    MPI_Probe(previous, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    MPI_Barrier(MPI_COMM_WORLD);
    MPI_Test(&send, &flag, MPI_STATUS_IGNORE);
    CHECK(!flag);
    MPI_Barrier(MPI_COMM_WORLD);
    MPI_Recv(NULL, 0, MPI_INT, previous, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    MPI_Wait(&send, MPI_STATUS_IGNORE);
}

/* A request that is complete from the start must not hide the messages that have arrived. */
static void some_is_fair(bool waiting) {
    enum { ARRIVED = 20 };
    MPI_Request all[ARRIVED + 1];
    MPI_Status statuses[ARRIVED + 1];
    int count, indices[ARRIVED + 1];
    for (int i = 0; i < ARRIVED; i++) MPI_Irecv(NULL, 0, MPI_INT, 0, i, MPI_COMM_SELF, &all[i]);
    for (int i = 0; i < ARRIVED; i++) MPI_Send(NULL, 0, MPI_INT, 0, i, MPI_COMM_SELF);
    for (int left = ARRIVED; left > 0; left -= count - 1) {
        MPI_Isend(NULL, 0, MPI_INT, MPI_PROC_NULL, 0, MPI_COMM_SELF, &all[ARRIVED]);
        (waiting ? MPI_Waitsome : MPI_Testsome)(ARRIVED + 1, all, &count, indices, statuses);
        /* With more ranks, others' frames may come first. */
        if (size == 1) CHECK_EQ(count, ARRIVED + 1);
    }
}

int main(void) {
    start();
    next = (rank + 1) % size;
    previous = (rank + size - 1) % size;
    Way *const ways[] = {wait_any, test_any, wait_some, test_some};
    for (int persistent = 0; persistent < 2; persistent++) {
        for (int way = 0; way < LENGTH(ways); way++) {
            CASE("way %d, persistent %d", way, persistent);
            one_at_a_time(ways[way], persistent);
        }
        CASE("all, persistent %d", persistent);
        all_at_once(true, persistent);
        all_at_once(false, persistent);
    }
    some_is_fair(true);
    some_is_fair(false);
    a_freed_send_still_arrives();
    a_synchronous_send_waits_for_its_receive();
    return finish();
}
