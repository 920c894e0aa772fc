/* Far more of one thing than programs usually have. The first argument says of what. With a
 * second, there is that many times less of it, and rank 0 prints the seconds and KiB that it took. */
#include "check.h"

#include <sys/resource.h>

enum { COMMUNICATORS = 100000, REQUESTS = 1000000, DEPTH = 1000, DEPTH_LIMIT = 16384 };

/* More bytes than 32 bits can count. */
static const MPI_Count VAST = ((MPI_Count)1 << 32) + 12345;
/* A prime, so that bytes which are 2^32 apart differ. */
enum { PERIOD = 1000003 };

static void communicators(int count) {
    static MPI_Comm all[COMMUNICATORS];
    for (int i = 0; i < count; i++) MPI_Comm_dup(MPI_COMM_WORLD, &all[i]);
    for (int i = 0; i < count; i++) {
        int sum;
        MPI_Allreduce(&i, &sum, 1, MPI_INT, MPI_SUM, all[i]);
        CHECK_EQ(sum, i * size);
        MPI_Comm_free(&all[i]);
    }
}

/* The sends come in the opposite order to the receives. */
static void requests(int count) {
    static MPI_Request all[REQUESTS];
    static int values[REQUESTS];
    for (int tag = 0; tag < count && rank == 0; tag++)
        MPI_Irecv(&values[tag], 1, MPI_INT, 1, tag, MPI_COMM_WORLD, &all[tag]);
    MPI_Barrier(MPI_COMM_WORLD);
    for (int tag = count - 1; tag >= 0 && rank == 1; tag--) {
        values[tag] = tag;
        MPI_Issend(&values[tag], 1, MPI_INT, 0, tag, MPI_COMM_WORLD, &all[tag]);
    }
    MPI_Waitall(count, all, MPI_STATUSES_IGNORE);
    for (int tag = 0; tag < count; tag++) CHECK_EQ(values[tag], tag);
}

/* So many, and of alternating types, that a level cannot be flattened into the next. */
enum { ADDED = 9 };

/* Appends ADDED ints to `*type`, each after a gap of one. */
static int deepen(MPI_Datatype *type) {
    MPI_Datatype parts[1 + ADDED] = {*type};
    MPI_Aint places[1 + ADDED] = {0}, lower, extent;
    int lengths[1 + ADDED] = {1};
    MPI_Type_get_extent(*type, &lower, &extent);
    for (int i = 1; i <= ADDED; i++) {
        parts[i] = i % 2 ? MPI_UNSIGNED : MPI_INT;
        places[i] = extent + (2 * i - 1) * sizeof(int);
        lengths[i] = 1;
    }
    int code = MPI_Type_create_struct(1 + ADDED, lengths, places, parts, type);
    if (code == MPI_SUCCESS && parts[0] != MPI_INT) MPI_Type_free(&parts[0]);
    return code;
}

static void nesting(void) {
    static int spread[2 * ADDED * DEPTH + 1], packed[ADDED * DEPTH + 1];
    MPI_Datatype type = MPI_INT;
    for (int level = 0; level < DEPTH; level++) CHECK_EQ(deepen(&type), MPI_SUCCESS);
    MPI_Type_commit(&type);
    for (int i = 0; i < LENGTH(spread); i++) spread[i] = i;
    MPI_Sendrecv(spread, 1, type, 1 - rank, 0, packed, sizeof packed, MPI_PACKED, 1 - rank, 0,
                 MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    for (int i = 0; i < LENGTH(packed); i++) CHECK_EQ(packed[i], 2 * i);

    MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_RETURN);
    int code = MPI_SUCCESS, length;
    for (int level = DEPTH; code == MPI_SUCCESS && level < 2 * DEPTH_LIMIT; level++)
        code = deepen(&type);
    char text[MPI_MAX_ERROR_STRING];
    MPI_Error_string(code, text, &length);
    CASE("%.150s", text);
    CHECK(strstr(text, "16384"));
}

