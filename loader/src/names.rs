//! What the name of a library says.

/// What vendors call the library that holds their runtime.
const RUNTIMES: &[&[u8]] = &[
    b"libmpi",
    b"libmpi_abi",
    b"libmpi_cray",
    b"libmpi_gnu",
    b"libmpi_ibm",
    b"libmpi_intel",
    b"libmpi_mt",
    b"libmpich",
];

/// The last part of a path.
pub fn file(path: &[u8]) -> &[u8] {
    path.rsplit(|&byte| byte == b'/').next().unwrap_or(path)
}

/// All that comes before [`file`].
pub fn folder(path: &[u8]) -> &[u8] {
    &path[..path.len() - file(path).len()]
}

/// The file's name up to its major version, if it has one.
pub fn soname(path: &[u8]) -> Option<&[u8]> {
    let file = file(path);
    let version = file.windows(4).position(|window| window == b".so.")? + 4;
    let digits = file[version..].iter().take_while(|byte| byte.is_ascii_digit()).count();
    Some(&file[..version + digits])
}

/// Whether it is an MPI library, also under a name such as `libmpi-1a2b3c4d.so.40` in a wheel.
pub fn is_mpi(path: &[u8]) -> bool {
    let mut parts = file(path).split(|byte| b".-".contains(byte));
    let stem = parts.next().unwrap_or_default();
    let is_hash = |part: &[u8]| part.iter().all(u8::is_ascii_hexdigit);
    RUNTIMES.contains(&stem) && parts.find(|part| !is_hash(part)) == Some(b"so")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_soname_ends_with_the_major_version() {
        assert_eq!(soname(b"/a.so.1/libmpi.so.40.30.4"), Some(&b"libmpi.so.40"[..]));
        assert_eq!(soname(b"libmpich.so.12"), Some(&b"libmpich.so.12"[..]));
        assert_eq!(soname(b"/a.so.1/libmpi.so"), None);
    }

    #[test]
    fn libraries_that_only_use_mpi_are_not_taken_for_it() {
        for name in ["libmpi.so.20", "/x/libmpi.so", "libmpi-1a2b3c4d.so.40.1", "libmpi_ibm.so.3"] {
            assert!(is_mpi(name.as_bytes()), "{name}");
        }
        for name in ["", "libmpir.so.23", "libmpiP.so", "libmpi-tools.so.1", "/libmpi.so/liba.so"] {
            assert!(!is_mpi(name.as_bytes()), "{name}");
        }
    }
}
