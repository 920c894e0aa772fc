/* What a file remembers: its mode, group, hints, size, view and pointers. */
#include "files.h"

#include <sys/stat.h>

static void check_hint(MPI_File file, const char *key, const char *wanted) {
    MPI_Info info;
    char value[100] = "unset";
    int found;
    MPI_File_get_info(file, &info);
    MPI_Info_get_string(info, key, &(int){sizeof value}, value, &found);
    CHECK_STR(value, wanted);
    MPI_Info_free(&info);
}

static void check_view(MPI_File file) {
    MPI_Datatype etype, filetype;
    MPI_Offset start;
    MPI_Aint lb, extent;
    char datarep[MPI_MAX_DATAREP_STRING];
    MPI_File_get_view(file, &start, &etype, &filetype, datarep);
    CHECK(start == 0 && etype == MPI_BYTE && filetype == MPI_BYTE && !strcmp(datarep, "native"));
    set_view(file, 5LL << 32, MPI_SHORT, every(7, 2, MPI_SHORT), "internal");
    for (int again = 0; again < 2; again++) {
        MPI_File_get_view(file, &start, &etype, &filetype, datarep);
        MPI_Type_get_extent(filetype, &lb, &extent);
        CHECK(start == 5LL << 32 && etype == MPI_SHORT && extent == 14);
        CHECK_STR(datarep, "internal");
        MPI_Type_free(&filetype);
    }
}

static void check_append(void) {
    const char *name = "not utf-8 \xff";
    write_plainly(name, "head", 4);
    MPI_File file;
    int mode = MPI_MODE_WRONLY | MPI_MODE_APPEND | MPI_MODE_UNIQUE_OPEN, found;
    OK(MPI_File_open(MPI_COMM_WORLD, name, mode, MPI_INFO_NULL, &file));
    MPI_File_get_amode(file, &found);
    CHECK(found == mode && position_of(file) == 4);
    OK(MPI_File_write_ordered(file, &"01234"[rank], 1, MPI_CHAR, MPI_STATUS_IGNORE));
    if (rank == 0) OK(MPI_File_write_at(file, 0, "H", 1, MPI_CHAR, MPI_STATUS_IGNORE));
    OK(MPI_File_close(&file));
    char text[20];
    CHECK_EQ(read_plainly(name, text, sizeof text, 0), 4 + size);
    CHECK(!memcmp(text, "Head01234", 4 + size));
}

int main(void) {
    start();
    MPI_Info info;
    MPI_Info_create(&info);
    MPI_Info_set(info, "file_perm", "0600");
    MPI_Info_set(info, "cb_buffer_size", "8192");
    MPI_Info_set(info, "unheard_of", "1");
    MPI_File file = scratch("settings", info);
    MPI_Info_free(&info);
    CHECK(MPI_File_fromint(MPI_File_toint(file)) == file);

    set_hint(file, "cb_buffer_size", "-3");
    check_hint(file, "cb_buffer_size", "8192");
    check_hint(file, "unheard_of", "unset");
    check_hint(file, "filename", "settings");
    check_hint(file, "mpi_memory_alloc_kinds", "mpi,system");
    set_hint(file, "mpi_assert_memory_alloc_kinds", "system");
    set_hint(file, "mpi_assert_memory_alloc_kinds", "cuda");
    check_hint(file, "mpi_assert_memory_alloc_kinds", "system");

    MPI_Group group, world;
    int answer;
    MPI_File_get_group(file, &group);
    MPI_Comm_group(MPI_COMM_WORLD, &world);
    MPI_Group_compare(group, world, &answer);
    CHECK_EQ(answer, MPI_IDENT);

    struct stat status;
    MPI_File_preallocate(file, 100000);
    MPI_File_preallocate(file, 10);
    MPI_File_sync(file);
    CHECK(!stat("settings", &status));
    CHECK(status.st_size == 100000 && status.st_blocks * 512 >= 100000);
    CHECK_EQ(status.st_mode & 0777, 0600);
    MPI_File_set_size(file, 5LL << 32);
    CHECK_EQ(size_of_file(file), 5LL << 32);
    check_view(file);

    /* Deleting on close finds the file from any folder. */
    int here = open(".", O_RDONLY);
    CHECK(!chdir("/"));
    MPI_File_close(&file);
    CHECK(!fchdir(here) && access("settings", F_OK) && file == MPI_FILE_NULL);
    check_append();
    return finish();
}
