/* For tests that spawn copies of themselves. A child is silent, and fails the job if it fails. */
#include "check.h"

static inline MPI_Comm parent_comm(void) {
    MPI_Comm parent;
    MPI_Comm_get_parent(&parent);
    return parent;
}

static inline int remote_size_of(MPI_Comm comm) {
    int answer;
    MPI_Comm_remote_size(comm, &answer);
    return answer;
}

/* Starts `count` copies of `program`, with `role` as their argument. */
static inline MPI_Comm spawn_as(const char *program, const char *role, int count, MPI_Comm comm) {
    char *arguments[] = {(char *)role, NULL};
    MPI_Comm children;
    MPI_Comm_spawn(program, arguments, count, MPI_INFO_NULL, 0, comm, &children,
                   MPI_ERRCODES_IGNORE);
    CHECK_EQ(remote_size_of(children), count);
    return children;
}

static inline MPI_Info info_with(const char *key, const char *value) {
    MPI_Info info;
    MPI_Info_create(&info);
    MPI_Info_set(info, key, value);
    return info;
}

/* Every process sends to every peer, and checks what it gets. */
static inline void check_all_pairs(MPI_Comm inter) {
    int peers = remote_size_of(inter), me = rank_in(inter), out[peers], in[peers];
    for (int peer = 0; peer < peers; peer++) out[peer] = 1000 * me + peer;
    MPI_Alltoall(out, 1, MPI_INT, in, 1, MPI_INT, inter);
    for (int peer = 0; peer < peers; peer++) CHECK_EQ(in[peer], 1000 * peer + me);
}
