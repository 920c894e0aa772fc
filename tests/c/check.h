/* What every C test shares. Include it first: a test is `start(); CHECK(...); return finish();`. */
#ifndef CHECK_H
#define CHECK_H

#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include <mpi.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define LENGTH(array) ((int)(sizeof(array) / sizeof *(array)))

/* Each check ends the job at its first failure. */
#define CHECK(condition) ((condition) ? (void)0 : fail(__FILE__, __LINE__, "%s", #condition))
#define CHECK_EQ(found, wanted) check_eq(__FILE__, __LINE__, #found, found, wanted)
#define CHECK_STR(found, wanted) check_str(__FILE__, __LINE__, #found, found, wanted)
/* For a call whose error handler returns. */
#define CHECK_CLASS(call, wanted) check_eq(__FILE__, __LINE__, #call, class_of(call), wanted)
/* Names the case that a loop has reached, for the report of a failure. */
#define CASE(...) snprintf(current_case, sizeof current_case, __VA_ARGS__)

/* This process's place in MPI_COMM_WORLD. */
static int rank, size;
static __thread char current_case[200];

__attribute__((noreturn, format(printf, 3, 4)))
static inline void fail(const char *file, int line, const char *format, ...) {
    char text[2000];
    va_list values;
    va_start(values, format);
    vsnprintf(text, sizeof text, format, values);
    va_end(values);
    fprintf(stderr, "%s:%d: rank %d of %d failed [%s]: %s\n", file, line, rank, size, current_case,
            text);
    _exit(1);
}

static inline void check_eq(const char *file, int line, const char *what, long long found,
                            long long wanted) {
    if (found != wanted) fail(file, line, "%s gave %lld, not %lld", what, found, wanted);
}

static inline void check_str(const char *file, int line, const char *what, const char *found,
                             const char *wanted) {
    if (strcmp(found, wanted)) fail(file, line, "%s gave \"%s\", not \"%s\"", what, found, wanted);
}

static inline int class_of(int code) {
    int error_class;
    MPI_Error_class(code, &error_class);
    return error_class;
}

static inline int rank_in(MPI_Comm comm) {
    int answer;
    MPI_Comm_rank(comm, &answer);
    return answer;
}

static inline int size_of(MPI_Comm comm) {
    int answer;
    MPI_Comm_size(comm, &answer);
    return answer;
}

static inline int count_of(const MPI_Status *status, MPI_Datatype type) {
    int answer;
    MPI_Get_count(status, type, &answer);
    return answer;
}

static inline void start_at(int thread_level) {
    int provided;
    MPI_Init_thread(NULL, NULL, thread_level, &provided);
    rank = rank_in(MPI_COMM_WORLD);
    size = size_of(MPI_COMM_WORLD);
    CHECK(provided >= thread_level);
}

static inline void start(void) { start_at(MPI_THREAD_SINGLE); }

/* The harness wants this line from every rank, and no other output. */
static inline int passed(void) {
    fputs("passed\n", stdout);
    return 0;
}

static inline int finish(void) {
    CHECK_EQ(MPI_Finalize(), MPI_SUCCESS);
    return passed();
}

enum { GUARD = 64, UNTOUCHED = 0xa5 };

static inline bool untouched(const void *bytes, size_t length) {
    for (size_t i = 0; i < length; i++)
        if (((const unsigned char *)bytes)[i] != UNTOUCHED) return false;
    return true;
}

/* Whether `guarded` takes its memory from MPI: on every rank whose number is a multiple of this
 * variable. */
static inline bool guards_mpi_memory(void) {
    const char *step = getenv("TEST_ALLOC_MEM_EVERY");
    return step && rank % atoi(step) == 0;
}

/* A buffer full of UNTOUCHED, between guard bytes that `release` checks. */
static inline void *guarded(size_t length) {
    char *block = NULL;
    if (guards_mpi_memory()) MPI_Alloc_mem(length + 2 * GUARD, MPI_INFO_NULL, &block);
    else block = malloc(length + 2 * GUARD);
    CHECK(block);
    memset(block, UNTOUCHED, length + 2 * GUARD);
    return block + GUARD;
}

static inline void release(void *buffer, size_t length) {
    char *block = (char *)buffer - GUARD;
    CHECK(untouched(block, GUARD));
    CHECK(untouched(block + GUARD + length, GUARD));
    if (guards_mpi_memory()) MPI_Free_mem(block);
    else free(block);
}

/* Has no short period, so that a misplaced fragment shows. */
static inline unsigned char pattern(size_t index, unsigned seed) {
    return ((uint32_t)index * 2654435761u + seed * 2246822519u) >> 24;
}

static inline void fill(void *buffer, size_t length, unsigned seed) {
    for (size_t i = 0; i < length; i++) ((unsigned char *)buffer)[i] = pattern(i, seed);
}

static inline bool is_filled(const void *buffer, size_t length, unsigned seed) {
    for (size_t i = 0; i < length; i++)
        if (((const unsigned char *)buffer)[i] != pattern(i, seed)) return false;
    return true;
}

/* Ranks share a fresh working directory, so they can signal each other without MPI. */
static inline void announce(const char *event) {
    FILE *file = fopen(event, "w");
    CHECK(file);
    fclose(file);
}

static inline void await(const char *event) {
    while (access(event, F_OK)) usleep(500);
}

/* Joins the first `low` ranks of the world to the others. */
static inline MPI_Comm split_world_at(int low) {
    MPI_Comm side, inter;
    MPI_Comm_split(MPI_COMM_WORLD, rank < low, rank, &side);
    MPI_Intercomm_create(side, 0, MPI_COMM_WORLD, rank < low ? low : 0, 0, &inter);
    MPI_Comm_free(&side);
    return inter;
}

#endif
