/* external32 and the program's own representations. */
#include "files.h"

#include <pthread.h>
#include <stddef.h>

/* More elements than are converted at once. */
enum { COUNT = 70001, WIDTH = 7 };

static pthread_t main_thread;

/* A long has 4 bytes in external32, so displacements in items shrink and those in bytes do not. */
static void check_extents(MPI_File file) {
    MPI_Datatype types[11], members[] = {MPI_CHAR, MPI_LONG};
    int lengths[] = {1, 2}, places[] = {1, 5}, cyclic[] = {MPI_DISTRIBUTE_CYCLIC}, two[] = {2};
    MPI_Type_contiguous(3, MPI_LONG, &types[0]);
    MPI_Type_vector(2, 1, 3, types[0], &types[1]);
    MPI_Type_create_hvector(2, 1, 40, MPI_LONG, &types[2]);
    MPI_Type_indexed(2, lengths, places, MPI_LONG, &types[3]);
    MPI_Type_create_hindexed_block(2, 2, (MPI_Aint[]){0, 32}, MPI_LONG, &types[4]);
    MPI_Type_create_struct(2, lengths, (MPI_Aint[]){0, 1}, members, &types[5]);
    MPI_Type_create_resized(MPI_LONG, 0, 24, &types[6]);
    MPI_Type_create_darray(2, 1, 1, (int[]){9}, cyclic, two, two, MPI_ORDER_C, MPI_LONG, &types[7]);
    MPI_Type_create_darray_c(2, 1, 1, (MPI_Count[]){10}, cyclic, two, two, MPI_ORDER_C, MPI_LONG,
                             &types[8]);
    MPI_Type_create_subarray_c(1, (MPI_Count[]){11}, (MPI_Count[]){2}, (MPI_Count[]){3},
                               MPI_ORDER_C, MPI_LONG, &types[9]);
    MPI_Type_dup(MPI_LONG_INT, &types[10]);
    MPI_Aint wanted[] = {12, 48, 44, 24, 40, 9, 24, 36, 40, 44, 8}, extent;
    for (int i = 0; i < LENGTH(types); i++) {
        CASE("type %d", i);
        MPI_File_get_type_extent(file, types[i], &extent);
        CHECK_EQ(extent, wanted[i]);
        MPI_Type_free(&types[i]);
    }
}

static void check_external32(void) {
    MPI_File file = scratch("portable", MPI_INFO_NULL);
    set_view(file, 0, MPI_LONG, every(size, rank, MPI_LONG), "external32");
    check_extents(file);
    long out[2] = {-2 - rank, 0x01020304}, in[3];
    unsigned char bytes[4];
    MPI_Status status;
    MPI_File_write_all(file, out, 2, MPI_LONG, &status);
    CHECK(count_of(&status, MPI_LONG) == 2 && position_of(file) == 2);
    CHECK_EQ(size_of_file(file), 8 * size);
    read_plainly("portable", bytes, 4, 4 * (size + rank));
    CHECK(!memcmp(bytes, "\1\2\3\4", 4));
    MPI_File_read_at(file, 0, in, 3, MPI_LONG, &status);
    CHECK(count_of(&status, MPI_LONG) == 2 && in[0] == out[0] && in[1] == out[1]);

    /* The file ends inside the second item, after its short. */
    struct pair { short tag; double value; } pairs[2] = {{1, 1.5}, {2, 2.5}}, back[2] = {0};
    MPI_Datatype pair;
    MPI_Type_create_struct(2, (int[]){1, 1}, (MPI_Aint[]){0, offsetof(struct pair, value)},
                           (MPI_Datatype[]){MPI_SHORT, MPI_DOUBLE}, &pair);
    MPI_Type_commit(&pair);
    MPI_File_set_view(file, 0, MPI_BYTE, MPI_BYTE, "EXTERNAL32", MPI_INFO_NULL);
    if (rank == 0) MPI_File_write(file, pairs, 2, pair, &status);
    MPI_File_set_size(file, 10 + 2 + 5);
    MPI_File_read_at_all(file, 0, back, 2, pair, &status);
    int elements;
    MPI_Get_elements(&status, pair, &elements);
    CHECK(elements == 3 && back[0].value == 1.5 && back[1].tag == 2 && back[1].value == 0);
    MPI_Type_free(&pair);
    MPI_File_close(&file);
}

/* An int is held as WIDTH decimal digits. */
static int decimal_extent(MPI_Datatype type, MPI_Aint *extent, void *state) {
    CHECK(state == &main_thread);
    *extent = type == MPI_INT ? WIDTH : MPI_UNDEFINED;
    return MPI_SUCCESS;
}

/* Callbacks run on the program's thread, and may call MPI. */
static void check_callback(MPI_Datatype type) {
    int bytes, flag;
    CHECK(pthread_equal(pthread_self(), main_thread));
    MPI_Type_size(type, &bytes);
    CHECK_EQ(bytes, COUNT * sizeof(int));
    MPI_Iprobe(0, 0, MPI_COMM_SELF, &flag, MPI_STATUS_IGNORE);
}

