/* `stress SEED SECONDS` mixes point-to-point, collectives, communicator churn, windows, threads and
 * spawn, and verifies every byte. All ranks draw the same steps from the seed. Each draws its own
 * pauses, which make it early or late at each point where a protocol depends on who comes first. */
#include "dynamic/spawning.h"
#include <pthread.h>

enum { LONGEST = 3 << 20, BURST = 12, THREADS = 3 };

struct dice {
    uint64_t shared, own;
};

static const char *program;

static unsigned roll(uint64_t *state, unsigned sides) {
    *state = *state * 6364136223846793005u + 1442695040888963407u;
    return (*state >> 33) % sides;
}

/* Mostly none; sometimes long enough for peers to yield, to sleep, or to call on a helper thread. */
static void pause_maybe(struct dice *dice) {
    unsigned kind = roll(&dice->own, 400);
    if (kind < 12) usleep(kind == 0 ? 25000 : kind < 3 ? 3000 : 100);
}

/* Lengths gather around powers of two, where the protocols change. */
static int length_below(struct dice *dice, int limit) {
    int base = 1 << roll(&dice->shared, roll(&dice->shared, 6) ? 17 : 22);
    int length = roll(&dice->shared, 2) ? base + (int)roll(&dice->shared, 3) - 1
                                        : (int)roll(&dice->shared, base);
    return length % limit;
}

/* A burst of messages around a ring, of which some are strided and some synchronous. */
static void messages(struct dice *dice, MPI_Comm comm) {
    int me = rank_in(comm), ranks = size_of(comm), hop = roll(&dice->shared, ranks);
    int to = (me + hop) % ranks, from = (me + ranks - hop) % ranks;
    int count = 1 + roll(&dice->shared, BURST), lengths[BURST], strides[BURST];
    unsigned seed = roll(&dice->shared, 1000);
    char *out[BURST], *in[BURST];
    MPI_Request requests[2 * BURST];
    MPI_Datatype spaced;
    MPI_Type_create_resized(MPI_BYTE, 0, 2, &spaced);
    MPI_Type_commit(&spaced);
    for (int m = 0; m < count; m++) {
        lengths[m] = length_below(dice, LONGEST);
        strides[m] = 1 + (roll(&dice->shared, 5) == 0);
        fill(out[m] = guarded(lengths[m]), lengths[m], seed + me + m);
        in[m] = guarded(lengths[m] * strides[m]);
    }
    bool sends_first = roll(&dice->own, 2);
    for (int phase = 0; phase < 2; phase++)
        for (int m = 0; m < count; m++) {
            pause_maybe(dice);
            if (phase == sends_first) {
                MPI_Irecv(in[m], lengths[m], strides[m] == 2 ? spaced : MPI_BYTE,
                          roll(&dice->own, 2) ? from : MPI_ANY_SOURCE, seed, comm, &requests[m]);
            } else {
                (roll(&dice->own, 4) ? MPI_Isend : MPI_Issend)(out[m], lengths[m], MPI_BYTE, to, seed,
                                                               comm, &requests[count + m]);
            }
        }
    MPI_Type_free(&spaced);
    pause_maybe(dice);
    MPI_Status statuses[2 * BURST];
    int done = 0;
    while (roll(&dice->own, 4) && !done) MPI_Testall(2 * count, requests, &done, statuses);
    if (!done) MPI_Waitall(2 * count, requests, statuses);
    for (int m = 0; m < count; m++) {
        CHECK_EQ(count_of(&statuses[m], MPI_BYTE), lengths[m]);
        for (int i = 0; i < lengths[m]; i++) {
            CHECK((unsigned char)in[m][i * strides[m]] == pattern(i, seed + from + m));
            CHECK(strides[m] == 1 || untouched(&in[m][2 * i + 1], 1));
        }
        release(in[m], lengths[m] * strides[m]);
        release(out[m], lengths[m]);
    }
    /* A later burst with the same tag must not meet these wildcards. */
    MPI_Barrier(comm);
}

static void collectives(struct dice *dice, MPI_Comm comm) {
    int me = rank_in(comm), ranks = size_of(comm), root = roll(&dice->shared, ranks);
    int length = length_below(dice, LONGEST / ranks), all = length * ranks;
    unsigned char *own = guarded(all), *sums = guarded(length), *blocks = guarded(all);
    for (int peer = 0; peer < ranks; peer++) fill(own + peer * length, length, me * ranks + peer);
    MPI_Request request;
    pause_maybe(dice);
    MPI_Iallreduce(own, sums, length, MPI_UNSIGNED_CHAR, MPI_BXOR, comm, &request);
    pause_maybe(dice);
    bool to_all = roll(&dice->shared, 2);
    (to_all ? MPI_Alltoall : MPI_Allgather)(own, length, MPI_BYTE, blocks, length, MPI_BYTE, comm);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    for (int peer = 0; peer < ranks; peer++) {
        CHECK(is_filled(blocks + peer * length, length, peer * ranks + (to_all ? me : 0)));
        for (int i = 0; i < length; i++) sums[i] ^= pattern(i, peer * ranks);
    }
    for (int i = 0; i < length; i++) CHECK(sums[i] == 0);
    int form = roll(&dice->shared, 3), block = form == 0 ? me : 0;
    if (form == 0) MPI_Reduce_scatter_block(own, sums, length, MPI_UNSIGNED_CHAR, MPI_SUM, comm);
    else if (form == 1) MPI_Allreduce(own, sums, length, MPI_UNSIGNED_CHAR, MPI_SUM, comm);
    else MPI_Reduce(own, sums, length, MPI_UNSIGNED_CHAR, MPI_SUM, root, comm);
    for (int peer = 0; peer < ranks && (form < 2 || me == root); peer++)
        for (int i = 0; i < length; i++) sums[i] -= pattern(i, peer * ranks + block);
    for (int i = 0; i < length; i++) CHECK(sums[i] == 0);
    MPI_Bcast(own, length, MPI_BYTE, root, comm);
    CHECK(is_filled(own, length, root * ranks));
    release(sums, length);
    release(blocks, all);
    release(own, all);
}

