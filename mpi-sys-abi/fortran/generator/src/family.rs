//! What programs that gfortran built for each family of MPI libraries ask for, apart from calls.

use mpi_api_table::{ABIS, Abi};

/// A block of memory that holds sentinels: its symbol, its size, and each sentinel's offset.
type Block = (&'static str, usize, &'static [(&'static str, usize)]);

/// One family's Fortran library.
pub struct Family {
    /// The ABI of its C library, by its name in the table.
    pub(crate) name: &'static str,
    pub(crate) soname: &'static str,
    /// Whether `mpi_f08` passes buffers as descriptors.
    pub(crate) descriptors: bool,
    /// The types of handle that C converts. The others are the same integers in both languages.
    pub(crate) converted: &'static [&'static str],
    /// What a predefined attribute key has more than in C.
    pub(crate) key_offset: i64,
    /// The sentinels of `mpif.h` come first, and those of `mpi_f08` last.
    pub(crate) blocks: &'static [Block],
    /// The modules that have defined the derived types.
    pub(crate) type_modules: &'static [&'static str],
    /// Patterns for the symbols of the constant handles, with `{}` for a name in lower case.
    pub(crate) constants: &'static [&'static str],
    /// More names for some of those handles, each after the standard's.
    pub(crate) synonyms: &'static [(&'static str, &'static str)],
    /// Patterns for `==` and `/=`, with `{}` for a type of handle.
    pub(crate) comparisons: &'static [[&'static str; 2]],
    /// Procedures that start the vendor's Fortran layer, which some tools call. Ours needs no
    /// start.
    pub(crate) starters: &'static [&'static str],
    /// The specific procedures of `MPI_Sizeof`.
    pub(crate) sizeofs: &'static [Sizeof],
}

/// Procedures that are named by a prefix, a type and a rank.
pub struct Sizeof {
    pub prefix: &'static str,
    /// Each type's name and size.
    pub types: &'static [(&'static str, usize)],
    pub ranks: &'static [&'static str],
}

/// Every type of handle.
pub const HANDLES: &[&str] = &[
    "Comm",
    "Datatype",
    "Errhandler",
    "File",
    "Group",
    "Info",
    "Message",
    "Op",
    "Request",
    "Session",
    "Win",
];

impl Family {
    pub(crate) fn column(&self) -> usize {
        ABIS.iter().position(|abi| abi.name == self.name).expect("the table has each family's ABI")
    }

    pub(crate) fn abi(&self) -> &'static Abi {
        &ABIS[self.column()]
    }
}

/// The specific procedures of our own modules' `MPI_Sizeof`, by Fortran type and kind.
#[rustfmt::skip]
pub const OWN_SIZEOF: Sizeof = Sizeof {
    prefix: "mpi_sizeof_",
    types: &[
        ("character1", 1), ("integer1", 1), ("integer2", 2), ("integer4", 4), ("integer8", 8),
        ("integer16", 16), ("logical1", 1), ("logical2", 2), ("logical4", 4), ("logical8", 8),
        ("real4", 4), ("real8", 8), ("real10", 16), ("real16", 16),
        ("complex4", 8), ("complex8", 16), ("complex10", 32), ("complex16", 32),
    ],
    ranks: &["_"],
};

/// MPICH 4 and 5, and our own modules.
#[rustfmt::skip]
pub const MPICH: Family = Family {
    name: "mpich",
    soname: "libmpifort.so.12",
    descriptors: true,
    converted: &["File"],
    key_offset: 1,
    blocks: &[
        ("mpipriv1_", 28, &[("BOTTOM", 0), ("IN_PLACE", 4), ("STATUS_IGNORE", 8)]),
        ("mpipriv2_", 24, &[("STATUSES_IGNORE", 0), ("ERRCODES_IGNORE", 20)]),
        ("mpiprivc_", 2, &[("ARGVS_NULL", 0), ("ARGV_NULL", 1)]),
        ("mpifcmb5_", 4, &[("UNWEIGHTED", 0)]),
        ("mpifcmb9_", 4, &[("WEIGHTS_EMPTY", 0)]),
        ("mpifcmba_", 4, &[("BUFFER_AUTOMATIC", 0)]),
        ("MPIR_F08_MPI_BOTTOM", 4, &[("BOTTOM", 0)]),
        ("MPIR_F08_MPI_IN_PLACE", 4, &[("IN_PLACE", 0)]),
        ("MPIR_F08_MPI_STATUS_IGNORE_OBJ", 20, &[("STATUS_IGNORE", 0)]),
        ("MPIR_F08_MPI_STATUSES_IGNORE_OBJ", 20, &[("STATUSES_IGNORE", 0)]),
        ("__mpi_f08_link_constants_MOD_mpi_argv_null", 1, &[("ARGV_NULL", 0)]),
        ("__mpi_f08_link_constants_MOD_mpi_argvs_null", 1, &[("ARGVS_NULL", 0)]),
        ("__mpi_f08_link_constants_MOD_mpi_buffer_automatic", 4, &[("BUFFER_AUTOMATIC", 0)]),
        ("__mpi_f08_link_constants_MOD_mpi_errcodes_ignore", 4, &[("ERRCODES_IGNORE", 0)]),
        ("__mpi_f08_link_constants_MOD_mpi_unweighted", 4, &[("UNWEIGHTED", 0)]),
        ("__mpi_f08_link_constants_MOD_mpi_weights_empty", 4, &[("WEIGHTS_EMPTY", 0)]),
    ],
    type_modules: &["mpi_constants", "mpi_f08_types"],
    constants: &["__mpi_f08_compile_constants_MOD_{}"],
    synonyms: &[],
    comparisons: &[
        ["mpi_{}_eq_", "mpi_{}_ne_"],
        ["__mpi_constants_MOD_{}eq", "__mpi_constants_MOD_{}neq"],
        ["__mpi_f08_types_MOD_mpi_{}_eq", "__mpi_f08_types_MOD_mpi_{}_neq"],
        ["__mpi_f08_types_MOD_mpi_{}_f08_eq_f", "__mpi_f08_types_MOD_mpi_{}_f08_neq_f"],
        ["__mpi_f08_types_MOD_mpi_{}_f_eq_f08", "__mpi_f08_types_MOD_mpi_{}_f_neq_f08"],
    ],
    starters: &["mpirinitc_", "mpirinitf_"],
    sizeofs: &[
        OWN_SIZEOF,
        Sizeof {
            prefix: "__mpi_sizeofs_MOD_mpi_sizeof_",
            types: &[
                ("ch", 1), ("ch1", 1), ("i", 4), ("i1", 1), ("i2", 2), ("i4", 4), ("i8", 8),
                ("l", 4), ("l4", 4), ("r", 4), ("r4", 4), ("d", 8), ("r8", 8),
                ("cx", 8), ("cx8", 8), ("cx16", 16),
            ],
            ranks: &["", "v"],
        },
        Sizeof {
            prefix: "__mpi_f08_types_MOD_mpi_sizeof_",
            types: &[
                ("character", 1), ("logical", 4), ("xint8", 1), ("xint16", 2), ("xint32", 4),
                ("xint64", 8), ("xreal32", 4), ("xreal64", 8), ("xreal128", 16),
                ("xcomplex32", 8), ("xcomplex64", 16), ("xcomplex128", 32),
            ],
            ranks: &[""],
        },
    ],
};

