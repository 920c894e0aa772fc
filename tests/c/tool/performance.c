/* Performance variables count what a process sends to itself, from any thread. */
/* ranks: 1 */
#include "tool.h"
#include <pthread.h>

enum { SMALL = 100, LARGE = 1 << 20 };
static char out[LARGE], in[LARGE];

static MPI_T_pvar_handle meter(MPI_T_pvar_session session, const char *name, int class) {
    int index, count, found, readonly, continuous, atomic, is_level = class == MPI_T_PVAR_CLASS_LEVEL;
    MPI_Datatype type;
    MPI_T_pvar_handle handle;
    CHECK_EQ(MPI_T_pvar_get_index(name, MPI_T_PVAR_CLASS_STATE, &index), MPI_T_ERR_INVALID_NAME);
    OK(MPI_T_pvar_get_index(name, class, &index));
    OK(MPI_T_pvar_get_info(index, NULL, NULL, NULL, &found, &type, NULL, NULL, NULL, NULL,
                           &readonly, &continuous, &atomic));
    CHECK(found == class && readonly == is_level && continuous == is_level && atomic == !is_level);
    CHECK(type == (class == MPI_T_PVAR_CLASS_TIMER ? MPI_DOUBLE : MPI_UNSIGNED_LONG_LONG));
    OK(MPI_T_pvar_handle_alloc(session, index, NULL, &handle, &count));
    CHECK_EQ(count, 1);
    return handle;
}

static unsigned long long value(MPI_T_pvar_session session, MPI_T_pvar_handle handle) {
    unsigned long long found;
    OK(MPI_T_pvar_read(session, handle, &found));
    return found;
}

static void move(int bytes) {
    MPI_Sendrecv(out, bytes, MPI_BYTE, 0, 0, in, bytes, MPI_BYTE, 0, 0, MPI_COMM_WORLD,
                 MPI_STATUS_IGNORE);
}

static void sums(MPI_T_pvar_session session, MPI_T_pvar_session other) {
    MPI_T_pvar_handle eager = meter(session, "eager_bytes_sent", MPI_T_PVAR_CLASS_AGGREGATE);
    MPI_T_pvar_handle late = meter(session, "rendezvous_bytes_sent", MPI_T_PVAR_CLASS_AGGREGATE);
    unsigned long long number = 5;
    move(SMALL);
    CHECK_EQ(value(session, eager), 0);
    OK(MPI_T_pvar_start(session, MPI_T_PVAR_ALL_HANDLES));
    move(SMALL);
    move(LARGE);
    OK(MPI_T_pvar_stop(session, eager));
    move(SMALL);
    CHECK_EQ(value(session, eager), SMALL);
    CHECK_EQ(value(session, late), LARGE);
    OK(MPI_T_pvar_write(session, eager, &number));
    OK(MPI_T_pvar_start(session, eager));
    move(SMALL);
    OK(MPI_T_pvar_readreset(session, eager, &number));
    CHECK_EQ(number, 5 + SMALL);
    move(SMALL);
    CHECK_EQ(value(session, eager), SMALL);
    OK(MPI_T_pvar_reset(session, MPI_T_PVAR_ALL_HANDLES));
    CHECK_EQ(value(session, eager) + value(session, late), 0);

    CHECK_EQ(MPI_T_pvar_read(other, eager, &number), MPI_T_ERR_INVALID_HANDLE);
    CHECK_EQ(MPI_T_pvar_read(session, MPI_T_PVAR_ALL_HANDLES, &number), MPI_T_ERR_INVALID_HANDLE);
    OK(MPI_T_pvar_handle_free(session, &eager));
    CHECK(eager == MPI_T_PVAR_HANDLE_NULL);
}

static void levels(MPI_T_pvar_session session) {
    MPI_T_pvar_handle posted = meter(session, "posted_queue_length", MPI_T_PVAR_CLASS_LEVEL);
    MPI_T_pvar_handle early = meter(session, "unexpected_queue_length", MPI_T_PVAR_CLASS_LEVEL);
    CHECK_EQ(MPI_T_pvar_start(session, posted), MPI_T_ERR_PVAR_NO_STARTSTOP);
    CHECK_EQ(MPI_T_pvar_reset(session, posted), MPI_T_ERR_PVAR_NO_WRITE);
    MPI_Request request;
    MPI_Irecv(NULL, 0, MPI_INT, 0, 9, MPI_COMM_WORLD, &request);
    for (int tag = 1; tag <= 3; tag++) MPI_Send(NULL, 0, MPI_INT, 0, tag, MPI_COMM_WORLD);
    MPI_Probe(0, 3, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    CHECK_EQ(value(session, posted), 1);
    CHECK_EQ(value(session, early), 3);
    for (int i = 0; i < 3; i++)
        MPI_Recv(NULL, 0, MPI_INT, 0, MPI_ANY_TAG, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    MPI_Cancel(&request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    CHECK_EQ(value(session, posted) + value(session, early), 0);
}

static void *receive(void *unused) {
    MPI_Recv(NULL, 0, MPI_INT, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    return unused;
}

/* Keeps a thread waiting longer each time, until it has slept. */
static void timer(MPI_T_pvar_session session) {
    MPI_T_pvar_handle asleep = meter(session, "time_asleep", MPI_T_PVAR_CLASS_TIMER);
    double seconds = -1;
    CHECK_EQ(MPI_T_pvar_write(session, asleep, &seconds), MPI_T_ERR_INVALID);
    seconds = 1.5;
    OK(MPI_T_pvar_write(session, asleep, &seconds));
    OK(MPI_T_pvar_start(session, asleep));
    for (int delay = 1000; seconds == 1.5; delay *= 2) {
        pthread_t thread;
        pthread_create(&thread, NULL, receive, NULL);
        usleep(delay);
        MPI_Send(NULL, 0, MPI_INT, 0, 0, MPI_COMM_WORLD);
        pthread_join(thread, NULL);
        OK(MPI_T_pvar_read(session, asleep, &seconds));
    }
    CHECK(seconds > 1.5);
}

int main(void) {
    MPI_T_pvar_session session, whole;
    start_tools();
    OK(MPI_T_pvar_session_create(&session));
    OK(MPI_T_pvar_session_create(&whole));
    MPI_T_pvar_handle total = meter(whole, "rendezvous_bytes_sent", MPI_T_PVAR_CLASS_AGGREGATE);
    OK(MPI_T_pvar_start(whole, total));
    start_at(MPI_THREAD_MULTIPLE);
    sums(session, whole);
    levels(session);
    timer(session);
    MPI_Finalize();
    CHECK_EQ(value(whole, total), LARGE);
    OK(MPI_T_pvar_session_free(&session));
    CHECK(session == MPI_T_PVAR_SESSION_NULL);
    OK(MPI_T_finalize());
    return passed();
}
