use std::{io, process::Command};

use crisp_api::document;
use crisp_projection::Capabilities;

fn command() -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_crisp"));
    command.arg("crd");
    command
}

#[test]
fn the_crd_is_printed_as_yaml_with_every_built_in_driver() {
    let output = command().output().unwrap();
    assert!(
        output.status.success()
            && output.stdout.starts_with(b"apiVersion: apiextensions.k8s.io/v1\n")
    );
    let printed = document::read_value(&output.stdout).unwrap().value;
    assert_eq!(printed, crisp_projection::crd(&Capabilities::built_in()));
}

#[test]
fn a_closed_pipe_ends_quietly() {
    let (_, closed) = io::pipe().unwrap();
    let output = command().stdout(closed).output().unwrap();
    assert_eq!((output.status.code(), &*output.stderr), (Some(0), &[][..]));
}
