/* The C half of with_c.F90, which is a profiling tool too. */
#include "../c/check.h"

static int calls, pointee;

int MPI_Barrier(MPI_Comm comm) {
    calls++;
    return PMPI_Barrier(comm);
}

int MPI_Comm_set_attr(MPI_Comm comm, int key, void *value) {
    calls++;
    return PMPI_Comm_set_attr(comm, key, value);
}

int calls_seen_(void) { return calls; }

void set_in_c_(const MPI_Fint *key, MPI_Aint *address) {
    MPI_Comm_set_attr(MPI_COMM_WORLD, *key, &pointee);
    *address = (MPI_Aint)&pointee;
}

static void *attribute(MPI_Comm comm, int key) {
    void *value;
    int found;
    MPI_Comm_get_attr(comm, key, &value, &found);
    CHECK(found);
    return value;
}

void check_in_c_(const MPI_Fint *copy, const MPI_Fint *keys, const MPI_Fint *f_status,
                 const MPI_Fint *ignore, const MPI_Fint *ignore_all) {
    CHECK_EQ(*(MPI_Aint *)attribute(MPI_Comm_f2c(*copy), keys[0]), -(1LL << 40) - 1);
    CHECK_EQ(*(int *)attribute(MPI_COMM_WORLD, keys[1]), -5);
    CHECK(attribute(MPI_Comm_f2c(*copy), keys[2]) == &pointee);
    MPI_Status status;
    MPI_Status_f2c(f_status, &status);
    CHECK(status.MPI_TAG == 6 && count_of(&status, MPI_INT) == 1);
    CHECK(ignore == MPI_F_STATUS_IGNORE && ignore_all == MPI_F_STATUSES_IGNORE);
}

void check_f08_in_c_(const void *ignore, const void *ignore_all) {
#if defined(OPEN_MPI) && OMPI_MAJOR_VERSION < 5
    /* Its header has no names for them. */
    CHECK(ignore == MPI_F_STATUS_IGNORE && ignore_all == MPI_F_STATUSES_IGNORE);
#else
    CHECK(ignore == MPI_F08_STATUS_IGNORE && ignore_all == MPI_F08_STATUSES_IGNORE);
#endif
}
