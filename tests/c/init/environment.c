/* What the library says about itself, before, while and after it runs.
 * ranks: 1 3
 */
#include "check.h"

static void check_phase(bool initialized, bool finalized) {
    char text[MPI_MAX_LIBRARY_VERSION_STRING];
    int flag, major, minor, length;
    MPI_Initialized(&flag);
    CHECK_EQ(flag, initialized);
    MPI_Finalized(&flag);
    CHECK_EQ(flag, finalized);
    MPI_Get_version(&major, &minor);
#ifdef OPEN_MPI
    CHECK(major == 4 && minor == 0);
#else
    CHECK(major == MPI_VERSION && minor == MPI_SUBVERSION);
#endif
    MPI_Get_library_version(text, &length);
    CHECK_EQ(length, strlen(text));
    CHECK(strstr(text, "oxmpi") == text);
    MPI_Abi_get_version(&major, &minor);
#ifdef MPI_ABI_VERSION
    CHECK(major == MPI_ABI_VERSION && minor == MPI_ABI_SUBVERSION);
#else
    CHECK(major == -1 && minor == -1);
#endif
}

int main(void) {
    check_phase(false, false);
    start_at(MPI_THREAD_FUNNELED);
    check_phase(true, false);

    int level, is_main, length;
    MPI_Query_thread(&level);
    MPI_Is_thread_main(&is_main);
    CHECK(level >= MPI_THREAD_FUNNELED && is_main);

    char name[MPI_MAX_PROCESSOR_NAME], host[MPI_MAX_PROCESSOR_NAME];
    MPI_Get_processor_name(name, &length);
    gethostname(host, sizeof host);
    CHECK_STR(name, host);

    double before = MPI_Wtime();
    usleep(2000);
    CHECK(MPI_Wtime() - before >= 0.001);
    CHECK(MPI_Wtick() > 0 && MPI_Wtick() <= 0.001);

    for (MPI_Aint bytes = 0; bytes < 1 << 23; bytes = bytes * 100 + 1) {
        void *memory;
        MPI_Alloc_mem(bytes, MPI_INFO_NULL, &memory);
        CHECK_EQ((uintptr_t)memory % _Alignof(long double), 0);
        if (rank == 0) fill(memory, bytes, 1);
        MPI_Bcast(memory, bytes, MPI_BYTE, 0, MPI_COMM_WORLD);
        CHECK(is_filled(memory, bytes, 1));
        MPI_Free_mem(memory);
    }

    MPI_Finalize();
    check_phase(true, true);
    return passed();
}
