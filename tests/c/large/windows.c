/* The large-count form of every call on windows. */
/* ranks: 1 3 */
/* hosts: one */
#include "check.h"

#define TWO(buffer) buffer, 2, MPI_INT
#define THERE (rank + 1) % size, 1, 2, MPI_INT

static MPI_Request request = MPI_REQUEST_NULL;
static int found[2];

static void settle(MPI_Win win) {
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    MPI_Win_flush_all(win);
}

static void found_times(int multiple) {
    CHECK(found[0] == multiple * (rank + 1) && found[1] == -found[0]);
}

static void operations(MPI_Win win) {
    int mine[] = {rank + 1, -rank - 1};
    MPI_Win_lock_all(0, win);
    MPI_Put_c(TWO(mine), THERE, win), settle(win);
    MPI_Accumulate_c(TWO(mine), THERE, MPI_SUM, win), settle(win);
    MPI_Get_accumulate_c(TWO(mine), TWO(found), THERE, MPI_SUM, win), settle(win);
    found_times(2);
    MPI_Get_c(TWO(found), THERE, win);
    MPI_Win_flush_local_all(win);
    found_times(3);
    MPI_Rput_c(TWO(mine), THERE, win, &request), settle(win);
    MPI_Raccumulate_c(TWO(mine), THERE, MPI_SUM, win, &request), settle(win);
    MPI_Rget_accumulate_c(TWO(mine), TWO(found), THERE, MPI_SUM, win, &request), settle(win);
    found_times(2);
    MPI_Rget_c(TWO(found), THERE, win, &request), settle(win);
    found_times(3);
    MPI_Accumulate_c(NULL, 0, MPI_BYTE, rank, 0, 0, MPI_BYTE, MPI_SUM, win);
    MPI_Win_unlock_all(win);
    MPI_Win_free(&win);
}

int main(void) {
    start();
    int memory[3], *base, *queried;
    MPI_Aint length, unit;
    MPI_Win win;
    MPI_Win_create_c(memory, sizeof memory, sizeof(int), MPI_INFO_NULL, MPI_COMM_WORLD, &win);
    operations(win);
    CHECK_EQ(memory[1], 3 * ((rank + size - 1) % size + 1));
    MPI_Win_allocate_c(sizeof memory, sizeof(int), MPI_INFO_NULL, MPI_COMM_WORLD, &base, &win);
    operations(win);
    MPI_Win_allocate_shared_c(sizeof memory, sizeof(int), MPI_INFO_NULL, MPI_COMM_WORLD, &base, &win);
    MPI_Win_shared_query_c(win, rank, &length, &unit, &queried);
    CHECK(length == sizeof memory && unit == sizeof(int) && queried == base);
    operations(win);
    return finish();
}
