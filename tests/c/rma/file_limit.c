/* A window that is larger than `ulimit -f` allows is an error on all ranks, and no SIGXFSZ. */
/* ranks: 1 3 */
/* hosts: one */
#include "check.h"
#include <sys/resource.h>

int main(void) {
    start();
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
    CHECK(!setrlimit(RLIMIT_FSIZE, &(struct rlimit){1 << 20, 1 << 20}));
    void *base;
    MPI_Win win;
    CHECK_CLASS(MPI_Win_allocate_shared(2 << 20, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &base, &win),
                MPI_ERR_NO_MEM);
    return finish();
}
