/* hosts: one */
#include "check.h"
#include <sched.h>

/* The size of this rank's part, or 0 if it has none. */
static int split(int type, const char *key, const char *value) {
    MPI_Info info;
    MPI_Comm part;
    MPI_Info_create(&info);
    MPI_Info_set(info, key, value);
    MPI_Comm_split_type(MPI_COMM_WORLD, type, -rank, info, &part);
    MPI_Info_free(&info);
    if (part == MPI_COMM_NULL) return 0;
    int members = size_of(part), first = rank;
    MPI_Bcast(&first, 1, MPI_INT, 0, part);
    CHECK(first >= rank);
    MPI_Comm_free(&part);
    return members;
}

/* Moves even ranks to one CPU and odd ranks to another, if there are two. Gives how many share ours. */
static int pin(void) {
    cpu_set_t allowed, one;
    CHECK(!sched_getaffinity(0, sizeof allowed, &allowed));
    int cpu = -1, cpus[16], sharing = 0;
    for (int skip = rank % 2 % CPU_COUNT(&allowed); skip >= 0; skip--)
        do cpu++; while (!CPU_ISSET(cpu, &allowed));
    CPU_ZERO(&one);
    CPU_SET(cpu, &one);
    CHECK(!sched_setaffinity(0, sizeof one, &one));
    MPI_Allgather(&cpu, 1, MPI_INT, cpus, 1, MPI_INT, MPI_COMM_WORLD);
    for (int i = 0; i < size; i++) sharing += cpus[i] == cpu;
    return sharing;
}

int main(void) {
    start();
    const char *resource = "mpi_hw_resource_type";
    int sharing = pin(), length = 16, found;
    char value[16];
    MPI_Info info;
    MPI_Get_hw_resource_info(&info);
    MPI_Info_get_string(info, "hwloc://Core", &length, value, &found);
    CHECK(found);
    CHECK_STR(value, "true");
    MPI_Info_free(&info);

    CHECK_EQ(split(MPI_COMM_TYPE_HW_GUIDED, resource, "mpi_shared_memory"), size);
    CHECK_EQ(split(MPI_COMM_TYPE_HW_GUIDED, resource, "hwloc://PU"), sharing);
    CHECK_EQ(split(MPI_COMM_TYPE_RESOURCE_GUIDED, resource, "hwthread"), sharing);
    CHECK_EQ(split(MPI_COMM_TYPE_HW_GUIDED, resource, "abacus"), 0);
    CHECK_EQ(split(MPI_COMM_TYPE_HW_GUIDED, "another_key", "core"), 0);
    CHECK_EQ(split(MPI_COMM_TYPE_RESOURCE_GUIDED, "mpi_pset_name", "mpi://WORLD"), size);
    CHECK_EQ(split(MPI_COMM_TYPE_RESOURCE_GUIDED, "mpi_pset_name", "mpi://SELF"), 1);
    CHECK_EQ(split(MPI_COMM_TYPE_RESOURCE_GUIDED, "mpi_pset_name", "mpi://world"), size);
    CHECK_EQ(split(rank ? MPI_COMM_TYPE_HW_GUIDED : MPI_UNDEFINED, resource, "hwloc://Machine"), rank ? size - 1 : 0);
    int part = split(MPI_COMM_TYPE_HW_UNGUIDED, "another_key", "unused");
    CHECK(sharing == size ? part == 0 : part >= sharing && part < size);
    return finish();
}
