//! Every command reads files and directories alike, and ends alike if it cannot.

use std::ffi::OsStr;
use std::fs::{self, File};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::symlink;
use std::path::Path;
use std::process::{Command, Output};

use crisp_api::document::{Node, read_objects, to_yaml};
use crisp_testbed::Process;
use serde_json::{Value, json};

use crate::support::{Desk, commands};

const EXAMPLES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../examples");
const ORDERS: &str = "orders/sqlite/orders.yaml";

/// Each with an example for its PATH, and its exit status for text that is not YAML.
const READERS: [(&str, &str, i32); 6] = [
    ("crisp validate PATH", ORDERS, 1),
    ("kubectl-crisp rbac -f PATH", ORDERS, 1),
    ("crisp vendor crds --list -f PATH", ORDERS, 2),
    ("crisp build PATH", "merge/tenants/rbac.yaml", 1),
    ("crisp-connector check PATH", "cloud-sql/database.yaml", 1),
    (
        "crisp merge --composite merge/cluster/configmaps/composite.yaml \
         --composition merge/cluster/configmaps/composition.yaml --resources PATH",
        "merge/cluster/configmaps/required-resources.yaml",
        2,
    ),
];

fn command(binaries: &Path, line: &str, path: &Path) -> Command {
    let (program, words) = commands::split(binaries, line);
    let mut command = Command::new(program);
    command.args(words.into_iter().map(|word| if word == "PATH" { path } else { word.as_ref() }));
    command.current_dir(EXAMPLES).env_clear();
    command
}

/// Standard output without the file's name, which only `validate` prints, before a colon.
#[track_caller]
fn result(output: &Output, what: &str) -> Vec<String> {
    assert!(output.status.success(), "{what}: {output:?}");
    let stdout = String::from_utf8_lossy(&output.stdout);
    let lines = stdout.lines().map(|line| match line.strip_prefix("ok  ") {
        Some(rest) => rest.split_once(": ").unwrap().1,
        None => line,
    });
    lines.map(String::from).collect()
}

fn forms(text: &str) -> [(&'static str, Vec<u8>); 6] {
    let objects = read_objects(text.as_bytes()).unwrap();
    let objects: Vec<Value> = objects.iter().map(Node::to_value).collect();
    let windows = format!("\u{feff}{}", text.replace('\n', "\r\n"));
    let joined = objects.iter().map(|object| format!("---\n\u{feff}{}", to_yaml(object)));
    let merged = text.replace("\nkind: ", "\n<<: &type\n  kind: ");
    let list = json!({"apiVersion": "v1", "kind": "List", "items": objects});
    [
        ("UTF-16", windows.encode_utf16().flat_map(u16::to_le_bytes).collect()),
        ("a BOM and CRLF", windows.into()),
        ("joined files that each have a BOM", joined.collect::<String>().into()),
        ("a List in JSON", list.to_string().into()),
        ("merge keys", merged.into()),
        ("empty documents", format!("# é\n---\n---\n{text}\n---\n").into()),
    ]
}

/// Beside its one file, a tree holds all that a command must pass over.
fn tree(root: &Path) -> std::path::PathBuf {
    let inner = root.join(OsStr::from_bytes(b"d\xc3\xa9j\xc3\xa0 vu/\xff"));
    for folder in [&inner, &root.join(".git")] {
        fs::create_dir_all(folder).unwrap();
    }
    for name in [".git/a.yaml", "._a.yaml", "a.txt"] {
        fs::write(root.join(name), "apiVersion: [").unwrap();
    }
    let file = inner.join(".a.YML");
    for (target, link) in [(&*file, "z.yaml"), (root, "loop"), ("gone".as_ref(), ".#a.yaml")] {
        symlink(target, root.join(link)).unwrap();
    }
    assert!(Process::run("mkfifo", [root.join("pipe.yaml")], &[]).success());
    file
}

#[test]
fn each_form_of_a_file_in_any_tree_and_locale_gives_the_same_result() {
    let Some(binaries) = commands::binaries() else { return };
    let root = tempfile::tempdir().unwrap();
    let file = tree(root.path());
    for (line, example, _) in READERS {
        let expected = result(&command(binaries, line, example.as_ref()).output().unwrap(), line);
        for (form, bytes) in forms(&fs::read_to_string(Path::new(EXAMPLES).join(example)).unwrap())
        {
            fs::write(&file, bytes).unwrap();
            let mut command = command(binaries, line, root.path());
            command.env("LC_ALL", "tr_TR.ISO-8859-9").env("TZ", "Pacific/Kiritimati");
            let what = format!("{line}, with {form}");
            assert_eq!(result(&command.output().unwrap(), &what), expected, "{what}");
        }
    }
}

#[test]
fn a_fault_has_its_status_and_a_name_cannot_steer_the_terminal() {
    let Some(binaries) = commands::binaries() else { return };
    let root = tempfile::tempdir().unwrap();
    let [broken, missing] = ["\u{1b}[2J.yaml", "\u{1b}[1J.yaml"].map(|name| root.path().join(name));
    fs::write(&broken, "apiVersion: [").unwrap();
    for (line, example, status) in READERS {
        for (path, status) in [(&broken, status), (&missing, 2)] {
            let output = command(binaries, line, path).output().unwrap();
            assert_eq!(output.status.code(), Some(status), "{line}: {output:?}");
            let said = String::from_utf8(output.stderr).unwrap();
            assert!(said.contains(r"\u{1b}[") && !said.contains('\u{1b}'), "{line}: {said:?}");
        }
        let Ok(full) = File::options().write(true).open("/dev/full") else { continue };
        let output = command(binaries, line, example.as_ref()).stdout(full).output().unwrap();
        assert_eq!(output.status.code(), Some(2), "{line}: {output:?}");
    }
    fs::write(&broken, Desk::projection("desk")).unwrap();
    let output = command(binaries, "crisp validate PATH", &broken).output().unwrap();
    assert!(output.status.success() && !output.stdout.contains(&0x1b), "{output:?}");
}

#[test]
fn a_kubeconfig_that_is_cut_off_is_refused_whatever_its_name() {
    let Some(binaries) = commands::binaries() else { return };
    let root = tempfile::tempdir().unwrap();
    let file = root.path().join(OsStr::from_bytes(b"\xff"));
    fs::write(&file, b"\xff\xfea\0:").unwrap();
    for (line, status) in [
        ("kubectl-crisp status --kubeconfig PATH", 2),
        ("crisp apply merge/tenants/rbac.yaml --kubeconfig PATH", 2),
        ("crisp-connector operator --kubeconfig PATH", 1),
        ("crisp serve --kubeconfig PATH --bind-address 127.0.0.1 --secure-port 0", 1),
    ] {
        let output = command(binaries, line, &file).output().unwrap();
        assert_eq!(output.status.code(), Some(status), "{line}: {output:?}");
        assert!(String::from_utf8_lossy(&output.stderr).contains("not valid UTF-16"), "{output:?}");
    }
}
