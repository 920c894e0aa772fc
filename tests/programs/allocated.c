/* Says whether a child process shares a long block from MPI_Alloc_mem, which outlives MPI and the
 * child's freeing it. */
#include "check.h"

#include <sys/wait.h>

enum { BYTES = 33 << 20 };

int main(void) {
    char *block, *freed;
    start();
    MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_RETURN);
    MPI_Alloc_mem(BYTES, MPI_INFO_NULL, &block);
    MPI_Alloc_mem(BYTES, MPI_INFO_NULL, &freed);
    CHECK_CLASS(MPI_Free_mem(freed + 1), MPI_ERR_BASE);
    CHECK_EQ(MPI_Free_mem(freed), MPI_SUCCESS);
    CHECK_CLASS(MPI_Free_mem(freed), MPI_ERR_BASE);
    CHECK_CLASS(MPI_Alloc_mem((MPI_Aint)1 << 60, MPI_INFO_NULL, &freed), MPI_ERR_NO_MEM);
    fill(block, BYTES, rank);
    if (fork() == 0) _exit(MPI_Free_mem(block));
    wait(NULL);
    MPI_Finalize();
    CHECK(is_filled(block, BYTES, rank));
    if (fork() == 0) {
        memset(block, 0, BYTES);
        _exit(0);
    }
    wait(NULL);
    puts(is_filled(block, BYTES, rank) ? "private" : "shared");
    return 0;
}