static int write_large(void *user, MPI_Datatype type, MPI_Count count, void *file,
                       MPI_Offset position, void *state) {
    CHECK(state == &main_thread);
    check_callback(type);
    for (MPI_Count i = 0; i < count; i++) {
        int value = ((int *)user)[position + i];
        if (value < 0) return MPI_ERR_ARG;
        for (int digit = WIDTH; digit--; value /= 10)
            ((char *)file)[i * WIDTH + digit] = '0' + value % 10;
    }
    return MPI_SUCCESS;
}

static int read_large(void *user, MPI_Datatype type, MPI_Count count, void *file,
                      MPI_Offset position, void *state) {
    CHECK(state == &main_thread);
    check_callback(type);
    for (MPI_Count i = 0; i < count; i++) {
        int value = 0;
        for (int digit = 0; digit < WIDTH; digit++)
            value = 10 * value + ((char *)file)[i * WIDTH + digit] - '0';
        ((int *)user)[position + i] = value;
    }
    return MPI_SUCCESS;
}

static int write_small(void *user, MPI_Datatype type, int count, void *file, MPI_Offset position,
                       void *state) {
    return write_large(user, type, count, file, position, state);
}

static int read_small(void *user, MPI_Datatype type, int count, void *file, MPI_Offset position,
                      void *state) {
    return read_large(user, type, count, file, position, state);
}

/* The windows end inside elements. */
static void check_decimal(const char *datarep, const char *buffer_size) {
    static int out[COUNT], in[COUNT];
    MPI_File file = scratch("decimal", MPI_INFO_NULL);
    MPI_Datatype all, doomed;
    MPI_Request request;
    MPI_Status status;
    MPI_Type_contiguous(COUNT, MPI_INT, &all);
    MPI_Type_commit(&all);
    set_view(file, 0, MPI_INT, every(size, rank, MPI_INT), datarep);
    set_hint(file, "cb_buffer_size", buffer_size);
    for (int i = 0; i < COUNT; i++) out[i] = i * size + rank;

    MPI_Type_dup(all, &doomed);
    MPI_File_iwrite_at_all(file, 0, out, 1, doomed, &request);
    MPI_Type_free(&doomed);
    MPI_Wait(&request, &status);
    CHECK_EQ(count_of(&status, MPI_INT), COUNT);
    char text[WIDTH + 1] = {0};
    read_plainly("decimal", text, WIDTH, 54321 * WIDTH);
    CHECK_STR(text, "0054321");
    for (int together = 0; together < 2; together++) {
        memset(in, 0, sizeof in);
        (together ? MPI_File_read_at_all : MPI_File_read_at)(file, 0, in, 1, all, &status);
        CHECK(count_of(&status, all) == 1 && !memcmp(in, out, sizeof in));
    }

    MPI_File_set_errhandler(file, MPI_ERRORS_RETURN);
    if (rank == size - 1) out[COUNT - 1] = -1;
    CHECK_CLASS(MPI_File_write_at_all(file, 0, out, 1, all, &status), MPI_ERR_CONVERSION);
    CHECK_CLASS(MPI_File_get_type_extent_c(file, MPI_FLOAT, &(MPI_Count){0}),
                MPI_ERR_VALUE_TOO_LARGE);
    MPI_Type_free(&all);
    MPI_File_close(&file);
}

static int int_extent(MPI_Datatype type, MPI_Aint *extent, void *state) {
    (void)type, (void)state;
    *extent = sizeof(int);
    return MPI_SUCCESS;
}

static void check_no_conversion(void) {
    OK(MPI_Register_datarep("as is", MPI_CONVERSION_FN_NULL, MPI_CONVERSION_FN_NULL, int_extent,
                            NULL));
    MPI_File file = scratch("unconverted", MPI_INFO_NULL);
    MPI_File_set_view(file, 0, MPI_INT, MPI_INT, "as is", MPI_INFO_NULL);
    MPI_File_write_at(file, rank, &size, 1, MPI_INT, MPI_STATUS_IGNORE);
    int found;
    read_plainly("unconverted", &found, sizeof found, rank * sizeof found);
    CHECK_EQ(found, size);
    MPI_File_set_errhandler(file, MPI_ERRORS_RETURN);
    CHECK_CLASS(MPI_File_write(file, &(double){1}, 1, MPI_DOUBLE, MPI_STATUS_IGNORE),
                MPI_ERR_CONVERSION);
    MPI_File_close(&file);
}

int main(void) {
    start_at(MPI_THREAD_MULTIPLE);
    main_thread = pthread_self();
    check_external32();
    OK(MPI_Register_datarep("small", read_small, write_small, decimal_extent, &main_thread));
    OK(MPI_Register_datarep_c("large", read_large, write_large, decimal_extent, &main_thread));
    CHECK_CLASS(MPI_Register_datarep("large", NULL, NULL, int_extent, NULL), MPI_ERR_DUP_DATAREP);
    check_decimal("small", "100000");
    check_decimal("large", "4194304");
    check_no_conversion();
    return finish();
}
