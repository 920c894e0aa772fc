/* Ports and names within one job: who may connect, what the others pass, and what goes wrong. */
/* ranks: 2 5 */
#include "spawning.h"
#include <pthread.h>

static char port[MPI_MAX_PORT_NAME];

static void check_refused(const char *name, MPI_Info info) {
    CASE("%s", name ? name : "null");
    MPI_Comm inter;
    CHECK_CLASS(MPI_Comm_connect(name, info, 0, MPI_COMM_WORLD, &inter), MPI_ERR_PORT);
    CHECK(inter == MPI_COMM_NULL);
}

/* Rank 0 accepts only after a message from the connecting root, which must meanwhile serve it. */
static void connect_halves(void) {
    MPI_Comm side, inter;
    MPI_Request request = MPI_REQUEST_NULL;
    int low = size / 2, token = 0;
    MPI_Comm_split(MPI_COMM_WORLD, rank < low, rank, &side);
    if (rank == 0) MPI_Ssend(&token, 1, MPI_INT, size - 1, 0, MPI_COMM_WORLD);
    if (rank == size - 1) MPI_Irecv(&token, 1, MPI_INT, 0, 0, MPI_COMM_WORLD, &request);
    if (rank < low)
        MPI_Comm_accept(rank == 0 ? port : NULL, MPI_INFO_NULL, 0, side, &inter);
    else
        MPI_Comm_connect(rank == size - 1 ? port : "junk", MPI_INFO_NULL, size - low - 1, side, &inter);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    check_all_pairs(inter);
    MPI_Comm_disconnect(&inter);
}

static void check_names(void) {
    char service[MPI_MAX_PORT_NAME + 20], found[MPI_MAX_PORT_NAME];
    snprintf(service, sizeof service, "a service/%s", port);
    CHECK_CLASS(MPI_Lookup_name(service, MPI_INFO_NULL, found), MPI_ERR_NAME);
    MPI_Barrier(MPI_COMM_WORLD);
    if (rank == 0) CHECK_CLASS(MPI_Publish_name(service, MPI_INFO_NULL, port), MPI_SUCCESS);
    MPI_Barrier(MPI_COMM_WORLD);
    CHECK_CLASS(MPI_Lookup_name(service, MPI_INFO_NULL, found), MPI_SUCCESS);
    CHECK_STR(found, port);
    MPI_Comm host;
    int lowest;
    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &host);
    MPI_Allreduce(&rank, &lowest, 1, MPI_INT, MPI_MIN, host);
    MPI_Comm_free(&host);
    /* A name is taken only on the host of its publisher. */
    if (lowest == 0) CHECK_CLASS(MPI_Publish_name(service, MPI_INFO_NULL, port), MPI_ERR_SERVICE);
    CHECK_CLASS(MPI_Unpublish_name(service, MPI_INFO_NULL, "other"), MPI_ERR_SERVICE);
    MPI_Barrier(MPI_COMM_WORLD);
    if (rank == 0) CHECK_CLASS(MPI_Unpublish_name(service, MPI_INFO_NULL, port), MPI_SUCCESS);
    MPI_Barrier(MPI_COMM_WORLD);
    CHECK_CLASS(MPI_Lookup_name(service, MPI_INFO_NULL, found), MPI_ERR_NAME);
}

static void *accept_in_vain(void *name) {
    MPI_Comm inter;
    CHECK_CLASS(MPI_Comm_accept(name, MPI_INFO_NULL, 0, MPI_COMM_SELF, &inter), MPI_ERR_PORT);
    return NULL;
}

/* A thread that waits at a port neither keeps the others from MPI nor outlasts the port. */
static void close_under_a_thread(void) {
    char own[MPI_MAX_PORT_NAME];
    pthread_t thread;
    MPI_Open_port(MPI_INFO_NULL, own);
    pthread_create(&thread, NULL, accept_in_vain, own);
    for (int i = 0; i < 200; i++) MPI_Barrier(MPI_COMM_WORLD);
    CHECK_CLASS(MPI_Close_port(own), MPI_SUCCESS);
    pthread_join(thread, NULL);
}

int main(void) {
    start_at(MPI_THREAD_MULTIPLE);
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
    MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_RETURN);
    if (rank == 0) MPI_Open_port(MPI_INFO_NULL, port);
    MPI_Bcast(port, sizeof port, MPI_CHAR, 0, MPI_COMM_WORLD);
    CHECK(strlen(port) <= 255);

    char altered[MPI_MAX_PORT_NAME], *last = strchr(strcpy(altered, port), 0) - 1;
    *last = *last == '0' ? '1' : '0';
    check_refused(altered, MPI_INFO_NULL);
    check_refused("", MPI_INFO_NULL);
    check_refused("myhost:27", MPI_INFO_NULL);
    check_refused(NULL, MPI_INFO_NULL);
    check_refused(port, info_with("timeout", "1"));
    connect_halves();
    connect_halves();
    check_names();
    close_under_a_thread();

    if (rank == 0) CHECK_CLASS(MPI_Close_port(port), MPI_SUCCESS);
    CHECK_CLASS(MPI_Close_port(port), MPI_ERR_PORT);
    check_refused(port, MPI_INFO_NULL);
    MPI_Comm inter;
    CHECK_CLASS(MPI_Comm_join(-1, &inter), MPI_ERR_ARG);
    CHECK_CLASS(MPI_Comm_join(STDOUT_FILENO, &inter), MPI_ERR_ARG);
    return finish();
}
