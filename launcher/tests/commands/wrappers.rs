use crate::support::{fails, prints, sh};

/// Installs the commands in the folder `name`, which becomes `$P`, and goes on with `script`.
fn installed(name: &str, script: &str) -> String {
    format!(
        r#"P="$PWD"/'{name}'; mkdir -p "$P/bin" "$P/lib/oxmpi" "$P/include/mpi_abi"
        for c in mpicc mpiexec oxmpi; do cp "$BUILT/$c" "$P/bin"; done
        for c in mpic++ mpicc_abi; do ln -s mpicc "$P/bin/$c"; done
        PATH="$P/bin:$PATH"; {{ {script}; }} | sed "s|$PWD||g""#
    )
}

#[test]
fn queries_name_the_prefix_that_the_wrapper_is_in() {
    let link = "-L/p/lib -Wl,-rpath,/p/lib";
    for (query, answer) in [
        ("mpicc -show", format!("cc -I/p/include {link} -lmpi")),
        ("mpicc -show -c 'a b.c'", "cc -I/p/include -c \"a b.c\"".into()),
        ("mpic++ -compile-info", "c++ -I/p/include".into()),
        ("mpicc_abi -link-info", format!("cc -I/p/include/mpi_abi {link} -lmpi_abi")),
        ("mpicc --showme:compile", "-I/p/include".into()),
        ("mpicc -showme:link", format!("{link} -lmpi")),
        ("OMPI_CC='ccache gcc' mpicc --showme:command", "ccache gcc".into()),
        ("MPICH_CC=gcc mpicc -cc=clang --showme:command", "clang".into()),
    ] {
        prints(&installed("p", query), &format!("{answer}\n"));
    }
}

#[test]
fn a_program_links_and_runs_from_any_prefix() {
    let script = r#"echo 'int answer(void);' > "$P/include/mpi.h"
        echo 'int answer(void) { return 42; }' | cc -shared -fPIC -xc - -o "$P/lib/libmpi.so"
        printf '#include <mpi.h>\nint main(void) { return answer(); }' > a.c
        mpicc a.c -o direct; ./direct; echo $?; eval "$(mpicc -show a.c -o shown)"; ./shown; echo $?"#;
    for name in ["with space", "a,b$c\"d"] {
        prints(&installed(name, script), "42\n42\n");
    }
}

#[test]
fn our_libraries_come_first() {
    for command in ["mpiexec", "oxmpi run", "mpiexec mpiexec"] {
        let script = format!("LD_LIBRARY_PATH=/x {command} printenv LD_LIBRARY_PATH");
        prints(&installed("p", &script), "/p/lib:/p/lib/oxmpi:/x\n");
    }
}

#[test]
fn info_lists_the_settings() {
    assert!(sh("MPIEXEC_TIMEOUT=9 oxmpi info").out.contains("OXMPI_TIMEOUT=9\n"));
}

#[test]
fn mistakes_get_one_line() {
    fails("MPICH_CC=missing mpicc a.c", 127, "cannot run \"missing\"");
    fails("mpicc --showme:nothing", 2, "unknown query");
    fails("oxmpi run missing -x", 127, "cannot run \"missing\"");
}
