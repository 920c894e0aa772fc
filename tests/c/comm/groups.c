/* Each group constructor gives the members that the standard says, in its order.
 * ranks: 5
 */
#include "check.h"

#define RANKS(...) LENGTH(((int[]){__VA_ARGS__})), (int[]){__VA_ARGS__}
static MPI_Group world;

/* Checks that `group` is these world ranks, and frees it. */
static void check_members(MPI_Group group, int count, const int *members) {
    int found, mine = MPI_UNDEFINED;
    MPI_Group_size(group, &found);
    CHECK_EQ(found, count);
    for (int i = 0; i < count; i++) {
        MPI_Group_translate_ranks(group, 1, &i, world, &found);
        CHECK_EQ(found, members[i]);
        if (members[i] == rank) mine = i;
    }
    MPI_Group_rank(group, &found);
    CHECK_EQ(found, mine);
    MPI_Group_translate_ranks(world, 1, &rank, group, &found);
    CHECK_EQ(found, mine);
    MPI_Group_free(&group);
    CHECK(group == MPI_GROUP_NULL);
}

static int compare(MPI_Group a, MPI_Group b) {
    int result;
    MPI_Group_compare(a, b, &result);
    return result;
}

int main(void) {
    start();
    MPI_Group a, b, made;
    MPI_Comm_group(MPI_COMM_WORLD, &world);
    MPI_Group_incl(world, RANKS(3, 0, 4), &a);
    MPI_Group_excl(world, RANKS(2, 0), &b);
#define GIVES(call, ...) (CASE("%s", #call), call, check_members(made, RANKS(__VA_ARGS__)))
    GIVES(MPI_Group_union(a, b, &made), 3, 0, 4, 1);
    GIVES(MPI_Group_union(b, a, &made), 1, 3, 4, 0);
    GIVES(MPI_Group_union(MPI_GROUP_EMPTY, a, &made), 3, 0, 4);
    GIVES(MPI_Group_intersection(a, world, &made), 3, 0, 4);
    GIVES(MPI_Group_intersection(world, a, &made), 0, 3, 4);
    GIVES(MPI_Group_difference(a, b, &made), 0);
    GIVES(MPI_Group_incl(a, RANKS(2, 0), &made), 4, 3);
    GIVES(MPI_Group_range_incl(world, 2, (int[][3]){{4, 1, -2}, {0, 3, 3}}, &made), 4, 2, 0, 3);
    GIVES(MPI_Group_range_excl(world, 1, (int[][3]){{0, 4, 3}}, &made), 1, 2, 4);

    MPI_Group_intersection(world, a, &made);
    CHECK_EQ(compare(made, a), MPI_SIMILAR);
    CHECK_EQ(compare(a, b), MPI_UNEQUAL);
    MPI_Group_free(&made);
    MPI_Group_difference(a, world, &made);
    CHECK_EQ(compare(made, MPI_GROUP_EMPTY), MPI_IDENT);

    int translated;
    MPI_Group_translate_ranks(a, RANKS(MPI_PROC_NULL), b, &translated);
    CHECK_EQ(translated, MPI_PROC_NULL);
    check_members(a, RANKS(3, 0, 4));
    check_members(b, RANKS(1, 3, 4));
    check_members(world, RANKS(0, 1, 2, 3, 4));
    return finish();
}
