/* Each way to make a communicator gives the right members, and a context of its own. */
/* hosts: one */
#include "check.h"

enum { MANY = 20000 };

/* Some of the world's ranks: first, first + step, and so on. */
typedef struct {
    int first, step, count;
} Members;

static int compare(MPI_Comm a, MPI_Comm b) {
    int result;
    MPI_Comm_compare(a, b, &result);
    return result;
}

/* Checks whom `comm` reaches, by message and by collective, and frees it. */
static void check_peers(MPI_Comm comm, Members peers) {
    int inter, count = size_of(comm), found[size], from, leaked;
    MPI_Request sends[size];
    MPI_Comm_test_inter(comm, &inter);
    if (inter) MPI_Comm_remote_size(comm, &count);
    CHECK_EQ(count, peers.count);
    for (int p = 0; p < count; p++) MPI_Isend(&rank, 1, MPI_INT, p, 0, comm, &sends[p]);
    MPI_Allgather(&rank, 1, MPI_INT, found, 1, MPI_INT, comm);
    MPI_Iprobe(MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, &leaked, MPI_STATUS_IGNORE);
    CHECK(!leaked);
    for (int p = 0; p < count; p++) {
        MPI_Recv(&from, 1, MPI_INT, p, 0, comm, MPI_STATUS_IGNORE);
        CHECK_EQ(from, peers.first + p * peers.step);
        CHECK_EQ(found[p], from);
    }
    MPI_Waitall(count, sends, MPI_STATUSES_IGNORE);
    MPI_Comm_free(&comm);
    CHECK(comm == MPI_COMM_NULL);
}

static MPI_Group group_of(Members members) {
    MPI_Group world, group;
    int last = members.first + (members.count - 1) * members.step;
    MPI_Comm_group(MPI_COMM_WORLD, &world);
    MPI_Group_range_incl(world, 1, (int[][3]){{members.first, last, members.step}}, &group);
    MPI_Group_free(&world);
    return group;
}

#define REACHES(call, peers) (CASE("%s", #call), call, check_peers(made, peers))
#define AND_WAIT(call) (call, MPI_Wait(&request, MPI_STATUS_IGNORE))

static void copies(MPI_Comm comm, Members peers) {
    MPI_Comm made;
    MPI_Request request;
    REACHES((MPI_Comm_dup(comm, &made), CHECK_EQ(compare(comm, made), MPI_CONGRUENT)), peers);
    REACHES(MPI_Comm_dup_with_info(comm, MPI_INFO_NULL, &made), peers);
    REACHES(AND_WAIT(MPI_Comm_idup(comm, &made, &request)), peers);
    REACHES(AND_WAIT(MPI_Comm_idup_with_info(comm, MPI_INFO_NULL, &made, &request)), peers);
    REACHES(MPI_Comm_split(comm, 7, 0, &made), peers);
    Members backwards = {peers.first + peers.count - 1, -1, peers.count};
    REACHES(MPI_Comm_split(comm, 0, -rank, &made), backwards);
    MPI_Group own;
    MPI_Comm_group(comm, &own);
    REACHES(MPI_Comm_create(comm, own, &made), peers);
    MPI_Group_free(&own);
    MPI_Comm_split(comm, MPI_UNDEFINED, 0, &made);
    CHECK(made == MPI_COMM_NULL);
    MPI_Comm_create(comm, MPI_GROUP_EMPTY, &made);
    CHECK(made == MPI_COMM_NULL);
}

static void intracommunicators(void) {
    MPI_Comm world = MPI_COMM_WORLD, made;
    Members all = {0, 1, size}, same_parity = {rank % 2, 2, (size + 1 - rank % 2) / 2};
    MPI_Group group = group_of(same_parity);
    copies(world, all);
    copies(MPI_COMM_SELF, (Members){rank, 1, 1});
    REACHES(MPI_Comm_split(world, rank % 2, 0, &made), same_parity);
    REACHES(MPI_Comm_create(world, group, &made), same_parity);
    REACHES(MPI_Comm_create_group(world, group, 5, &made), same_parity);
    REACHES(MPI_Comm_split_type(world, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &made), all);
    MPI_Group_free(&group);

    MPI_Comm_split(world, 0, -rank, &made);
    CHECK_EQ(compare(world, world), MPI_IDENT);
    CHECK_EQ(compare(world, made), size > 1 ? MPI_SIMILAR : MPI_CONGRUENT);
    CHECK_EQ(compare(world, MPI_COMM_SELF), size > 1 ? MPI_UNEQUAL : MPI_CONGRUENT);
    MPI_Comm_free(&made);
}

static void intercommunicators(int low) {
    MPI_Comm inter = split_world_at(low), made;
    Members others = rank < low ? (Members){low, 1, size - low} : (Members){0, 1, low};
    copies(inter, others);
    REACHES(MPI_Intercomm_merge(inter, rank >= low, &made), ((Members){0, 1, size}));
    MPI_Intercomm_merge(inter, rank < low, &made);
    CHECK_EQ(rank_in(made), (rank + size - low) % size);
    MPI_Comm_free(&made);

    MPI_Group remote, wanted = group_of(others);
    int result;
    MPI_Comm_remote_group(inter, &remote);
    MPI_Group_compare(remote, wanted, &result);
    CHECK_EQ(result, MPI_IDENT);
    MPI_Group_free(&remote);
    MPI_Group_free(&wanted);
    check_peers(inter, others);
}

static void only_memory_limits_their_number(void) {
    static MPI_Comm comms[MANY];
    for (int i = 0; i < MANY; i++) MPI_Comm_dup(MPI_COMM_SELF, &comms[i]);
    for (int i = 0; i < MANY; i++) check_peers(comms[i], (Members){rank, 1, 1});
}

static void names(void) {
    char name[MPI_MAX_OBJECT_NAME];
    int length;
    MPI_Comm copy;
    MPI_Comm_get_name(MPI_COMM_WORLD, name, &length);
    CHECK_STR(name, "MPI_COMM_WORLD");
    MPI_Comm_dup(MPI_COMM_WORLD, &copy);
    MPI_Comm_get_name(copy, name, &length);
    CHECK_STR(name, "");
    MPI_Comm_set_name(copy, "ocean");
    MPI_Comm_get_name(copy, name, &length);
    CHECK_STR(name, "ocean");
    CHECK_EQ(length, 5);
    MPI_Comm_free(&copy);
}

int main(void) {
    start();
    intracommunicators();
    for (int low = 1; low < size; low++) intercommunicators(low);
    names();
    only_memory_limits_their_number();
    return finish();
}
