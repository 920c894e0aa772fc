//! The standard's error classes, and three of fault tolerance that Open MPI's header names.

macro_rules! classes {
    ($($variant:ident, $name:literal, $description:literal;)*) => {
        /// A predefined error class.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[repr(u8)]
        pub enum Class {
            $(#[doc = concat!("`", $name, "`: ", $description, ".")] $variant,)*
        }

        impl Class {
            /// Every class, in the order of their discriminants.
            pub const ALL: &[Class] = &[$(Class::$variant),*];

            /// The name of the C constant.
            pub const fn name(self) -> &'static str {
                match self { $(Class::$variant => $name,)* }
            }

            /// What the class means, in a few words.
            pub const fn description(self) -> &'static str {
                match self { $(Class::$variant => $description,)* }
            }
        }
    };
}

classes! {
    Buffer, "MPI_ERR_BUFFER", "invalid buffer";
    Count, "MPI_ERR_COUNT", "invalid count";
    Type, "MPI_ERR_TYPE", "invalid datatype";
    Tag, "MPI_ERR_TAG", "invalid tag";
    Comm, "MPI_ERR_COMM", "invalid communicator";
    Rank, "MPI_ERR_RANK", "invalid rank";
    Request, "MPI_ERR_REQUEST", "invalid request";
    Root, "MPI_ERR_ROOT", "invalid root";
    Group, "MPI_ERR_GROUP", "invalid group";
    Op, "MPI_ERR_OP", "invalid reduction operation";
    Topology, "MPI_ERR_TOPOLOGY", "invalid topology";
    Dims, "MPI_ERR_DIMS", "invalid dimensions";
    Arg, "MPI_ERR_ARG", "invalid argument";
    Unknown, "MPI_ERR_UNKNOWN", "unknown error";
    Truncate, "MPI_ERR_TRUNCATE", "message longer than the receive buffer";
    Other, "MPI_ERR_OTHER", "error of no other class";
    Intern, "MPI_ERR_INTERN", "internal error";
    Pending, "MPI_ERR_PENDING", "request still pending";
    InStatus, "MPI_ERR_IN_STATUS", "the statuses hold the errors";
    Access, "MPI_ERR_ACCESS", "permission denied";
    Amode, "MPI_ERR_AMODE", "invalid file access mode";
    Assert, "MPI_ERR_ASSERT", "invalid assertion";
    BadFile, "MPI_ERR_BAD_FILE", "invalid file name";
    Base, "MPI_ERR_BASE", "invalid base address";
    Conversion, "MPI_ERR_CONVERSION", "a data conversion function failed";
    Disp, "MPI_ERR_DISP", "invalid displacement";
    DupDatarep, "MPI_ERR_DUP_DATAREP", "data representation already registered";
    FileExists, "MPI_ERR_FILE_EXISTS", "file exists";
    FileInUse, "MPI_ERR_FILE_IN_USE", "file in use";
    File, "MPI_ERR_FILE", "invalid file handle";
    InfoKey, "MPI_ERR_INFO_KEY", "invalid info key";
    InfoNokey, "MPI_ERR_INFO_NOKEY", "no such info key";
    InfoValue, "MPI_ERR_INFO_VALUE", "invalid info value";
    Info, "MPI_ERR_INFO", "invalid info object";
    Io, "MPI_ERR_IO", "input or output failed";
    Keyval, "MPI_ERR_KEYVAL", "invalid attribute key";
    Locktype, "MPI_ERR_LOCKTYPE", "invalid lock type";
    Name, "MPI_ERR_NAME", "no such service name";
    NoMem, "MPI_ERR_NO_MEM", "out of memory";
    NotSame, "MPI_ERR_NOT_SAME", "arguments differ between processes";
    NoSpace, "MPI_ERR_NO_SPACE", "no space left";
    NoSuchFile, "MPI_ERR_NO_SUCH_FILE", "no such file";
    Port, "MPI_ERR_PORT", "invalid port name";
    Quota, "MPI_ERR_QUOTA", "quota exceeded";
    ReadOnly, "MPI_ERR_READ_ONLY", "read-only file or file system";
    RmaAttach, "MPI_ERR_RMA_ATTACH", "memory cannot be attached";
    RmaConflict, "MPI_ERR_RMA_CONFLICT", "conflicting accesses to a window";
    RmaRange, "MPI_ERR_RMA_RANGE", "access outside the window";
    RmaShared, "MPI_ERR_RMA_SHARED", "memory cannot be shared";
    RmaSync, "MPI_ERR_RMA_SYNC", "wrong synchronisation of a window";
    Service, "MPI_ERR_SERVICE", "service name not published";
    Size, "MPI_ERR_SIZE", "invalid size";
    Spawn, "MPI_ERR_SPAWN", "processes could not be started";
    UnsupportedDatarep, "MPI_ERR_UNSUPPORTED_DATAREP", "unsupported data representation";
    UnsupportedOperation, "MPI_ERR_UNSUPPORTED_OPERATION", "unsupported operation";
    Win, "MPI_ERR_WIN", "invalid window";
    RmaFlavor, "MPI_ERR_RMA_FLAVOR", "wrong flavour of window";
    ProcAborted, "MPI_ERR_PROC_ABORTED", "a peer has aborted";
    ValueTooLarge, "MPI_ERR_VALUE_TOO_LARGE", "value too large to return";
    Session, "MPI_ERR_SESSION", "invalid session";
    Errhandler, "MPI_ERR_ERRHANDLER", "invalid error handler";
    Abi, "MPI_ERR_ABI", "the ABI cannot be changed";
    ProcFailed, "MPI_ERR_PROC_FAILED", "a process has failed";
    ProcFailedPending, "MPI_ERR_PROC_FAILED_PENDING", "a process that might have sent has failed";
    Revoked, "MPI_ERR_REVOKED", "the communicator was revoked";
    ToolCannotInit, "MPI_T_ERR_CANNOT_INIT", "the tool interface cannot be initialised";
    ToolNotAccessible, "MPI_T_ERR_NOT_ACCESSIBLE", "the requested facility is not accessible now";
    ToolNotInitialized, "MPI_T_ERR_NOT_INITIALIZED", "the tool interface is not initialised";
    ToolNotSupported, "MPI_T_ERR_NOT_SUPPORTED", "the tool interface does not support this";
    ToolMemory, "MPI_T_ERR_MEMORY", "the tool interface is out of memory";
    ToolInvalid, "MPI_T_ERR_INVALID", "invalid use of the tool interface";
    ToolInvalidIndex, "MPI_T_ERR_INVALID_INDEX", "invalid index of a tool variable, event or category";
    ToolInvalidItem, "MPI_T_ERR_INVALID_ITEM", "invalid item of an enumeration";
    ToolInvalidSession, "MPI_T_ERR_INVALID_SESSION", "invalid session of performance variables";
    ToolInvalidHandle, "MPI_T_ERR_INVALID_HANDLE", "invalid tool handle";
    ToolInvalidName, "MPI_T_ERR_INVALID_NAME", "no tool variable, event or category has this name";
    ToolOutOfHandles, "MPI_T_ERR_OUT_OF_HANDLES", "no more tool handles";
    ToolOutOfSessions, "MPI_T_ERR_OUT_OF_SESSIONS", "no more sessions of performance variables";
    ToolCvarSetNotNow, "MPI_T_ERR_CVAR_SET_NOT_NOW", "the control variable cannot be set now";
    ToolCvarSetNever, "MPI_T_ERR_CVAR_SET_NEVER", "the control variable can never be set";
    ToolPvarNoWrite, "MPI_T_ERR_PVAR_NO_WRITE", "the performance variable cannot be written or reset";
    ToolPvarNoStartstop, "MPI_T_ERR_PVAR_NO_STARTSTOP", "the performance variable cannot be started or stopped";
    ToolPvarNoAtomic, "MPI_T_ERR_PVAR_NO_ATOMIC", "the performance variable cannot be read and reset at once";
}
