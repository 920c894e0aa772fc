"""Has the compiler check the crates below the entry points for 64-bit ARM, on Linux and macOS."""

import sys

from harness.cache import ROOT
from harness.downloads import conda_packages
from harness.jobs import CommandError, run

# conda-forge has no later Rust for both targets. These features became stable after it.
VERSION, FEATURES = "1.94.0", "cfg_select,cold_path,if_let_guard"
TARGETS = {"aarch64-apple-darwin": "hf6ec828_0", "aarch64-unknown-linux-gnu": "hbe8e118_0"}
BUILDS = {"rust": "h53717f1_1", "rust-std-x86_64-unknown-linux-gnu": "h2c6d0dc_1"} | {
    f"rust-std-{target}": build for target, build in TARGETS.items()
}


def main() -> None:
    rust = conda_packages(*(f"{name}={VERSION}={build}" for name, build in BUILDS.items()))
    env = {"RUSTC": f"{rust}/bin/rustc", "RUSTC_BOOTSTRAP": "1"}
    env |= {"RUSTFLAGS": f"-Dwarnings -Zcrate-attr=feature({FEATURES}) -Aunused_features"}
    # Nothing is linked, so the one C file is compiled for this host.
    env |= {"CRATE_CC_NO_DEFAULTS": "1", "TARGET_CC": "cc", "TARGET_AR": "ar"}
    command = "cargo check --ignore-rust-version --target-dir target/cross -p oxmpi-runtime"
    for target in TARGETS:
        run([*command.split(), "--target", target], cwd=ROOT, env=env, limit=900).checked()
        print(f"passed {target}")


if __name__ == "__main__":
    try:
        main()
    except CommandError as error:
        sys.exit(str(error))
