/* Each side may keep or free the communicator, or both disconnect it, and a send whose request was
 * freed still arrives although its sender goes straight to MPI_Finalize. */
/* ranks: 1 2 */
#include "spawning.h"

enum { BYTES = 4 << 20 };
static char data[BYTES];

static void part(char how, MPI_Comm *comm) {
    if (how == 'f') MPI_Comm_free(comm);
    if (how == 'd') MPI_Comm_disconnect(comm);
}

int main(int argc, char **argv) {
    start();
    MPI_Request request = MPI_REQUEST_NULL;
    if (argc > 1) {
        MPI_Comm parent = parent_comm();
        if (argv[1][2] == 's' && rank == 1) {
            fill(data, BYTES, 3);
            MPI_Isend(data, BYTES, MPI_BYTE, 0, 0, parent, &request);
            MPI_Request_free(&request);
        }
        part(argv[1][1], &parent);
        return MPI_Finalize();
    }
    /* What the parent does, what the children do, and whether one of them sends. */
    const char *cases[] = {"kk-", "kf-", "fk-", "ff-", "dd-", "kks", "kfs", "fks", "ffs", "dds"};
    for (int i = 0; i < LENGTH(cases); i++) {
        CASE("%s", cases[i]);
        MPI_Comm inter = spawn_as(argv[0], cases[i], 3, MPI_COMM_WORLD);
        bool receives = cases[i][2] == 's' && rank == 0;
        memset(data, 0, BYTES);
        if (receives) MPI_Irecv(data, BYTES, MPI_BYTE, 1, 0, inter, &request);
        part(cases[i][0], &inter);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
        CHECK(!receives || is_filled(data, BYTES, 3));
    }
    return finish();
}