static size_t piece_at(MPI_Count start) { return VAST - start < PERIOD ? VAST - start : PERIOD; }

static void fill_vast(char *buffer, unsigned seed) {
    fill(buffer, PERIOD, seed);
    for (MPI_Count at = PERIOD; at < VAST; at += PERIOD) memcpy(buffer + at, buffer, piece_at(at));
}

static void check_vast(const char *buffer, unsigned seed) {
    CHECK(is_filled(buffer, PERIOD, seed));
    for (MPI_Count at = PERIOD; at < VAST; at += PERIOD)
        CHECK(!memcmp(buffer + at, buffer, piece_at(at)));
}

/* Rank 0's buffer goes to rank 1 in five ways, with other contents each time. */
static void bytes(void) {
    char *buffer = malloc(VAST);
    CHECK(buffer);
    MPI_Status status;
    MPI_Count count;
    MPI_Win window;
    MPI_File file;
    MPI_Win_create(buffer, VAST, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &window);
    int mode = MPI_MODE_CREATE | MPI_MODE_RDWR | MPI_MODE_DELETE_ON_CLOSE;
    CHECK_EQ(MPI_File_open(MPI_COMM_WORLD, "vast", mode, MPI_INFO_NULL, &file), MPI_SUCCESS);
    MPI_File_set_errhandler(file, MPI_ERRORS_ARE_FATAL);

    enum { MESSAGE, BROADCAST, REDUCTION, PUT, WRITE, WAYS };
    for (int way = 0; way < WAYS; way++) {
        CASE("way %d", way);
        if (rank == 0) fill_vast(buffer, way);
        if (rank == 1 && way == REDUCTION) memset(buffer, 0, VAST);
        MPI_Win_fence(0, window);
        if (way == BROADCAST) MPI_Bcast_c(buffer, VAST, MPI_BYTE, 0, MPI_COMM_WORLD);
        if (way == REDUCTION)
            MPI_Allreduce_c(MPI_IN_PLACE, buffer, VAST, MPI_BYTE, MPI_BXOR, MPI_COMM_WORLD);
        if (rank == 0) {
            if (way == MESSAGE) MPI_Send_c(buffer, VAST, MPI_BYTE, 1, 0, MPI_COMM_WORLD);
            if (way == PUT) MPI_Put_c(buffer, VAST, MPI_BYTE, 1, 0, VAST, MPI_BYTE, window);
            if (way == WRITE) MPI_File_write_at_c(file, 0, buffer, VAST, MPI_BYTE, &status);
        } else if (way == MESSAGE) {
            MPI_Recv_c(buffer, VAST, MPI_BYTE, 0, 0, MPI_COMM_WORLD, &status);
        }
        MPI_Win_fence(0, window);
        if (rank == 0) continue;
        if (way == WRITE) MPI_File_read_at_c(file, 0, buffer, VAST, MPI_BYTE, &status);
        if (way == MESSAGE || way == WRITE) {
            MPI_Get_count_c(&status, MPI_BYTE, &count);
            CHECK_EQ(count, VAST);
        }
        check_vast(buffer, way);
    }
    MPI_File_close(&file);
    MPI_Win_free(&window);
    free(buffer);
}

static long peak_kibibytes(void) {
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    return usage.ru_maxrss;
}

int main(int count, char **words) {
    start();
    CHECK(count >= 2 && size == 2);
    int divisor = count > 2 ? atoi(words[2]) : 1;
    double began = MPI_Wtime();
    long before = peak_kibibytes();
    if (!strcmp(words[1], "communicators")) communicators(COMMUNICATORS / divisor);
    else if (!strcmp(words[1], "requests")) requests(REQUESTS / divisor);
    else if (!strcmp(words[1], "nesting")) nesting();
    else if (!strcmp(words[1], "bytes")) bytes();
    else CHECK(!"a known argument");
    if (count > 2 && rank == 0) printf("took %f %ld\n", MPI_Wtime() - began, peak_kibibytes() - before);
    return finish();
}
