/* A child that has gone on to MPI_Finalize stays for what its parent may still do after freeing
 * their communicator: start a persistent receive, receive a probed message, or use a window. */
/* ranks: 1 */
#include "spawning.h"

enum { BYTES = 4 << 20 };
static char data[BYTES], exposed[BYTES];

static MPI_Win share_window(MPI_Comm inter, bool is_child) {
    MPI_Comm merged;
    MPI_Win win;
    MPI_Intercomm_merge(inter, is_child, &merged);
    MPI_Win_create(exposed, BYTES, 1, MPI_INFO_NULL, merged, &win);
    MPI_Comm_free(&merged);
    return win;
}

static int child(const char *use) {
    MPI_Request request;
    fill(exposed, BYTES, 3);
    if (!strcmp(use, "window")) {
        share_window(parent_comm(), true);
    } else {
        MPI_Isend(exposed, BYTES, MPI_BYTE, 0, 0, parent_comm(), &request);
        MPI_Request_free(&request);
    }
    return MPI_Finalize();
}

/* Gives a child that would wrongly leave the chance to. */
static void let_go(MPI_Comm *inter) {
    int found;
    MPI_Comm_free(inter);
    for (int i = 0; i < 200; i++) {
        MPI_Iprobe(0, 0, MPI_COMM_SELF, &found, MPI_STATUS_IGNORE);
        usleep(1000);
    }
}

static void persistent(MPI_Comm inter) {
    MPI_Request request;
    MPI_Recv_init(data, BYTES, MPI_BYTE, 0, 0, inter, &request);
    let_go(&inter);
    MPI_Start(&request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    MPI_Request_free(&request);
}

static void probed(MPI_Comm inter) {
    MPI_Message message;
    MPI_Mprobe(0, 0, inter, &message, MPI_STATUS_IGNORE);
    let_go(&inter);
    MPI_Mrecv(data, BYTES, MPI_BYTE, &message, MPI_STATUS_IGNORE);
}

static void window(MPI_Comm inter) {
    MPI_Win win = share_window(inter, false);
    let_go(&inter);
    MPI_Win_lock(MPI_LOCK_SHARED, 1, 0, win);
    MPI_Get(data, BYTES, MPI_BYTE, 1, 0, BYTES, MPI_BYTE, win);
    MPI_Win_unlock(1, win);
}

int main(int argc, char **argv) {
    start();
    if (argc > 1) return child(argv[1]);
    const char *names[] = {"persistent", "probed", "window"};
    void (*uses[])(MPI_Comm) = {persistent, probed, window};
    for (int i = 0; i < LENGTH(uses); i++) {
        CASE("%s", names[i]);
        memset(data, 0, BYTES);
        uses[i](spawn_as(argv[0], names[i], 1, MPI_COMM_WORLD));
        CHECK(is_filled(data, BYTES, 3));
    }
    return finish();
}
