/* No rank leaves a barrier before all of its peers have entered it. */
#include "forms.h"

static void name_entry(char *name, int barrier, int side, int member) {
    sprintf(name, "%d-%d-%d", barrier, side, member);
}

static void check(Call *call) {
    static int barrier;
    char name[64];
    for (call->round = 0; call->round < rounds(call); call->round++, barrier++) {
        name_case(call, "barrier", 0);
        if (call->form == PERSISTENT && call->round == 0)
            MPI_Barrier_init(call->comm, MPI_INFO_NULL, &call->request);
        /* Any delay must work. This one gives the others the chance to leave early. */
        if (barrier % size == rank) usleep(1000);
        name_entry(name, barrier, call->side, call->me);
        announce(name);
        if (call->form == BLOCKING) MPI_Barrier(call->comm);
        if (call->form == IMMEDIATE) MPI_Ibarrier(call->comm, &call->request);
        complete(call);
        for (int peer = 0; peer < call->peers; peer++) {
            name_entry(name, barrier, call->peer_side, peer);
            CHECK_EQ(access(name, F_OK), 0);
        }
    }
}

int main(void) {
    start();
    for_each_call(check);
    return finish();
}
