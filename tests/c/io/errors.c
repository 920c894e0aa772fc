/* Failures give the right class on every rank, name their cause, and reach the right handler. */
#include "files.h"

#include <sys/stat.h>

#define CHECK_ERROR(call, wanted, words)                                     \
    do {                                                                     \
        char text[MPI_MAX_ERROR_STRING];                                     \
        int code = call, length;                                             \
        CASE("%.150s", #call);                                               \
        CHECK_CLASS(code, wanted);                                           \
        MPI_Error_string(code, text, &length);                               \
        if (!strstr(text, words)) CHECK_STR(text, words);                    \
    } while (0)

static MPI_File file, blamed;
static int complaints, data[1000];

static int open_as(const char *name, int mode) {
    return MPI_File_open(MPI_COMM_WORLD, name, mode, MPI_INFO_NULL, &file);
}

static void note(MPI_File *culprit, int *code, ...) {
    blamed = *culprit;
    complaints++;
    if (class_of(*code) == MPI_ERR_FILE_EXISTS) *code = MPI_ERR_FILE_IN_USE;
}

static void check_opening(void) {
    int create = MPI_MODE_CREATE | MPI_MODE_RDWR;
    CHECK_ERROR(open_as("no/folder", create), MPI_ERR_NO_SUCH_FILE, "no/folder\": No such file");
    CHECK(file == MPI_FILE_NULL);
    CHECK_ERROR(open_as(rank == size - 1 ? "absent" : "plain", MPI_MODE_RDONLY),
                MPI_ERR_NO_SUCH_FILE, "absent");
    CHECK_ERROR(open_as("plain", create | MPI_MODE_EXCL), MPI_ERR_FILE_EXISTS, "plain");
    CHECK_ERROR(open_as("plain/below", create), MPI_ERR_BAD_FILE, "Not a directory");
    CHECK_ERROR(open_as(".", MPI_MODE_RDONLY), MPI_ERR_BAD_FILE, "Is a directory");
    CHECK_ERROR(MPI_File_delete("absent", MPI_INFO_NULL), MPI_ERR_NO_SUCH_FILE, "absent");
    int bad_modes[] = {0, MPI_MODE_RDONLY | MPI_MODE_RDWR, MPI_MODE_RDONLY | MPI_MODE_CREATE,
                       MPI_MODE_RDWR | MPI_MODE_SEQUENTIAL, MPI_MODE_RDWR | 1 << 20};
    for (int i = 0; i < LENGTH(bad_modes); i++)
        CHECK_CLASS(open_as("plain", bad_modes[i]), MPI_ERR_AMODE);
    if (size > 1)
        CHECK_CLASS(open_as("plain", rank ? MPI_MODE_RDWR : MPI_MODE_RDONLY), MPI_ERR_NOT_SAME);

    /* Permissions do not bind the superuser. */
    bool privileged = geteuid() == 0;
    CHECK(!chmod("plain", 0444));
    CHECK(!privileged || !seteuid(65534));
    CHECK_ERROR(open_as("plain", MPI_MODE_RDWR), MPI_ERR_ACCESS, "plain\": Permission denied");
    CHECK(!privileged || !seteuid(0));
    CHECK(!chmod("plain", 0644));
}

static void check_modes(void) {
    MPI_Request request;
    OK(open_as("plain", MPI_MODE_RDONLY));
    CHECK_ERROR(MPI_File_write_all(file, data, 1, MPI_INT, MPI_STATUS_IGNORE), MPI_ERR_READ_ONLY,
                "plain");
    CHECK_CLASS(MPI_File_iwrite_all(file, data, 1, MPI_INT, &request), MPI_ERR_READ_ONLY);
    CHECK_CLASS(MPI_File_set_size(file, 0), MPI_ERR_READ_ONLY);
    CHECK_CLASS(MPI_File_seek(file, -1, MPI_SEEK_CUR), MPI_ERR_ARG);
    CHECK_CLASS(MPI_File_read_at(file, INT64_MAX, data, 2, MPI_INT, MPI_STATUS_IGNORE),
                MPI_ERR_ARG);
    CHECK_ERROR(MPI_File_read_at_all(file, rank - 1, data, 1, MPI_INT, MPI_STATUS_IGNORE),
                MPI_ERR_ARG, "offset is -1");
    CHECK_CLASS(MPI_File_read_all_end(file, data, MPI_STATUS_IGNORE), MPI_ERR_IO);
    OK(MPI_File_read_all_begin(file, data, 1, MPI_INT));
    CHECK_CLASS(MPI_File_read_all_begin(file, data, 1, MPI_INT), MPI_ERR_IO);
    OK(MPI_File_read_all_end(file, data, MPI_STATUS_IGNORE));
    CHECK_CLASS(MPI_File_set_view(file, 0, MPI_INT, MPI_INT, rank ? "native" : "unheard of",
                                  MPI_INFO_NULL), MPI_ERR_UNSUPPORTED_DATAREP);
    CHECK_CLASS(MPI_File_set_view(file, 0, MPI_INT, MPI_SHORT, "native", MPI_INFO_NULL),
                MPI_ERR_TYPE);
    CHECK_CLASS(MPI_File_set_view(file, MPI_DISPLACEMENT_CURRENT, MPI_INT, MPI_INT, "native",
                                  MPI_INFO_NULL), MPI_ERR_ARG);
    CHECK_EQ(position_of(file), sizeof(int));
    OK(MPI_File_set_view(file, 0, MPI_INT, MPI_INT, "native", MPI_INFO_NULL));
    CHECK_CLASS(MPI_File_read(file, data, 3, MPI_BYTE, MPI_STATUS_IGNORE), MPI_ERR_TYPE);
    MPI_File stale = file;
    OK(MPI_File_close(&file));
    CHECK_CLASS(MPI_File_sync(stale), MPI_ERR_FILE);
    CHECK_CLASS(MPI_File_sync(file), MPI_ERR_FILE);

    OK(open_as("plain", MPI_MODE_WRONLY | MPI_MODE_SEQUENTIAL));
    CHECK_CLASS(MPI_File_read_shared(file, data, 1, MPI_INT, MPI_STATUS_IGNORE), MPI_ERR_ACCESS);
    CHECK_CLASS(MPI_File_write(file, data, 1, MPI_INT, MPI_STATUS_IGNORE),
                MPI_ERR_UNSUPPORTED_OPERATION);
    CHECK_CLASS(MPI_File_seek_shared(file, 0, MPI_SEEK_SET), MPI_ERR_UNSUPPORTED_OPERATION);
    OK(MPI_File_close(&file));
}

/* Only one rank meets the failure, as the aggregator or as the only one with data. */
static void check_full_disk(void) {
    const char *cause = "/dev/full\": No space left";
    MPI_Request request;
    OK(open_as("/dev/full", MPI_MODE_WRONLY));
    CHECK_ERROR(MPI_File_write(file, data, 1, MPI_INT, MPI_STATUS_IGNORE), MPI_ERR_NO_SPACE, cause);
    CHECK_ERROR(MPI_File_write_ordered(file, data, rank == size - 1, MPI_INT, MPI_STATUS_IGNORE),
                MPI_ERR_NO_SPACE, cause);
    set_hint(file, "cb_nodes", "1");
    set_hint(file, "cb_buffer_size", "1024");
    set_view(file, 0, MPI_INT, every(size, rank, MPI_INT), "native");
    CHECK_ERROR(MPI_File_write_all(file, data, LENGTH(data), MPI_INT, MPI_STATUS_IGNORE),
                MPI_ERR_NO_SPACE, cause);
    OK(MPI_File_iwrite_all(file, data, LENGTH(data), MPI_INT, &request));
    CHECK_ERROR(MPI_Wait(&request, MPI_STATUS_IGNORE), MPI_ERR_NO_SPACE, cause);
    OK(MPI_File_iwrite(file, data, 1, MPI_INT, &request));
    CHECK_ERROR(MPI_Wait(&request, MPI_STATUS_IGNORE), MPI_ERR_NO_SPACE, cause);
    OK(MPI_File_close(&file));
}

static void check_handlers(void) {
    MPI_Errhandler handler;
    MPI_File_get_errhandler(MPI_FILE_NULL, &handler);
    CHECK(handler == MPI_ERRORS_RETURN);
    MPI_File_create_errhandler(note, &handler);
    MPI_File_set_errhandler(MPI_FILE_NULL, handler);
    MPI_Errhandler_free(&handler);

    CHECK_CLASS(open_as("plain", MPI_MODE_RDWR | MPI_MODE_CREATE | MPI_MODE_EXCL),
                MPI_ERR_FILE_IN_USE);
    CHECK(complaints == 1 && blamed == MPI_FILE_NULL);
    OK(open_as("plain", MPI_MODE_RDONLY | MPI_MODE_DELETE_ON_CLOSE));
    MPI_File_set_errhandler(MPI_FILE_NULL, MPI_ERRORS_ARE_FATAL);
    OK(MPI_File_call_errhandler(file, MPI_ERR_IO));
    CHECK(complaints == 2 && blamed == file);
    if (rank == 0) OK(MPI_File_delete("plain", MPI_INFO_NULL));
    if (rank == 0) CHECK(!mkdir("plain", 0700));
    CHECK_CLASS(MPI_File_close(&file), MPI_ERR_BAD_FILE);
    CHECK(complaints == 3 && file == MPI_FILE_NULL);

    /* A file that is gone already is as good as deleted. */
    OK(open_as("scratch", MPI_MODE_RDWR | MPI_MODE_CREATE | MPI_MODE_DELETE_ON_CLOSE));
    if (rank == 0) OK(MPI_File_delete("scratch", MPI_INFO_NULL));
    OK(MPI_File_close(&file));
}

int main(void) {
    start();
    write_plainly("plain", data, sizeof data);
    check_opening();
    check_modes();
    check_full_disk();
    check_handlers();
    return finish();
}
