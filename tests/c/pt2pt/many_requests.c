/* Work that would take hours if it grew with the square of the number of requests. */
/* ranks: 1 */
#include "check.h"

enum { MANY = 300000 };
static MPI_Request requests[MANY];
static int indices[MANY];

int main(void) {
    start();
    for (int i = 0; i < MANY; i++) MPI_Irecv(NULL, 0, MPI_INT, 0, i, MPI_COMM_SELF, &requests[i]);
    for (int i = 0; i < MANY; i++) {
        MPI_Request send;
        MPI_Isend(NULL, 0, MPI_INT, 0, i, MPI_COMM_SELF, &send);
        MPI_Request_free(&send);
    }
    /* Volatile, as compilers take one ABI's sentinel for an array that is too short. */
    MPI_Status *volatile ignored = MPI_STATUSES_IGNORE;
    for (int left = MANY, count; left > 0; left -= count) {
        MPI_Waitsome(MANY, requests, &count, indices, ignored);
        CHECK(count > 0 && count <= left);
    }

    /* Requests that have ended must not slow the freeing of communicators. */
    for (int i = 0; i < MANY; i++) {
        MPI_Comm copy;
        MPI_Comm_dup(MPI_COMM_SELF, &copy);
        CHECK_EQ(MPI_Comm_free(&copy), MPI_SUCCESS);
    }
    return finish();
}
