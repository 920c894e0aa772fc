/* Jobs that hang, or only seem to. The argument names the scene; `@name` marks a line for a test. */
#include "check.h"

#include <pthread.h>
#include <signal.h>

#define WORLD MPI_COMM_WORLD
#define LONG (1 << 20)

static char *program;
static char data[LONG];

static void give(int to, int tag, MPI_Comm comm) { MPI_Send(data, 1, MPI_CHAR, to, tag, comm); }

static void take(int from, int tag, MPI_Comm comm) {
    char byte;
    MPI_Recv(&byte, 1, MPI_CHAR, from, tag, comm, MPI_STATUS_IGNORE); /* @take */
}

static void await_file(const char *name) {
    while (access(name, F_OK)) usleep(20000);
}

/* Deadlocks. */

static void ring(void) { take((rank + 1) % size, 7, WORLD); }

static void sends(void) {
    MPI_Send(data, LONG, MPI_CHAR, 1 - rank, 3, WORLD); /* @sends */
}

static void wrong_tag(void) {
    if (rank == 0) give(1, 8, WORLD);
    else take(0, 7, WORLD);
}

static void wrong_comm(void) {
    MPI_Comm halo;
    MPI_Comm_split(WORLD, 0, -rank, &halo);
    MPI_Comm_set_name(halo, "halo\n");
    if (rank == 0) give(1, 7, WORLD);
    else take(1, 7, halo);
}

static void probe(void) {
    if (rank == 0) MPI_Probe(MPI_ANY_SOURCE, MPI_ANY_TAG, WORLD, MPI_STATUS_IGNORE);
}

static void collectives(void) {
    if (rank == 0) MPI_Reduce(MPI_IN_PLACE, data, 1, MPI_BYTE, MPI_BOR, 0, WORLD);
    else MPI_Bcast(data, 1, MPI_BYTE, 0, WORLD);
}

/* The second barrier has no message that could show what it waits for. */
static void absentee(void) {
    MPI_Barrier(WORLD);
    if (rank == 0) MPI_Barrier(WORLD); /* @absentee */
    else MPI_Probe(0, 7, WORLD, MPI_STATUS_IGNORE);
}

static void absent_root(void) {
    int value;
    MPI_Barrier(WORLD);
    if (rank == 0) MPI_Bcast(&value, 1, MPI_INT, 1, WORLD); /* @absent_root */
    else MPI_Probe(0, 7, WORLD, MPI_STATUS_IGNORE);
}

/* The receive starts the helper thread, which is none of the program's. */
static void requests(void) {
    MPI_Request request;
    MPI_Irecv(data, 1, MPI_CHAR, 1 - rank, 5, WORLD, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
}

static void locks(void) {
    MPI_Win win;
    void *base;
    MPI_Win_allocate(8, 1, MPI_INFO_NULL, WORLD, &base, &win);
    MPI_Win_lock(MPI_LOCK_EXCLUSIVE, rank, 0, win);
    MPI_Barrier(WORLD);
    MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 1 - rank, 0, win);
}

static void *take_too(void *unused) {
    take(1 - rank, 2, WORLD);
    return unused;
}

static void threads(void) {
    pthread_t thread;
    pthread_create(&thread, NULL, take_too, NULL);
    take(1 - rank, 1, WORLD);
}

static void spawned(void) {
    MPI_Comm other;
    MPI_Comm_get_parent(&other);
    if (other == MPI_COMM_NULL)
        MPI_Comm_spawn(program, (char *[]){"spawned", NULL}, 1, MPI_INFO_NULL, 0, WORLD, &other,
                       MPI_ERRCODES_IGNORE);
    take(0, 7, other);
}

/* Suspects. All but `doubts` go on once the file `go` exists. */

static void *give_later(void *unused) {
    await_file("go");
    give(1, 7, WORLD);
    return unused;
}

static void late_thread(void) {
    pthread_t thread;
    if (rank == 0) pthread_create(&thread, NULL, give_later, NULL);
    take(1 - rank, 7, WORLD);
    if (rank == 0) pthread_join(thread, NULL);
    else give(0, 7, WORLD);
}

