/* Prints the nanoseconds that a cache line takes from one CPU to another, with no MPI. */
#define _GNU_SOURCE
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { BATCHES = 20, TRIPS = 200 };

static _Alignas(128) atomic_int ball;
static cpu_set_t allowed;

static double nanoseconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1e9 + now.tv_nsec;
}

static void pin_to_nth_cpu(int n) {
    cpu_set_t only;
    CPU_ZERO(&only);
    for (int cpu = 0; cpu < CPU_SETSIZE; cpu++)
        if (CPU_ISSET(cpu, &allowed) && n-- == 0) CPU_SET(cpu, &only);
    if (sched_setaffinity(0, sizeof only, &only) != 0) {
        perror("placement: cannot have two CPUs");
        exit(1);
    }
}

static void play(int side, int trips) {
    for (int trip = 0; trip < trips; trip++) {
        while (atomic_load_explicit(&ball, memory_order_acquire) != side) continue;
        atomic_store_explicit(&ball, !side, memory_order_release);
    }
}

static void *opponent(void *unused) {
    pin_to_nth_cpu(1);
    play(1, BATCHES * TRIPS);
    return unused;
}

int main(void) {
    pthread_t thread;
    if (sched_getaffinity(0, sizeof allowed, &allowed) != 0) return 1;
    if (pthread_create(&thread, NULL, opponent, NULL) != 0) return 1;
    pin_to_nth_cpu(0);
    double least = 1e300;
    for (int batch = 0; batch < BATCHES; batch++) {
        double start = nanoseconds();
        play(0, TRIPS);
        double took = nanoseconds() - start;
        least = took < least ? took : least;
    }
    printf("%.1f\n", least / (2 * TRIPS));
    return pthread_join(thread, NULL);
}
