/* Threads, atomic mode, the shared pointer, and progress while a rank is outside MPI. */
#include "files.h"

#include <pthread.h>

enum { THREADS = 3, RECORDS = 40, COUNT = 3000 };

static MPI_File file;

static void in_threads(void *(*body)(void *)) {
    pthread_t threads[THREADS];
    for (intptr_t i = 0; i < THREADS; i++)
        CHECK(!pthread_create(&threads[i], NULL, body, (void *)(rank * THREADS + i)));
    for (int i = 0; i < THREADS; i++) pthread_join(threads[i], NULL);
}

static void *append_records(void *writer) {
    for (int i = 0; i < RECORDS; i++) {
        int record[2] = {(intptr_t)writer, i};
        MPI_Request request = MPI_REQUEST_NULL;
        if (i % 2) MPI_File_write_shared(file, record, 2, MPI_INT, MPI_STATUS_IGNORE);
        else MPI_File_iwrite_shared(file, record, 2, MPI_INT, &request);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
    }
    return NULL;
}

/* Rank 0 keeps the pointer, and stays outside MPI until the others are done. */
static void check_shared_pointer(void) {
    file = scratch("log", MPI_INFO_NULL);
    MPI_File_set_view(file, 0, MPI_INT, MPI_INT, "native", MPI_INFO_NULL);
    if (rank == 0 && size > 1) await("logged");
    in_threads(append_records);
    if (rank == size - 1) announce("logged");

    int total = size * THREADS * RECORDS, records[total + 1][2], next[size * THREADS];
    memset(next, 0, sizeof next);
    CHECK_EQ(read_plainly("log", records, sizeof records, 0), total * sizeof *records);
    for (int i = 0; i < total; i++) CHECK_EQ(records[i][1], next[records[i][0]]++);

    MPI_Offset position;
    MPI_File_get_position_shared(file, &position);
    CHECK_EQ(position, 2 * total);
    int mine[size], before = rank * (rank - 1) / 2, all = size * (size - 1) / 2;
    MPI_File_seek_shared(file, -all, MPI_SEEK_END);
    MPI_File_read_ordered_begin(file, mine, rank, MPI_INT);
    MPI_File_read_ordered_end(file, mine, MPI_STATUS_IGNORE);
    CHECK(!memcmp(mine, (int *)records + 2 * total - all + before, rank * sizeof(int)));
    MPI_File_close(&file);
}

static void *overwrite(void *writer) {
    int data[100];
    for (int round = 0; round < 10; round++) {
        for (int i = 0; i < LENGTH(data); i++) data[i] = (intptr_t)writer;
        MPI_Request request;
        MPI_File_iwrite_at(file, 0, data, LENGTH(data), MPI_INT, &request);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
        MPI_File_read_at(file, 0, data, LENGTH(data), MPI_INT, MPI_STATUS_IGNORE);
        for (int i = 0; i < LENGTH(data); i++) CHECK_EQ(data[i], data[0]);
    }
    return NULL;
}

/* The ints lie so far apart that each takes a system call of its own. */
static void check_atomic_mode(void) {
    int atomic;
    file = scratch("contested", MPI_INFO_NULL);
    set_view(file, 0, MPI_INT, every(2000, 0, MPI_INT), "native");
    MPI_File_set_atomicity(file, true);
    MPI_File_get_atomicity(file, &atomic);
    CHECK(atomic);
    in_threads(overwrite);
    MPI_File_close(&file);
}

/* Rank 0 starts two collectives before any other has, and is outside MPI while they finish. */
static void check_progress(void) {
    static int data[2][COUNT], image[2 * COUNT * 5];
    MPI_Request requests[2];
    file = scratch("background", MPI_INFO_NULL);
    set_view(file, 0, MPI_INT, every(size, rank, MPI_INT), "native");
    set_hint(file, "cb_buffer_size", "8192");
    if (rank > 0) await("started");
    for (int half = 0; half < 2; half++) {
        for (int i = 0; i < COUNT; i++) data[half][i] = (half * COUNT + i) * size + rank;
        MPI_File_iwrite_all(file, data[half], COUNT, MPI_INT, &requests[half]);
    }
    if (rank == 0) announce("started");
    if (rank == 0 && size > 1) await("finished");
    MPI_Wait(&requests[1], MPI_STATUS_IGNORE);
    MPI_Wait(&requests[0], MPI_STATUS_IGNORE);
    if (rank == size - 1) announce("finished");
    CHECK_EQ(read_plainly("background", image, sizeof image, 0), size * sizeof data);
    for (int i = 0; i < 2 * COUNT * size; i++) CHECK_EQ(image[i], i);

    /* Syncing waits for an access whose request was freed. */
    MPI_File_iwrite(file, data, 2 * COUNT, MPI_INT, &requests[0]);
    MPI_Request_free(&requests[0]);
    MPI_File_sync(file);
    CHECK_EQ(size_of_file(file), 2 * size * sizeof data);
    MPI_File_close(&file);
}

int main(void) {
    start_at(MPI_THREAD_MULTIPLE);
    check_progress();
    check_shared_pointer();
    check_atomic_mode();
    return finish();
}
