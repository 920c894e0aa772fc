/* What depends on which ranks share a host, however many hosts there are. */
#include "check.h"

int main(void) {
    start();
    MPI_Comm host;
    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, -rank, MPI_INFO_NULL, &host);
    int neighbours = size_of(host), is_one_host = neighbours == size, *is_global, found;
    const char *local_size = getenv("MPI_LOCALNRANKS");
    if (local_size) CHECK_EQ(neighbours, atoi(local_size));
    MPI_Comm_get_attr(MPI_COMM_WORLD, MPI_WTIME_IS_GLOBAL, &is_global, &found);
    CHECK(found && *is_global == is_one_host);

    int *own, *first, unit, highest;
    MPI_Aint length;
    MPI_Win window;
    MPI_Win_allocate_shared(sizeof rank, 1, MPI_INFO_NULL, host, &own, &window);
    *own = rank;
    MPI_Win_fence(0, window);
    MPI_Win_shared_query(window, 0, &length, &unit, &first);
    MPI_Allreduce(&rank, &highest, 1, MPI_INT, MPI_MAX, host);
    CHECK_EQ(*first, highest);
    MPI_Win_free(&window);
    MPI_Comm_free(&host);

    MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
    int code = MPI_Win_allocate_shared(1, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &own, &window);
    CHECK_CLASS(code, is_one_host ? MPI_SUCCESS : MPI_ERR_RMA_SHARED);
    if (is_one_host) MPI_Win_free(&window);
    return finish();
}
