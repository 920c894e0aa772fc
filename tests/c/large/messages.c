/* The large-count form of every point-to-point call moves its data around a ring. */
/* ranks: 1 3 */
#include "check.h"

enum { N = 100, TAG = 5 };
static char out[N], in[N], space[2 * (N + MPI_BSEND_OVERHEAD)];
static int next, previous, round_;
static MPI_Request requests[2] = {MPI_REQUEST_NULL, MPI_REQUEST_NULL};

#define TO N, MPI_BYTE, next, TAG
#define FROM N, MPI_BYTE, previous, TAG
#define WORLD MPI_COMM_WORLD

/* Ends one exchange, and readies the buffers for another. */
static void arrived(const char *call) {
    CASE("%s", call);
    MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
    for (int i = 0; i < 2; i++)
        if (requests[i] != MPI_REQUEST_NULL) MPI_Request_free(&requests[i]);
    CHECK(is_filled(in, N, previous + size * round_));
    fill(out, N, rank + size * ++round_);
}

static void expect(void) {
    MPI_Recv_init_c(in, FROM, WORLD, &requests[0]);
    MPI_Start(&requests[0]);
    MPI_Barrier(WORLD);
}

#define MODE(Name, Iname)                                    \
    do {                                                     \
        expect();                                            \
        MPI_##Name##_c(out, TO, WORLD);                      \
        arrived(#Name);                                      \
        expect();                                            \
        MPI_##Iname##_c(out, TO, WORLD, &requests[1]);       \
        arrived(#Iname);                                     \
        expect();                                            \
        MPI_##Name##_init_c(out, TO, WORLD, &requests[1]);   \
        MPI_Start(&requests[1]);                             \
        arrived(#Name "_init");                              \
    } while (0)

static void receives(MPI_Comm comm) {
    MPI_Message message;
    MPI_Bsend(out, TO, comm);
    MPI_Recv_c(in, FROM, comm, MPI_STATUS_IGNORE);
    arrived("Recv");
    MPI_Barrier(comm);
    MPI_Bsend(out, TO, comm);
    MPI_Mprobe(previous, TAG, comm, &message, MPI_STATUS_IGNORE);
    MPI_Mrecv_c(in, N, MPI_BYTE, &message, MPI_STATUS_IGNORE);
    arrived("Mrecv");
    MPI_Barrier(comm);
    MPI_Bsend(out, TO, comm);
    MPI_Mprobe(previous, TAG, comm, &message, MPI_STATUS_IGNORE);
    MPI_Imrecv_c(in, N, MPI_BYTE, &message, requests);
    arrived("Imrecv");
}

static void exchanges(void) {
    MPI_Sendrecv_c(out, TO, in, FROM, WORLD, MPI_STATUS_IGNORE);
    arrived("Sendrecv");
    MPI_Isendrecv_c(out, TO, in, FROM, WORLD, requests);
    arrived("Isendrecv");
    MPI_Sendrecv_replace_c(memcpy(in, out, N), TO, previous, TAG, WORLD, MPI_STATUS_IGNORE);
    arrived("Sendrecv_replace");
    MPI_Isendrecv_replace_c(memcpy(in, out, N), TO, previous, TAG, WORLD, requests);
    arrived("Isendrecv_replace");
#ifdef MPI_ABI_VERSION
    MPI_Precv_init_c(in, 1, FROM, WORLD, MPI_INFO_NULL, &requests[0]);
    MPI_Psend_init_c(out, 1, TO, WORLD, MPI_INFO_NULL, &requests[1]);
    MPI_Startall(2, requests);
    MPI_Pready(0, requests[1]);
    arrived("Psend_init");
#endif
}

/* Runs a call that detaches a buffer, with an output of this type for its size. */
#define DETACHES(Size, call, ...)                           \
    do {                                                    \
        void *address;                                      \
        Size length;                                        \
        call(__VA_ARGS__ &address, &length);                \
        CHECK(address == space && length == sizeof space);  \
    } while (0)

static void communicator_buffers(void) {
    MPI_Comm_attach_buffer_c(WORLD, space, sizeof space);
    receives(WORLD);
    MPI_Comm_flush_buffer(WORLD);
    DETACHES(MPI_Count, MPI_Comm_detach_buffer_c, WORLD, );
    MPI_Comm_attach_buffer_c(WORLD, space, sizeof space);
    DETACHES(int, MPI_Comm_detach_buffer, WORLD, );
}

static void session_buffers(void) {
    MPI_Session session;
    MPI_Group group;
    MPI_Comm comm;
    MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &session);
    MPI_Group_from_session_pset(session, "mpi://WORLD", &group);
    MPI_Comm_create_from_group(group, "ring", MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &comm);
    MPI_Session_attach_buffer_c(session, space, sizeof space);
    receives(comm);
    MPI_Session_iflush_buffer(session, requests);
    MPI_Wait(requests, MPI_STATUS_IGNORE);
    MPI_Session_flush_buffer(session);
    DETACHES(MPI_Count, MPI_Session_detach_buffer_c, session, );
    MPI_Session_attach_buffer_c(session, space, sizeof space);
    DETACHES(int, MPI_Session_detach_buffer, session, );
    MPI_Comm_free(&comm);
    MPI_Group_free(&group);
    MPI_Session_finalize(&session);
}

int main(void) {
    start();
    next = (rank + 1) % size, previous = (rank + size - 1) % size;
    fill(out, N, rank);
    MPI_Buffer_attach_c(space, sizeof space);
    MODE(Send, Isend);
    MODE(Ssend, Issend);
    MODE(Rsend, Irsend);
    MODE(Bsend, Ibsend);
    MPI_Buffer_iflush(requests);
    MPI_Wait(requests, MPI_STATUS_IGNORE);
    DETACHES(MPI_Count, MPI_Buffer_detach_c, );
    exchanges();
    communicator_buffers();
    session_buffers();
    return finish();
}
