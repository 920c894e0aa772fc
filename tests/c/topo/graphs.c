#include "check.h"

enum { MOST = 16 };

/* A star around rank 0, without the last rank if there are several. */
static void whole_graph(void) {
    int nodes = size > 1 ? size - 1 : 1, index[MOST], edges[2 * MOST], count = 0, place;
    for (int node = 1; node < nodes; node++) edges[count++] = node;
    index[0] = count;
    for (int node = 1; node < nodes; node++) edges[count++] = 0, index[node] = count;
    MPI_Comm graph;
    CHECK_CLASS(MPI_Graph_create(MPI_COMM_WORLD, 1, (int[]){1}, (int[]){1}, 0, &graph), MPI_ERR_RANK);
    MPI_Graph_create(MPI_COMM_WORLD, nodes, index, edges, 0, &graph);
    MPI_Graph_map(MPI_COMM_WORLD, nodes, index, edges, &place);
    CHECK_EQ(place, rank < nodes ? rank : MPI_UNDEFINED);
    CHECK_EQ(graph == MPI_COMM_NULL, rank >= nodes);
    if (graph == MPI_COMM_NULL) return;

    int found_nodes, found_count, found_index[MOST], found_edges[2 * MOST], degree, heard[MOST];
    MPI_Graphdims_get(graph, &found_nodes, &found_count);
    CHECK(found_nodes == nodes && found_count == count);
    MPI_Graph_get(graph, MOST, 2 * MOST, found_index, found_edges);
    CHECK(!memcmp(found_index, index, nodes * sizeof(int)));
    CHECK(!memcmp(found_edges, edges, count * sizeof(int)));
    MPI_Graph_neighbors_count(graph, rank, &degree);
    CHECK_EQ(degree, rank ? 1 : nodes - 1);
    MPI_Graph_neighbors(graph, rank, MOST, found_edges);
    MPI_Neighbor_allgather(&rank, 1, MPI_INT, heard, 1, MPI_INT, graph);
    for (int i = 0; i < degree; i++) CHECK(found_edges[i] == (rank ? 0 : i + 1) && heard[i] == found_edges[i]);
    MPI_Comm_free(&graph);
}

/* Every rank has two edges to the next, which weigh 10 times its rank and one more. */
static void check_double_ring(MPI_Comm ring, bool weighted) {
    int in, out, has_weights, kind, previous = (rank + size - 1) % size;
    int sources[2], source_weights[2] = {-1, -1}, dests[2], dest_weights[2] = {-1, -1}, heard[2];
    MPI_Topo_test(ring, &kind);
    CHECK_EQ(kind, MPI_DIST_GRAPH);
    MPI_Dist_graph_neighbors_count(ring, &in, &out, &has_weights);
    CHECK(in == 2 && out == 2 && has_weights == weighted);
    int *volatile none = NULL;
    CHECK_CLASS(MPI_Dist_graph_neighbors(ring, 2, sources, none, 2, dests, none), weighted ? MPI_ERR_ARG : MPI_SUCCESS);
    MPI_Dist_graph_neighbors(ring, 2, sources, source_weights, 2, dests, dest_weights);
    MPI_Neighbor_alltoall((int[]){10 * rank, 10 * rank + 1}, 1, MPI_INT, heard, 1, MPI_INT, ring);
    for (int i = 0; i < 2; i++) {
        CHECK(sources[i] == previous && dests[i] == (rank + 1) % size);
        CHECK_EQ(source_weights[i], weighted ? 10 * previous + i : -1);
        CHECK_EQ(dest_weights[i], weighted ? 10 * rank + i : -1);
        CHECK_EQ(heard[i], 10 * previous + i);
    }
    MPI_Comm_free(&ring);
}

static void distributed_graph(bool weighted) {
    int next = (rank + 1) % size, previous = (rank + size - 1) % size;
    int in_weights[2] = {10 * previous, 10 * previous + 1}, out_weights[2] = {10 * rank, 10 * rank + 1};
    /* Compilers warn of a constant address given for an array. */
    int *volatile unweighted = MPI_UNWEIGHTED, *volatile empty = MPI_WEIGHTS_EMPTY;
    MPI_Comm ring;
    MPI_Dist_graph_create_adjacent(MPI_COMM_WORLD, 2, (int[]){previous, previous},
                                   weighted ? in_weights : unweighted, 2, (int[]){next, next},
                                   weighted ? out_weights : unweighted, MPI_INFO_NULL, 0, &ring);
    check_double_ring(ring, weighted);

    int sources[MOST], degrees[MOST], dests[2 * MOST], weights[2 * MOST], n = rank ? 0 : size;
    for (int node = 0; node < n; node++) {
        sources[node] = node, degrees[node] = 2;
        for (int i = 0; i < 2; i++) dests[2 * node + i] = (node + 1) % size, weights[2 * node + i] = 10 * node + i;
    }
    MPI_Dist_graph_create(MPI_COMM_WORLD, n, n ? sources : NULL, n ? degrees : NULL, n ? dests : NULL,
                          !weighted ? unweighted : n ? weights : empty, MPI_INFO_NULL, 0, &ring);
    check_double_ring(ring, weighted);
}

/* The ends of a chain name MPI_PROC_NULL, as MPI_Cart_shift gives it. */
static void open_chain(void) {
    int sides[2] = {rank ? rank - 1 : MPI_PROC_NULL, rank + 1 < size ? rank + 1 : MPI_PROC_NULL};
    int *volatile unweighted = MPI_UNWEIGHTED, sources[2], dests[2], heard[2] = {-9, -9};
    MPI_Comm chain;
    CHECK_EQ(MPI_Dist_graph_create_adjacent(MPI_COMM_WORLD, 2, sides, unweighted, 2, sides, unweighted,
                                            MPI_INFO_NULL, 0, &chain), MPI_SUCCESS);
    MPI_Dist_graph_neighbors(chain, 2, sources, unweighted, 2, dests, unweighted);
    MPI_Neighbor_allgather(&rank, 1, MPI_INT, heard, 1, MPI_INT, chain);
    for (int i = 0; i < 2; i++) {
        CHECK(sources[i] == sides[i] && dests[i] == sides[i]);
        CHECK_EQ(heard[i], sides[i] == MPI_PROC_NULL ? -9 : sides[i]);
    }
    MPI_Comm_free(&chain);
}

int main(void) {
    start();
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
    whole_graph();
    distributed_graph(false);
    distributed_graph(true);
    open_chain();
    int word = 0, heard;
    CHECK_CLASS(MPI_Neighbor_allgather(&word, 1, MPI_INT, &heard, 1, MPI_INT, MPI_COMM_WORLD), MPI_ERR_TOPOLOGY);
    return finish();
}
