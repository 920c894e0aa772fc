/* Mistakes that pass unless they are looked for. The argument names the scene; `@name` marks a line for a test. */
#include "check.h"

#include <signal.h>
#include <sys/mman.h>

#define WORLD MPI_COMM_WORLD

static char *program;
static int data[64], more[64];
static MPI_Request requests[2];

static void give(int to, int tag) { MPI_Send(data, 1, MPI_INT, to, tag, WORLD); /* @give */ }

static void take(int from, int tag) { MPI_Recv(more, 1, MPI_INT, from, tag, WORLD, MPI_STATUS_IGNORE); }

static void wait_for(int count) {
    for (int i = 0; i < count; i++) MPI_Wait(&requests[i], MPI_STATUS_IGNORE); /* @wait */
}

static MPI_Datatype int_then(MPI_Datatype second) {
    MPI_Datatype type;
    MPI_Type_create_struct(2, (int[]){1, 1}, (MPI_Aint[]){0, 8}, (MPI_Datatype[]){MPI_INT, second}, &type);
    MPI_Type_commit(&type);
    return type;
}

static MPI_Datatype every_other(void) {
    MPI_Datatype type;
    MPI_Type_vector(4, 1, 2, MPI_INT, &type);
    MPI_Type_commit(&type);
    return type;
}

/* Collectives. */

static void kind(void) {
    if (rank == 0) MPI_Bcast(data, 1, MPI_INT, 0, WORLD); /* @kind */
    else MPI_Barrier(WORLD);
}

static void form(void) {
    if (rank == 0) MPI_Barrier(WORLD);
    else MPI_Ibarrier(WORLD, requests), wait_for(1);
}

static void root(void) { MPI_Bcast(data, 1, MPI_INT, rank, WORLD); }

static void operation(void) { MPI_Allreduce(data, more, 1, MPI_INT, rank ? MPI_MAX : MPI_SUM, WORLD); }

static void bcast_type(void) { MPI_Bcast(data, 2, rank ? MPI_FLOAT : MPI_INT, 0, WORLD); }

static void gather_count(void) { MPI_Gather(data, 2 - rank, MPI_INT, more, 2, MPI_INT, 0, WORLD); }

static void alltoallv_count(void) {
    int expected[] = {rank ? 3 : 1, 1}, places[] = {0, 8};
    MPI_Alltoallv(data, (int[]){1, 1}, places, MPI_INT, more, expected, places, MPI_INT, WORLD);
}

static void persistent_root(void) { MPI_Bcast_init(data, 1, MPI_INT, rank, WORLD, MPI_INFO_NULL, requests); }

static void neighbour_type(void) {
    MPI_Comm line;
    MPI_Cart_create(WORLD, 1, &size, (int[]){0}, 0, &line);
    MPI_Comm_set_name(line, "line");
    MPI_Neighbor_allgather(data, 1, rank ? MPI_FLOAT : MPI_INT, more, 1, MPI_INT, line);
}

static void spawned_operation(void) {
    MPI_Comm other;
    MPI_Comm_get_parent(&other);
    bool is_parent = other == MPI_COMM_NULL;
    if (is_parent)
        MPI_Comm_spawn(program, (char *[]){"spawned_operation", NULL}, 1, MPI_INFO_NULL, 0, WORLD, &other,
                       MPI_ERRCODES_IGNORE);
    MPI_Allreduce(data, more, 1, MPI_INT, is_parent ? MPI_SUM : MPI_MIN, other);
}

/* Sends and receives. */

static void message_type(void) {
    if (rank == 0) MPI_Send(data, 4, MPI_INT, 1, 7, WORLD);
    else MPI_Recv(more, 9, MPI_FLOAT, 0, 7, WORLD, MPI_STATUS_IGNORE); /* @message_type */
}

static void type_then_root(void) { message_type(), MPI_Barrier(WORLD), root(); }

static void struct_type(void) {
    MPI_Datatype type = int_then(rank ? MPI_LONG : MPI_DOUBLE);
    if (rank == 0) MPI_Issend(data, 1, type, 1, 7, WORLD, requests);
    else MPI_Irecv(more, 1, type, MPI_ANY_SOURCE, MPI_ANY_TAG, WORLD, requests);
    MPI_Type_free(&type);
    wait_for(1);
}

static void probed_type(void) {
    static char space[1024];
    MPI_Message first, second;
    MPI_Buffer_attach(space, sizeof space);
    if (rank == 0) {
        MPI_Bsend(data, 1, MPI_INT, 1, 7, WORLD);
        MPI_Bsend(data, 1, MPI_FLOAT, 1, 7, WORLD);
        return;
    }
    MPI_Mprobe(0, 7, WORLD, &first, MPI_STATUS_IGNORE);
    MPI_Mprobe(0, 7, WORLD, &second, MPI_STATUS_IGNORE);
    MPI_Mrecv(more, 1, MPI_FLOAT, &second, MPI_STATUS_IGNORE);
    MPI_Mrecv(more, 1, MPI_UNSIGNED, &first, MPI_STATUS_IGNORE);
}

static void changed(void) {
    if (rank == 1) take(0, 7);
    else MPI_Isend(data, 1, MPI_INT, 1, 7, WORLD, requests), data[0]++, wait_for(1);
}

static void changed_persistent(void) {
    if (rank == 0) MPI_Send_init(data, 1, MPI_INT, 1, 7, WORLD, requests);
    for (int round = 0; round < 2; round++) {
        if (rank == 1) take(0, 7);
        else data[0]++, MPI_Start(requests), data[0] += round, wait_for(1);
    }
    if (rank == 0) MPI_Request_free(requests);
}

