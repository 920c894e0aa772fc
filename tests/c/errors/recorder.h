/* An error handler that notes how it was called. */
#ifndef RECORDER_H
#define RECORDER_H
#include "check.h"

static struct {
    int calls, code;
    MPI_Comm comm;
} recorded;

static void record(MPI_Comm *comm, int *code, ...) {
    recorded.calls++;
    recorded.code = *code;
    recorded.comm = *comm;
}

static inline void record_errors_of(MPI_Comm comm) {
    MPI_Errhandler handler;
    MPI_Comm_create_errhandler(record, &handler);
    MPI_Comm_set_errhandler(comm, handler);
    MPI_Errhandler_free(&handler);
}

/* Checks that the handler of `comm` alone has run, once, for `code`. */
static inline void check_recorded(MPI_Comm comm, int code) {
    CHECK_EQ(recorded.calls, 1);
    CHECK(recorded.comm == comm);
    CHECK_EQ(recorded.code, code);
    recorded.calls = 0;
}

#endif