static void client(void) {
    char name[MPI_MAX_PORT_NAME];
    MPI_Comm other;
    await_file("port");
    FILE *file = fopen("port", "r");
    CHECK(file && fgets(name, sizeof name, file));
    MPI_Comm_connect(name, MPI_INFO_NULL, 0, WORLD, &other);
    take(0, 7, other);
    MPI_Comm_disconnect(&other);
}

static void server(void) {
    char name[MPI_MAX_PORT_NAME];
    MPI_Comm other;
    MPI_Open_port(MPI_INFO_NULL, name);
    FILE *file = fopen("draft", "w");
    CHECK(file && fputs(name, file) >= 0 && !fclose(file) && !rename("draft", "port"));
    MPI_Comm_accept(name, MPI_INFO_NULL, 0, WORLD, &other);
    await_file("go");
    give(0, 7, other);
    MPI_Comm_disconnect(&other);
}

static int query(void *state, MPI_Status *status) { return (void)state, (void)status, MPI_SUCCESS; }
static int forget(void *state) { return (void)state, MPI_SUCCESS; }
static int cancel(void *state, int complete) { return (void)state, (void)complete, MPI_SUCCESS; }

/* Each rank has another reason for doubt. */
static void doubts(void) {
    char name[MPI_MAX_PORT_NAME];
    MPI_Request request;
    if (rank == 0) MPI_Open_port(MPI_INFO_NULL, name);
    if (rank == 1) alarm(1000);
    if (rank == 2) MPI_Grequest_start(query, forget, cancel, NULL, &request);
    ring();
}

/* Slow jobs, each of which stands still for longer than it takes to find a deadlock. */

#define PAUSE 3

static void sleeper(void) {
    if (rank == 0) sleep(PAUSE);
}

static void poller(void) {
    int found;
    for (double end = MPI_Wtime() + PAUSE; rank == 0 && MPI_Wtime() < end; usleep(100))
        MPI_Iprobe(1, 7, WORLD, &found, MPI_STATUS_IGNORE);
}

/* Every rank is blocked nearly all the time. */
static void relay(void) {
    for (int turn = 0; turn < 4; turn++) {
        if (turn % 2 != rank) take(1 - rank, 7, WORLD);
        else usleep(800000), give(1 - rank, 7, WORLD);
    }
}

/* Rank 1 says that it is blocked, and is stopped before the message that frees it comes. */
static void stopped(void) {
    int pid = getpid();
    MPI_Bcast(&pid, 1, MPI_INT, 1, WORLD);
    if (rank == 1) take(0, 7, WORLD);
    if (rank == 1) return;
    sleep(1);
    kill(pid, SIGSTOP);
    if (fork() == 0) sleep(PAUSE), kill(pid, SIGCONT), _exit(0);
    give(1, 7, WORLD);
}

/* Rank 1 waits for rank 0, which waits for the file `go`. */
static void waiter(void) {
    if (rank == 1) take(0, 7, WORLD);
    else give(1, 8, WORLD), await_file("go"), give(1, 7, WORLD);
}

#define SCENE(name) {#name, name}

static const struct {
    const char *name;
    void (*play)(void);
} scenes[] = {
    SCENE(ring), SCENE(sends), SCENE(wrong_tag), SCENE(wrong_comm), SCENE(probe),
    SCENE(collectives), SCENE(requests), SCENE(locks), SCENE(threads), SCENE(spawned),
    SCENE(absentee), SCENE(absent_root), SCENE(late_thread), SCENE(client), SCENE(server), SCENE(doubts),
    SCENE(sleeper), SCENE(poller), SCENE(relay), SCENE(stopped), SCENE(waiter),
};

int main(int argc, char **argv) {
    int level, scene = 0;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &level);
    MPI_Comm_rank(WORLD, &rank);
    MPI_Comm_size(WORLD, &size);
    program = argv[0];
    while (strcmp(scenes[scene].name, argv[1])) CHECK(++scene < LENGTH(scenes));
    scenes[scene].play();
    return MPI_Finalize();
}
