use crate::support::{fails, prints, sh};

#[test]
fn ranks_learn_their_place_under_every_launchers_names() {
    let names = "$PMI_RANK$OMPI_COMM_WORLD_RANK$MPI_LOCALRANKID/$PMI_SIZE$OMPI_COMM_WORLD_SIZE";
    prints(&format!("mpiexec -np 2 sh -c 'echo {names}' | sort"), "000/22\n111/22\n");
}

#[test]
fn each_program_has_its_own_flags() {
    let script = r#"mkdir d; echo 'echo $A$B$C ${PWD##*/} $1' > d/show; chmod +x d/show
        C=c mpiexec -genv A a -x B=b -n 1 -wdir d ./show 1 : -env A=z -envnone --wdir=d show 2 | sort"#;
    prints(script, "abc d 1\nzb d 2\n");
}

#[test]
fn arguments_arrive_byte_for_byte() {
    let script =
        r#"mpiexec printf '<%s>' "$(printf '\377')" '' 'a  "b' -n '$x' | od -An -c | tr -d ' \n'"#;
    prints(script, r#"<377><><a"b><-n><$x>"#);
}

#[test]
fn other_launchers_scripts_work() {
    let open_mpi = "--allow-run-as-root --oversubscribe --mca btl self,sm --bind-to none";
    prints(&format!("mpiexec {open_mpi} --map-by ppr:2:node echo x"), "x\nx\n");
    prints("mpiexec --pernode --bynode --bind-to-none -memory-alloc-kinds system echo x", "x\n");
    prints("mpiexec -launcher fork -genvall -hosts localhost:2,$(uname -n) echo x", "x\nx\nx\n");
    let file = r"printf '\357\273\277# all\r\n\r\nLOCALHOST\tslots=2 # two\r\n::1\r\n' > hosts";
    prints(&format!("{file}; mpiexec -f hosts echo x"), "x\nx\nx\n");
    let file = r#"printf '%s\n' '-n 2 echo "a b"' '# no' 'echo c' > apps"#;
    prints(&format!("{file}; mpiexec -configfile apps | sort"), "a b\na b\nc\n");
}

#[test]
fn mistakes_get_one_line() {
    fails("mpiexec --timout 3 true", 2, "unknown flag -timout; did you mean -timeout?");
    fails("mpiexec -n 0 true", 2, "-n: \"0\" is not a whole number from 1");
    fails("mpiexec -n 2000000000 true", 2, "more than the limit");
    fails("mpiexec -n", 2, "-n needs N");
    fails("mpiexec -n 2", 2, "no program");
    fails("mpiexec true : -n 2", 2, "no program");
    fails("mpiexec -host a,-oX true", 2, "\"-oX\" is not a host's name");
    fails("echo localhost:x > f; mpiexec -f f true", 2, "line 1 of \"f\"");
    fails("echo '-app f' > f; mpiexec -app f", 2, "includes itself");
    fails("mpiexec -wdir nowhere true", 2, "cannot work in \"nowhere\"");
    fails("mpiexec -bind-to rack true", 2, "\"rack\" is not");
    fails("mpiexec -initial-errhandler ignore true", 2, "the handler is \"ignore\", but must be");
    fails("mpiexec -stdin 1 true", 2, "no rank 1");
    fails("mpiexec -stdin all true", 2, "neither a rank nor none");
    fails("MPIEXEC_TIMEOUT=soon mpiexec true", 2, "MPIEXEC_TIMEOUT is \"soon\"");
    fails("mpiexec -n 9 missing", 127, "cannot run \"missing\": No such file");
    fails("touch f; mpiexec -n 9 ./f", 126, "Permission denied");
    fails("ulimit -n 100; mpiexec -n 300 true", 1, "300 ranks need 1232 open files");
}

#[test]
fn the_descriptors_that_mpiexec_asks_for_are_enough() {
    prints("ulimit -n 1232; mpiexec -n 300 member place finalize | wc -l", "300\n");
}

#[test]
fn a_mistyped_setting_gets_one_suggestion_and_the_job_runs() {
    prints(
        "OXMPI_TRANSPOT=tcp OXMPI_MINE=1 mpiexec -x OXMPI_timeout=9 -n 2 true : echo ran 2>&1",
        "mpiexec: \"OXMPI_TRANSPOT\" is no setting; did you mean OXMPI_TRANSPORT?\n\
         mpiexec: \"OXMPI_timeout\" is no setting; did you mean OXMPI_TIMEOUT?\nran\n",
    );
    assert!(sh("OXMPI_SHH=rsh oxmpi info 2>&1").out.contains("did you mean OXMPI_SSH?"));
}

#[test]
fn help_and_version_run_nothing() {
    assert!(sh("mpiexec --help false").out.contains("-bind-to"));
    assert!(sh("mpiexec --manual false").out.contains(r"\-bind\-to"));
    prints("mpiexec --version false", &format!("mpiexec (oxmpi) {}\n", env!("CARGO_PKG_VERSION")));
}

#[test]
fn ranks_keep_a_low_descriptor_limit_that_the_launcher_outgrows() {
    let rank = "sh -c 'ulimit -n; exec member finalize'";
    prints(&format!("ulimit -Sn 256; mpiexec -n 300 {rank} | uniq -c | xargs"), "300 256\n");
}

#[test]
fn only_a_job_that_fills_its_cpus_is_pinned() {
    let cpus = os::cpus::allowed();
    let masks = |variables: &str, ranks: usize| {
        let outcome =
            sh(&format!("{variables} mpiexec -n {ranks} grep Cpus_allowed_list /proc/self/status"));
        let mask = |line: &str| os::cpus::parse_list(line.split_once(':').unwrap().1).unwrap();
        let mut masks: Vec<_> = outcome.out.lines().map(mask).collect();
        masks.sort();
        masks
    };
    // POSIX has no affinity.
    let share = |&cpu| if os::backend::is_linux() { vec![cpu] } else { cpus.clone() };
    assert_eq!(masks("", cpus.len()), cpus.iter().map(share).collect::<Vec<_>>());
    assert_eq!(masks("", cpus.len() + 1), vec![cpus.clone(); cpus.len() + 1]);
    assert_eq!(masks("OMP_NUM_THREADS=2", cpus.len()), vec![cpus.clone(); cpus.len()]);
}
