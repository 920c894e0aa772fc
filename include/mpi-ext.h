/* What oxmpi offers beyond the standard.
 *
 * Generated from mpi-sys-abi/api by `cargo xtask generate`. Do not edit. */

#ifndef OXMPI_EXT_INCLUDED
#define OXMPI_EXT_INCLUDED

#include <mpi.h>

/* Buffers must be in host memory. */
#define MPIX_CUDA_AWARE_SUPPORT 0
#define MPIX_ROCM_AWARE_SUPPORT 0

#ifdef __cplusplus
extern "C" {
#endif


#ifdef __cplusplus
}
#endif

#endif