static void window(struct dice *dice, MPI_Comm comm) {
    int me = rank_in(comm), ranks = size_of(comm), length = length_below(dice, LONGEST);
    int next = (me + 1) % ranks, is_allocated = roll(&dice->shared, 2);
    long *base, one = 1, before;
    MPI_Win win;
    MPI_Aint bytes = sizeof(long) + length;
    if (is_allocated) MPI_Win_allocate(bytes, 1, MPI_INFO_NULL, comm, &base, &win);
    else MPI_Win_create(base = calloc(bytes, 1), bytes, 1, MPI_INFO_NULL, comm, &win);
    char *data = malloc(length + 1);
    fill(data, length, me);
    pause_maybe(dice);
    MPI_Win_lock(MPI_LOCK_EXCLUSIVE, next, 0, win);
    MPI_Put(data, length, MPI_BYTE, next, sizeof(long), length, MPI_BYTE, win);
    MPI_Win_unlock(next, win);
    MPI_Win_lock(roll(&dice->own, 2) ? MPI_LOCK_SHARED : MPI_LOCK_EXCLUSIVE, 0, 0, win);
    MPI_Fetch_and_op(&one, &before, MPI_LONG, 0, 0, MPI_SUM, win);
    pause_maybe(dice);
    MPI_Win_unlock(0, win);
    CHECK(before >= 0 && before < ranks);
    MPI_Win_fence(0, win);
    CHECK(is_filled(base + 1, length, (me + ranks - 1) % ranks) && *base == (me ? 0 : ranks));
    MPI_Win_free(&win);
    if (!is_allocated) free(base);
    free(data);
}

static void step(struct dice *dice, MPI_Comm comm, int depth);

static void subgroups(struct dice *dice, MPI_Comm comm, int depth) {
    int parts = 1 + roll(&dice->shared, 3), part = rank_in(comm) % parts;
    struct dice own = {roll(&dice->shared, 1 << 30) + part, dice->own};
    MPI_Comm half;
    MPI_Comm_split(comm, part, roll(&dice->own, 8), &half);
    step(&own, half, depth + 1);
    MPI_Comm_free(&half);
}

struct strand {
    struct dice dice;
    MPI_Comm comm;
    pthread_t thread;
};

static void *run_strand(void *argument) {
    struct strand *strand = argument;
    for (int round = 0; round < 3; round++) step(&strand->dice, strand->comm, 1);
    return NULL;
}

static void threads(struct dice *dice, MPI_Comm comm) {
    struct strand strands[THREADS];
    for (struct strand *it = strands; it < strands + THREADS; it++) {
        it->dice = (struct dice){roll(&dice->shared, 1 << 30), roll(&dice->own, 1 << 30)};
        MPI_Comm_dup(comm, &it->comm);
        CHECK(!pthread_create(&it->thread, NULL, run_strand, it));
    }
    for (struct strand *it = strands; it < strands + THREADS; it++) {
        pthread_join(it->thread, NULL);
        MPI_Comm_free(&it->comm);
    }
}

/* Parents and children take one step together. */
static void family(uint64_t seed, MPI_Comm inter, bool is_child) {
    MPI_Comm all;
    MPI_Intercomm_merge(inter, is_child, &all);
    step(&(struct dice){seed, seed + rank_in(all)}, all, 1);
    MPI_Comm_free(&all);
    MPI_Comm_disconnect(&inter);
}

static void spawn(struct dice *dice, MPI_Comm comm) {
    char text[20];
    unsigned seed = roll(&dice->shared, 1 << 30);
    snprintf(text, sizeof text, "%u", seed);
    family(seed, spawn_as(program, text, 1 + roll(&dice->shared, 3), comm), false);
}

static void step(struct dice *dice, MPI_Comm comm, int depth) {
    unsigned kind = roll(&dice->shared, depth == 0 ? 40 : depth < 3 ? 36 : 30);
    if (kind < 14) messages(dice, comm);
    else if (kind < 24) collectives(dice, comm);
    else if (kind < 30) window(dice, comm);
    else if (kind < 36) subgroups(dice, comm, depth);
    else if (kind < 39) threads(dice, comm);
    else spawn(dice, comm);
}

int main(int argc, char **argv) {
    start_at(MPI_THREAD_MULTIPLE);
    program = argv[0];
    uint64_t seed = strtoull(argv[1], NULL, 10);
    if (parent_comm() != MPI_COMM_NULL) {
        family(seed, parent_comm(), true);
        return MPI_Finalize();
    }
    CHECK_EQ(argc, 3);
    struct dice dice = {seed, seed * 1000 + rank};
    double end = MPI_Wtime() + atof(argv[2]);
    for (int steps = 0, goes_on = 1; goes_on; steps++) {
        CASE("seed %s, step %d", argv[1], steps);
        step(&dice, MPI_COMM_WORLD, 0);
        goes_on = MPI_Wtime() < end;
        MPI_Bcast(&goes_on, 1, MPI_INT, 0, MPI_COMM_WORLD);
    }
    return finish();
}
