/* What the tests of the tool interface share. Its calls return their errors. */
#include "../check.h"

#define OK(call) CHECK_EQ(call, MPI_SUCCESS)

static inline void start_tools(void) {
    int provided;
    OK(MPI_T_init_thread(MPI_THREAD_MULTIPLE, &provided));
    CHECK_EQ(provided, MPI_THREAD_MULTIPLE);
}
