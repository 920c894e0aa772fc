//! Joins a job as the library does, and acts out its arguments. The launcher's tests run it.

use std::fs::File;
use std::os::unix::fs::MetadataExt;
use std::process::Command;

fn main() -> std::io::Result<()> {
    let member = bootstrap::join().unwrap_or_else(|error| {
        os::stdio::complain(error);
        std::process::exit(1)
    });
    let mut words = std::env::args().skip(1);
    while let Some(word) = words.next() {
        let mut operand = || words.next().expect("an operand");
        let process = member.process();
        match word.as_str() {
            "place" => {
                let (size, appnum) = (member.size(), member.appnum());
                println!("{} of {size} app {appnum}", process.rank);
            }
            "universe" => println!("{} {}", member.universe_size(), process.job.is_crowded()),
            "world" => {
                let segment = File::from(member.segment().try_clone_to_owned()?);
                println!("{} {}", process.job.0, segment.metadata()?.ino());
            }
            "pid" => println!("{}", std::process::id()),
            "shell" => assert!(Command::new("sh").args(["-c", &operand()]).status()?.success()),
            "abort" => member.abort(operand().parse().expect("a code"), "as asked"),
            "finalize" => {
                member.finalize();
                member.linger();
            }
            "hang" => loop {
                std::thread::park();
            },
            _ => panic!("unknown action {word}"),
        }
    }
    Ok(())
}
