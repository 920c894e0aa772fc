//! mpiexec, the compiler wrappers and the oxmpi tool.
