/* Info objects keep their pairs, and work before MPI_Init and after MPI_Finalize too.
 * ranks: 1
 */
#include "check.h"

static const char *value_of(MPI_Info info, const char *key) {
    static char value[MPI_MAX_INFO_VAL + 1];
    int room = sizeof value, found;
    MPI_Info_get_string(info, key, &room, value, &found);
    if (found) CHECK_EQ(room, strlen(value) + 1);
    return found ? value : "(none)";
}

static void short_buffers(MPI_Info info) {
    char *value = guarded(4);
    int room = 0, found;
    MPI_Info_get_string(info, "colour", &room, value, &found);
    CHECK(found && room == sizeof "yellow" && untouched(value, 4));
    room = 4;
    MPI_Info_get_string(info, "colour", &room, value, &found);
    CHECK_STR(value, "yel");
    CHECK_EQ(room, sizeof "yellow");
    MPI_Info_get(info, "colour", 2, value, &found); /* Its length leaves out the terminator. */
    CHECK_STR(value, "ye");
    MPI_Info_get_valuelen(info, "colour", &room, &found);
    CHECK_EQ(room, strlen("yellow"));
    release(value, 4);
}

static void pairs(void) {
    MPI_Info info, copy;
    char key[MPI_MAX_INFO_KEY + 1];
    int count;
    MPI_Info_create(&info);
    MPI_Info_set(info, "colour", "red");
    MPI_Info_set(info, "shape", "round");
    MPI_Info_set(info, "colour", "yellow");
    short_buffers(info);
    MPI_Info_dup(info, &copy);
    MPI_Info_delete(info, "colour");
    CHECK_STR(value_of(info, "colour"), "(none)");
    CHECK_STR(value_of(copy, "colour"), "yellow");
    CHECK_STR(value_of(copy, "Colour"), "(none)");
    MPI_Info_get_nkeys(copy, &count);
    CHECK_EQ(count, 2);
    MPI_Info_get_nthkey(info, 0, key);
    CHECK_STR(key, "shape");
    MPI_Info_free(&info);
    MPI_Info_free(&copy);
    CHECK(info == MPI_INFO_NULL);
}

/* Strings are bytes, in whatever encoding. */
static void latin_1(void) {
    MPI_Info info;
    char text[MPI_MAX_INFO_KEY + MPI_MAX_OBJECT_NAME];
    int length;
    MPI_Info_create(&info);
    MPI_Info_set(info, "\xe8", "tr\xe8s");
    MPI_Info_set(info, "\xe9", "caf\xe9");
    CHECK_STR(value_of(info, "\xe8"), "tr\xe8s");
    MPI_Info_get_nthkey(info, 1, text);
    CHECK_STR(text, "\xe9");
    MPI_Info_free(&info);
    MPI_Comm_set_name(MPI_COMM_SELF, "caf\xe9");
    MPI_Comm_get_name(MPI_COMM_SELF, text, &length);
    CHECK_STR(text, "caf\xe9");
    CHECK_EQ(length, 4);
}

static void communicator_hints(void) {
    MPI_Info info;
    MPI_Comm comm;
    MPI_Info_create(&info);
    MPI_Info_set(info, "mpi_assert_no_any_tag", "true");
    MPI_Comm_dup_with_info(MPI_COMM_WORLD, info, &comm);
    MPI_Info_free(&info);
    MPI_Comm_get_info(comm, &info);
    CHECK_STR(value_of(info, "mpi_assert_no_any_tag"), "true");
    MPI_Info_free(&info);
    MPI_Comm_free(&comm);
}

int main(void) {
    pairs();
    start();
    pairs();
    latin_1();
    communicator_hints();
    MPI_Finalize();
    pairs();
    return passed();
}
