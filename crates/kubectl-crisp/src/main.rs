use std::process::ExitCode;
use std::{env, io};

fn main() -> ExitCode {
    kubectl_crisp::run(env::args_os(), &mut io::stdout(), &mut io::stderr())
}
