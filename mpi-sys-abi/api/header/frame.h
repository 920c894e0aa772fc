/* MPI 5.0 for C and C++: oxmpi's @LIBRARY@.
 *
 * Generated from mpi-sys-abi/api by `cargo xtask generate`. Do not edit. */

#ifndef MPI_INCLUDED
#define MPI_INCLUDED

#include <stddef.h>
#include <stdint.h>

#define OXMPI 1
#define OXMPI_VERSION "@VERSION@"

#ifdef __cplusplus
extern "C" {
#endif

/* Every compiler has `long long`, although C89 and C++98 do not. */
#ifdef __GNUC__
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wlong-long"
#endif

@TYPES@
#ifdef __GNUC__
#pragma GCC diagnostic pop
#endif

@CONSTANTS@
@CALLBACKS@
@FUNCTIONS@
#ifdef __cplusplus
}
#endif

#endif
