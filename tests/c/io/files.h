/* What the tests of files share. */
#ifndef FILES_H
#define FILES_H

#include "check.h"

#include <fcntl.h>

#define OK(call) CHECK_CLASS(call, MPI_SUCCESS)

/* An empty file that goes when it is closed. Its errors end the job. */
static inline MPI_File scratch(const char *name, MPI_Info info) {
    MPI_File file;
    int mode = MPI_MODE_RDWR | MPI_MODE_CREATE | MPI_MODE_EXCL | MPI_MODE_DELETE_ON_CLOSE;
    OK(MPI_File_open(MPI_COMM_WORLD, name, mode, info, &file));
    MPI_File_set_errhandler(file, MPI_ERRORS_ARE_FATAL);
    return file;
}

/* Gives the file this view, and frees the filetype. */
static inline void set_view(MPI_File file, MPI_Offset start, MPI_Datatype etype,
                            MPI_Datatype filetype, const char *datarep) {
    MPI_Type_commit(&filetype);
    OK(MPI_File_set_view(file, start, etype, filetype, datarep, MPI_INFO_NULL));
    MPI_Type_free(&filetype);
}

/* One element in every `period`, the one at `place`. */
static inline MPI_Datatype every(int period, int place, MPI_Datatype element) {
    MPI_Datatype type;
    MPI_Type_create_subarray(1, &period, (int[]){1}, &place, MPI_ORDER_C, element, &type);
    return type;
}

static inline void set_hint(MPI_File file, const char *key, const char *value) {
    MPI_Info info;
    MPI_Info_create(&info);
    MPI_Info_set(info, key, value);
    OK(MPI_File_set_info(file, info));
    MPI_Info_free(&info);
}

static inline MPI_Offset size_of_file(MPI_File file) {
    MPI_Offset answer;
    OK(MPI_File_get_size(file, &answer));
    return answer;
}

static inline MPI_Offset position_of(MPI_File file) {
    MPI_Offset answer;
    OK(MPI_File_get_position(file, &answer));
    return answer;
}

/* Reads a file without MPI, between two barriers, and returns how many bytes came. */
static inline ssize_t read_plainly(const char *name, void *bytes, size_t length, off_t offset) {
    MPI_Barrier(MPI_COMM_WORLD);
    int descriptor = open(name, O_RDONLY);
    CHECK(descriptor >= 0);
    ssize_t found = pread(descriptor, bytes, length, offset);
    close(descriptor);
    MPI_Barrier(MPI_COMM_WORLD);
    return found;
}

/* Has rank 0 replace a file's contents without MPI, between two barriers. */
static inline void write_plainly(const char *name, const void *bytes, size_t length) {
    MPI_Barrier(MPI_COMM_WORLD);
    if (rank == 0) {
        int descriptor = open(name, O_WRONLY | O_CREAT | O_TRUNC, 0666);
        CHECK_EQ(write(descriptor, bytes, length), length);
        close(descriptor);
    }
    MPI_Barrier(MPI_COMM_WORLD);
}

#endif
