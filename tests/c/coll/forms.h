/* Runs one test body in a collective's three forms, on intra- and intercommunicators. */
#ifndef FORMS_H
#define FORMS_H
#include "check.h"

enum Form { BLOCKING, IMMEDIATE, PERSISTENT, FORMS };
enum { MOST_RANKS = 16 };

/* One use of a collective. A persistent one is started twice, with different data. */
typedef struct {
    MPI_Comm comm;
    const char *comm_name;
    int inter, me, members, peers;
    /* Tells the two groups of an intercommunicator apart. On an intracommunicator they are 0. */
    int side, peer_side;
    enum Form form;
    int count, round;
    bool in_place;
    /* The root is rank `root` of side 0. */
    int root;
    MPI_Request request;
} Call;

#define COLLECTIVE(call, Blocking, Immediate, ...)                              \
    do {                                                                        \
        if ((call)->form == BLOCKING)                                           \
            Blocking(__VA_ARGS__, (call)->comm);                                \
        else if ((call)->form == IMMEDIATE)                                     \
            Immediate(__VA_ARGS__, (call)->comm, &(call)->request);             \
        else if ((call)->round == 0)                                            \
            Blocking##_init(__VA_ARGS__, (call)->comm, MPI_INFO_NULL, &(call)->request); \
        complete(call);                                                         \
    } while (0)

static inline int rounds(const Call *call) { return call->form == PERSISTENT ? 2 : 1; }

static inline void complete(Call *call) {
    if (call->form == PERSISTENT) MPI_Start(&call->request);
    MPI_Wait(&call->request, MPI_STATUS_IGNORE);
    if (call->form == PERSISTENT && call->round == rounds(call) - 1)
        MPI_Request_free(&call->request);
}

static inline bool is_root(const Call *call) { return call->side == 0 && call->me == call->root; }

/* Whether this rank is among those that the root serves. */
static inline bool faces_root(const Call *call) { return call->peer_side == 0; }

static inline int root_argument(const Call *call) {
    return faces_root(call) ? call->root : is_root(call) ? MPI_ROOT : MPI_PROC_NULL;
}

static inline void name_case(const Call *call, const char *collective, int variant) {
    CASE("%s, variant %d, on %s, form %d, count %d, root %d, in place %d, round %d", collective,
         variant, call->comm_name, call->form, call->count, call->root, call->in_place,
         call->round);
}

static inline void for_each_call_on(MPI_Comm comm, const char *name, int side,
                                    void (*body)(Call *)) {
    static const int counts[] = {0, 1, 7, 300, 4500, 40001};
    Call call = {.comm = comm, .comm_name = name, .side = side, .request = MPI_REQUEST_NULL};
    MPI_Comm_test_inter(comm, &call.inter);
    call.me = rank_in(comm);
    call.peers = call.members = size_of(comm);
    if (call.inter) MPI_Comm_remote_size(comm, &call.peers);
    call.peer_side = call.inter && !side;
    for (int i = 0; i < LENGTH(counts); i++)
        for (call.form = 0; call.form < FORMS; call.form++)
            for (int in_place = 0; in_place <= !call.inter; in_place++) {
                call.count = counts[i];
                call.in_place = in_place;
                call.root = (i + call.form + in_place) % (side == 0 ? call.members : call.peers);
                body(&call);
            }
    /* Algorithms change at powers of two, and all three forms share them. */
    call.form = BLOCKING, call.in_place = false;
    for (int power = 128; power <= 1 << 16 && !call.inter; power *= 2)
        for (call.count = power; call.count <= power + 1; call.count++) body(&call);
    MPI_Comm_free(&comm);
}

static inline void for_each_call(void (*body)(Call *)) {
    CHECK(size <= MOST_RANKS);
    MPI_Comm reversed;
    MPI_Comm_split(MPI_COMM_WORLD, 0, -rank, &reversed);
    for_each_call_on(reversed, "the world reversed", 0, body);
    if (size == 1) return;
    int low = size / 2;
    for_each_call_on(split_world_at(low), "an intercommunicator rooted low", rank >= low, body);
    for_each_call_on(split_world_at(low), "an intercommunicator rooted high", rank < low, body);
}

/* `type`, spread out to every `stride`th place. */
static inline MPI_Datatype spread(MPI_Datatype type, int stride) {
    int bytes;
    MPI_Type_size(type, &bytes);
    MPI_Type_create_resized(type, 0, bytes * stride, &type);
    MPI_Type_commit(&type);
    return type;
}

#endif
