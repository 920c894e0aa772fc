//! Writes the Rust declarations of the libraries that are opened at run time.
//!
//! It needs the `bindgen` command, and the libraries' headers where pkg-config finds them. What it
//! writes is committed, so a build needs neither.

use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};

struct Foreign {
    package: &'static str,
    headers: &'static [&'static str],
    /// Regular expressions for what is wanted. The types that those refer to come with them.
    types: &'static str,
    constants: &'static str,
    /// Types of which only the size matters.
    opaque: &'static str,
    file: &'static str,
}

const LIBRARIES: &[Foreign] = &[
    Foreign {
        package: "pmix",
        headers: &["pmix.h"],
        types: "pmix_(info|proc|value|scope)_t",
        constants: "PMIX_(APPNUM|BOOL|COLLECT_DATA|GLOBAL|JOB_SIZE|STRING|UINT32)",
        opaque: "pmix_(coord|data_array|data_buffer|device_distance|endpoint|geometry|proc_(info|stats))",
        file: "bootstrap/src/foreign/pmix/sys.rs",
    },
    Foreign {
        package: "libfabric",
        headers: &[
            "rdma/fabric.h",
            "rdma/fi_cm.h",
            "rdma/fi_domain.h",
            "rdma/fi_endpoint.h",
            "rdma/fi_errno.h",
            "rdma/fi_rma.h",
        ],
        types: "fi_(info|context2|cq_msg_entry|cq_err_entry)|fid_(av|cq|domain|ep|fabric|mr)",
        constants: "FI_(CONTEXT2?|E(AGAIN|AVAIL|NOKEY)|ENABLE|GETWAIT|MSG|READ|RECV|REMOTE_READ|RMA|\
                    SEND|TRANSMIT(_COMPLETE)?|MR_(ALLOCATED|ENDPOINT|LOCAL|PROV_KEY|VIRT_ADDR))",
        opaque: "fi_(ops_(atomic|collective|tagged|ep)|atomic_attr|av_set_attr|\
                 cntr_attr|collective_attr|eq_attr|poll_attr|wait_attr|mr_attr|msg|msg_rma)|\
                 fid_(av_set|cntr|eq|mc|nic|pep|poll|stx|wait)",
        file: "transport/src/ofi/sys.rs",
    },
];

pub fn run(root: &Path) -> Result<()> {
    for Foreign { package, headers, types, constants, opaque, file } in LIBRARIES {
        let wrapper = root.join("target/bindings.h");
        let includes: Vec<_> = headers.iter().map(|name| format!("#include <{name}>\n")).collect();
        fs::write(&wrapper, includes.concat())?;
        let flags = output(Command::new("pkg-config").args(["--cflags", package]))?;
        let text = output(
            Command::new("bindgen")
                .arg(&wrapper)
                .args(["--no-layout-tests", "--no-doc-comments", "--no-derive-debug"])
                .args(["--size_t-is-usize", "--no-prepend-enum-name", "--ignore-functions"])
                .args(["--allowlist-type", types, "--allowlist-var", constants])
                .args(["--opaque-type", opaque, "--"])
                .args(flags.split_whitespace()),
        )?;
        let note =
            format!("// From {package}'s headers, by `cargo xtask bindings`. Do not edit.\n");
        fs::write(root.join(file), note + &text)?;
    }
    Ok(())
}

fn output(command: &mut Command) -> Result<String> {
    let name = command.get_program().display().to_string();
    let output = command.output().with_context(|| format!("cannot run {name}"))?;
    ensure!(output.status.success(), "{name}: {}", String::from_utf8_lossy(&output.stderr));
    Ok(String::from_utf8(output.stdout)?)
}