static void overlap(void) {
    if (rank == 0) give(1, 1), give(1, 2);
    if (rank == 0) return;
    MPI_Irecv(more, 4, MPI_INT, 0, 1, WORLD, &requests[0]);
    MPI_Irecv(more + 3, 4, MPI_INT, 0, 2, WORLD, &requests[1]); /* @overlap */
    wait_for(2);
}

static void head_to_head(void) { give(1 - rank, 7), take(1 - rank, 7); }

static void across_a_barrier(void) {
    if (rank == 0) give(1, 7);
    MPI_Barrier(WORLD);
    if (rank == 1) take(0, 7);
}

static void after_a_slow_receiver(void) {
    if (rank == 0) give(1, 1);
    else sleep(7), take(0, 1);
    head_to_head();
}

static void early_root(void) {
    if (rank == 1) take(0, 7);
    MPI_Bcast(data, 1, MPI_INT, 0, WORLD);
    if (rank == 0) give(1, 7);
}

static void split_or_barrier(void) {
    MPI_Comm part;
    if (rank == 0) MPI_Comm_split(WORLD, 0, 0, &part);
    else MPI_Barrier(WORLD);
}

static void unreceived(void) {
    if (rank == 0) give(1, 7);
}

static void wrong_tag(void) { rank ? take(0, 7) : give(1, 8); }

/* These are warnings. */

static void leaks(void) {
    MPI_Comm copy;
    MPI_Comm_dup(WORLD, &copy);
    every_other(), every_other();
    MPI_Recv_init(more, 1, MPI_INT, 0, 7, WORLD, requests);
}

/* A rank that polls hides whether the send needs a buffer. It must not hang. */
static void polled(void) {
    int found = 0;
    if (rank == 0) give(1, 1), give(1, 2);
    while (rank == 1 && !found) MPI_Iprobe(0, 2, WORLD, &found, MPI_STATUS_IGNORE), usleep(1000);
    if (rank == 1) take(0, 2), take(0, 1);
}

/* What comes close to a mistake, and is none. */
static void innocent(void) {
    MPI_Datatype strided = every_other(), pair = int_then(MPI_DOUBLE);
    int peer = 1 - rank, position = 0;
    MPI_Irecv(more, 1, strided, peer, 1, WORLD, &requests[0]);
    MPI_Irecv(more + 1, 1, strided, peer, 2, WORLD, &requests[1]);
    MPI_Send(data, 2, MPI_2INT, peer, 1, WORLD);
    MPI_Send(data, 3, MPI_INT, peer, 2, WORLD);
    wait_for(2);

    char packed[64];
    MPI_Pack(data, 1, pair, packed, sizeof packed, &position, WORLD);
    MPI_Sendrecv(packed, position, MPI_PACKED, peer, 3, more, 2, pair, peer, 3, WORLD, MPI_STATUS_IGNORE);
    MPI_Sendrecv(data, 1, MPI_INT, peer, 4, more, 1, pair, peer, 4, WORLD, MPI_STATUS_IGNORE);
    data[0] = rank;
    MPI_Isendrecv_replace(data, 1, MPI_INT, peer, 5, peer, 5, WORLD, requests), wait_for(1);
    CHECK_EQ(data[0], peer);

    MPI_Isend(data, 1, strided, peer, 6, WORLD, requests);
    data[1]++;
    MPI_Recv(more, 4, MPI_INT, peer, 6, WORLD, MPI_STATUS_IGNORE), wait_for(1);
    MPI_Bcast(data, rank ? 4 : 1, rank ? MPI_INT : strided, 0, WORLD);

    /* A receiver that is merely slow. */
    if (rank == 0) give(1, 7);
    else sleep(2), take(0, 7);
    MPI_Type_free(&strided), MPI_Type_free(&pair);
}

/* Deaths. */

static void dies_inside(void) {
    void *forbidden = mmap(NULL, 4096, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    signal(SIGSEGV, SIG_DFL);
    if (rank == 1) MPI_Send(forbidden, 1, MPI_INT, 0, 7, WORLD);
}

static void dies_outside(void) {
    if (rank == 1) raise(SIGKILL);
}

#define SCENE(name) {#name, name}

static const struct {
    const char *name;
    void (*play)(void);
} scenes[] = {
    SCENE(kind),           SCENE(form),              SCENE(root),               SCENE(operation),
    SCENE(bcast_type),     SCENE(gather_count),      SCENE(alltoallv_count),    SCENE(persistent_root),
    SCENE(neighbour_type), SCENE(spawned_operation), SCENE(message_type),       SCENE(struct_type),
    SCENE(probed_type),    SCENE(changed),           SCENE(changed_persistent), SCENE(overlap),
    SCENE(head_to_head),   SCENE(across_a_barrier),  SCENE(unreceived),         SCENE(wrong_tag),
    SCENE(leaks),          SCENE(polled),            SCENE(innocent),           SCENE(dies_inside),
    SCENE(dies_outside),   SCENE(early_root),        SCENE(split_or_barrier),   SCENE(after_a_slow_receiver),
    SCENE(type_then_root),
};

int main(int argc, char **argv) {
    int scene = 0;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(WORLD, &rank);
    MPI_Comm_size(WORLD, &size);
    program = argv[0];
    while (strcmp(scenes[scene].name, argv[1])) CHECK(++scene < LENGTH(scenes));
    scenes[scene].play();
    return MPI_Finalize();
}
