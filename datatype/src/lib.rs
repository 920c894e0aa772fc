//! Type maps, a resumable pack cursor and reduction kernels.
