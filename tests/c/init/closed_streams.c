/* A daemon closes its standard streams. What it then writes to them must not reach our descriptors. */
#include "check.h"

int main(void) {
    int output = dup(STDOUT_FILENO), errors = dup(STDERR_FILENO), taken = 0;
    for (int stream = 0; stream < 3; stream++) close(stream);
    start();
    for (int stream = 0; stream < 3; stream++) taken += write(stream, "text", 4) >= 0;
    dup2(output, STDOUT_FILENO);
    dup2(errors, STDERR_FILENO);
    CHECK_EQ(taken, 0);
    MPI_Barrier(MPI_COMM_WORLD);
    return finish();
}
