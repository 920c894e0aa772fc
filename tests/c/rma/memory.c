/* Where a window's memory lies, what it says of itself, and what it leaves behind. */
/* ranks: 1 2 5 130 */
/* hosts: one */
#include "windows.h"

#include <dirent.h>

static void *attribute(MPI_Win win, int key) {
    void *value;
    int found;
    MPI_Win_get_attr(win, key, &value, &found);
    CHECK(found);
    return value;
}

/* A query gives size 0, or memory that really is the target's. */
static void describe(struct window w) {
    const int flavours[] = {MPI_WIN_FLAVOR_CREATE, MPI_WIN_FLAVOR_DYNAMIC, MPI_WIN_FLAVOR_ALLOCATE,
                            MPI_WIN_FLAVOR_ALLOCATE, MPI_WIN_FLAVOR_SHARED};
    bool dynamic = w.flavour == DYNAMIC, direct = w.flavour == ALLOCATED || w.flavour == SHARED;
    CHECK_EQ(*(int *)attribute(w.win, MPI_WIN_CREATE_FLAVOR), flavours[w.flavour]);
    CHECK_EQ(*(int *)attribute(w.win, MPI_WIN_MODEL), MPI_WIN_UNIFIED);
    CHECK_EQ(*(int *)attribute(w.win, MPI_WIN_DISP_UNIT), 1);
    CHECK_EQ(*(MPI_Aint *)attribute(w.win, MPI_WIN_SIZE), dynamic ? 0 : w.length);
    CHECK(attribute(w.win, MPI_WIN_BASE) == (dynamic ? MPI_BOTTOM : w.base));
    fill(w.base, w.length, rank);
    MPI_Win_fence(0, w.win);
    for (int peer = 0; peer < size; peer++) {
        MPI_Aint length;
        int unit;
        void *base;
        MPI_Win_shared_query(w.win, peer, &length, &unit, &base);
        CHECK_EQ(length, direct || (peer == rank && !dynamic) ? w.length : 0);
        CHECK(is_filled(base, length, peer));
    }
}

/* Even ranks give nothing. */
static void parts_are_contiguous(void) {
    MPI_Win win;
    MPI_Aint length;
    int unit;
    char *own, *base, *end = NULL;
    MPI_Win_allocate_shared(rank % 2 * 3 * rank, rank + 1, MPI_INFO_NULL, MPI_COMM_WORLD, &own, &win);
    for (int peer = 0; peer < size; peer++) {
        MPI_Win_shared_query(win, peer, &length, &unit, &base);
        CHECK(length == peer % 2 * 3 * peer && unit == peer + 1);
        CHECK((peer == 0 || base == end) && (peer != rank || base == own));
        end = base + length;
    }
    MPI_Win_shared_query(win, MPI_PROC_NULL, &length, &unit, &base);
    CHECK_EQ(length, size > 1 ? 3 : 0);
    MPI_Win_free(&win);
}

static void parts_are_aligned(const char *path) {
    enum { ALIGNMENT = 65536 };
    MPI_Info info;
    MPI_Win win;
    int *own;
    setenv("OXMPI_RMA_PATH", path, 1);
    MPI_Info_create(&info);
    MPI_Info_set(info, "mpi_minimum_memory_alignment", "65536");
    MPI_Win_allocate(3 * sizeof(int), sizeof(int), info, MPI_COMM_WORLD, &own, &win);
    CHECK_EQ((uintptr_t)own % ALIGNMENT, 0);
    MPI_Win_fence(0, win);
    MPI_Put(&rank, 1, MPI_INT, next_rank(), 2, 1, MPI_INT, win);
    MPI_Win_fence(0, win);
    CHECK_EQ(own[2], previous_rank());
    MPI_Win_free(&win);
    MPI_Info_free(&info);
}

static void an_empty_separate_part_is_null(void) {
    MPI_Win win;
    void *own;
    setenv("OXMPI_RMA_PATH", "direct", 1);
    MPI_Win_allocate(rank % 2, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &own, &win);
    CHECK_EQ(own != NULL, rank % 2);
    MPI_Win_free(&win);
}

static int open_descriptors(void) {
    DIR *folder = opendir("/proc/self/fd");
    int count = 0;
    while (readdir(folder)) count++;
    closedir(folder);
    return count;
}

static void keeps_no_descriptor(void) {
    int before = open_descriptors();
    struct window w = open_window(ALLOCATED, 100);
    CHECK_EQ(open_descriptors(), before);
    close_window(&w);
}

int main(void) {
    start();
    on_every_flavour(100, describe);
    parts_are_contiguous();
    parts_are_aligned("direct");
    parts_are_aligned("messages");
    an_empty_separate_part_is_null();
    keeps_no_descriptor();
    return finish();
}
