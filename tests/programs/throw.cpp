// An exception thrown by an error handler reaches the caller of the MPI function.
#include <mpi.h>

#include <iostream>
#include <stdexcept>

static void throw_error(MPI_Comm *, int *, ...) { throw std::runtime_error("caught"); }

int main(int argc, char **argv) {
    MPI_Init(&argc, &argv);
    MPI_Errhandler handler;
    MPI_Comm_create_errhandler(throw_error, &handler);
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, handler);
    try {
        MPI_Send(nullptr, 0, MPI_INT, 77, 0, MPI_COMM_WORLD);
    } catch (const std::runtime_error &error) {
        std::cout << error.what() << std::endl;
    }
    MPI_Barrier(MPI_COMM_WORLD);
    return MPI_Finalize();
}
