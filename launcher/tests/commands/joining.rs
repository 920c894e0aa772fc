use crate::support::{fails, prints};

#[test]
fn ranks_join_one_world() {
    let script = "mpiexec -n 2 member place finalize : member place finalize | sort";
    prints(script, "0 of 3 app 0\n1 of 3 app 0\n2 of 3 app 1\n");
    prints("mpiexec -n 129 member world finalize | uniq -c | awk '{print $1}'", "129\n");
}

#[test]
fn a_process_with_no_launcher_is_a_world_of_one() {
    prints("member place", "0 of 1 app 0\n");
}

#[test]
fn the_universe_and_crowding_are_reported() {
    prints("MPIEXEC_UNIVERSE_SIZE=77 mpiexec member universe finalize", "77 false\n");
    let ranks = os::cpus::usable() + 1;
    prints(
        &format!("mpiexec -n {ranks} member universe finalize | uniq"),
        &format!("{} true\n", ranks + 1),
    );
}

#[test]
fn a_wrapper_may_close_every_descriptor() {
    let wrapper =
        r#"python3 -c 'import subprocess; subprocess.run(["member", "place", "finalize"])'"#;
    prints(&format!("mpiexec -n 2 {wrapper} | sort"), "0 of 2 app 0\n1 of 2 app 0\n");
}

#[test]
fn a_ranks_child_does_not_take_its_seat() {
    let child = "shell 'member place finalize'";
    prints(
        &format!("mpiexec -n 2 member {child} finalize {child} | uniq -c | xargs"),
        "4 0 of 1 app 0\n",
    );
    let nested = "shell 'mpiexec -n 3 member place finalize | sort | tail -1'";
    prints(&format!("mpiexec member {nested} finalize"), "2 of 3 app 0\n");
}

#[test]
fn a_script_may_run_one_program_after_another() {
    let rank = "sh -c 'for i in 1 2 3; do member world finalize; done'";
    prints(&format!("mpiexec -n 4 {rank} | sort | uniq -c | awk '{{print $1}}'"), "4\n4\n4\n");
}

#[test]
fn a_job_that_cannot_be_joined_is_no_world_of_one() {
    let stale = "OXMPI_SEAT=$(mpiexec -n 3 printenv OXMPI_SEAT | sort | tail -1) member";
    fails(stale, 1, "this process is rank 2 of 3, but it cannot reach its mpiexec");
    fails("OXMPI_SEAT=1 member", 1, "OXMPI_SEAT does not hold");
    fails("PMI_SIZE=4 member", 1, "PMI_SIZE says");
}
