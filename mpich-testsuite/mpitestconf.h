/* What the suite's configure would find on a 64-bit POSIX system with a complete MPI. */
#ifndef MPITESTCONF_H
#define MPITESTCONF_H

#define USE_STRICT_MPI 1
#define THREAD_PACKAGE_NAME THREAD_PACKAGE_POSIX
#define POINTERINT_t long
/* Without it, threads wait for one another by spinning, and 25 of them share our few CPUs. */
#define HAVE_PTHREAD_BARRIER_INIT 1

#define HAVE_MPI_INTEGER16 1
#define HAVE_MPI_IO 1
#define HAVE_MPI_SPAWN 1
#define HAVE_MPI_WIN_CREATE 1

#define HAVE__BOOL 1
#define HAVE_LONG_LONG 1
#define HAVE_LONG_DOUBLE 1
#define HAVE_FLOAT__COMPLEX 1
#define HAVE_DOUBLE__COMPLEX 1
#define HAVE_LONG_DOUBLE__COMPLEX 1

#define HAVE_GETRUSAGE 1
#define HAVE_MEMORY_H 1
#define HAVE_STDARG_H 1
#define HAVE_STDINT_H 1
#define HAVE_STDLIB_H 1
#define HAVE_STRINGS_H 1
#define HAVE_STRING_H 1
#define HAVE_SYS_RESOURCE_H 1
#define HAVE_SYS_TIME_H 1
#define HAVE_UNISTD_H 1
#define STDC_HEADERS 1
#define USE_LONG_DOUBLE_COMPLEX 1
#define MPIO_USES_MPI_REQUEST 1

#endif