#[rustfmt::skip]
const OPEN_MPI_SIZEOF: Sizeof = Sizeof {
    prefix: "mpi_sizeof_",
    types: &[
        ("character", 1), ("logical", 4), ("int8", 1), ("int16", 2), ("int32", 4), ("int64", 8),
        ("real32", 4), ("real64", 8), ("real128", 16),
        ("complex32", 8), ("complex64", 16), ("complex128", 32),
    ],
    ranks: &[
        "_scalar_", "_r1_", "_r2_", "_r3_", "_r4_", "_r5_", "_r6_", "_r7_", "_r8_", "_r9_", "_r10_",
        "_r11_", "_r12_", "_r13_", "_r14_", "_r15_",
    ],
};

/// Open MPI 4 and 5. The library has the symbols of all three of theirs.
pub const OPEN_MPI: Family = Family {
    name: "openmpi",
    soname: "libmpi_mpifh.so.40",
    descriptors: false,
    converted: HANDLES,
    key_offset: 0,
    blocks: &[
        ("mpi_fortran_argv_null_", 1, &[("ARGV_NULL", 0)]),
        ("mpi_fortran_argvs_null_", 1, &[("ARGVS_NULL", 0)]),
        ("mpi_fortran_bottom_", 4, &[("BOTTOM", 0)]),
        ("mpi_fortran_errcodes_ignore_", 4, &[("ERRCODES_IGNORE", 0)]),
        ("mpi_fortran_in_place_", 4, &[("IN_PLACE", 0)]),
        ("mpi_fortran_status_ignore_", 24, &[("STATUS_IGNORE", 0)]),
        ("mpi_fortran_statuses_ignore_", 24, &[("STATUSES_IGNORE", 0)]),
        ("mpi_fortran_unweighted_", 4, &[("UNWEIGHTED", 0)]),
        ("mpi_fortran_weights_empty_", 4, &[("WEIGHTS_EMPTY", 0)]),
    ],
    type_modules: &["mpi_f08_types", "mpi_types"],
    constants: &["__mpi_f08_types_MOD_{}", "ompi_f08_{}"],
    synonyms: &[
        ("MPI_CXX_FLOAT_COMPLEX", "MPI_CXX_COMPLEX"),
        ("MPI_INT8_T", "MPI_INT8"),
        ("MPI_INT16_T", "MPI_INT16"),
        ("MPI_INT32_T", "MPI_INT32"),
        ("MPI_INT64_T", "MPI_INT64"),
        ("MPI_UINT8_T", "MPI_UINT8"),
        ("MPI_UINT16_T", "MPI_UINT16"),
        ("MPI_UINT32_T", "MPI_UINT32"),
        ("MPI_UINT64_T", "MPI_UINT64"),
    ],
    comparisons: &[
        ["__mpi_f08_types_MOD_ompi_{}_op_eq", "__mpi_f08_types_MOD_ompi_{}_op_ne"],
        ["__mpi_types_MOD_ompi_{}_op_eq", "__mpi_types_MOD_ompi_{}_op_ne"],
    ],
    starters: &[],
    sizeofs: &[OPEN_MPI_SIZEOF, Sizeof { prefix: "pmpi_sizeof_", ..OPEN_MPI_SIZEOF }],
};
