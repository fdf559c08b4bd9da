use std::fs;
use std::path::Path;

use crisp_testbed::{Client, Kubectl, Process};

use crate::support::{CRISP, names};

const FILMS: &str = "/apis/demo.example.com/v1/films";

fn start(folder: &Path) -> Process {
    let demo = Process::spawn(CRISP, ["demo".as_ref(), "--dir".as_ref(), folder.as_os_str()], &[]);
    demo.wait_for_output("Ctrl-C");
    demo
}

/// The printed lines that start with `program`.
fn commands(demo: &Process, program: &str) -> Vec<String> {
    demo.stdout()
        .lines()
        .map(str::trim)
        .filter(|line| line.starts_with(program))
        .map(str::to_owned)
        .collect()
}

#[test]
fn once_lists_writes_and_watches_with_no_other_program_and_leaves_nothing_behind() {
    let temporary = tempfile::tempdir().unwrap();
    let env = [("PATH", ""), ("TMPDIR", temporary.path().to_str().unwrap())];
    let output = Process::run(CRISP, ["demo", "--once"], &env);
    assert!(output.success() && output.stderr.is_empty(), "{output:?}");
    let lines: Vec<_> = output
        .stdout
        .lines()
        .map(|line| line.split_whitespace().collect::<Vec<_>>().join(" "))
        .collect();
    for expected in [
        "NAME TITLE GENRE YEAR COPIES",
        "marmalade-protocol Marmalade Protocol comedy 2011 5",
        "ADDED the-brief-encore The Brief Encore comedy 2024 2",
        "MODIFIED the-brief-encore The Brief Encore comedy 2024 7",
        "DELETED the-brief-encore",
    ] {
        assert!(
            lines.iter().any(|line| line == expected),
            "{expected:?} is not in:\n{}",
            output.stdout
        );
    }
    assert_eq!(fs::read_dir(&temporary).unwrap().count(), 0);
}

#[test]
fn later_runs_in_the_same_folder_keep_rows_and_edits() {
    let folder = tempfile::tempdir().unwrap();
    let client = || Client::from_kubeconfig(folder.path().join("kubeconfig"));
    let first = start(folder.path());
    assert_eq!(
        client().request("DELETE", &format!("{FILMS}/marmalade-protocol")).send().status,
        200
    );
    let remaining = names(&client().get(FILMS));
    assert!(first.terminate().success());
    let projection = folder.path().join("projections/films.yaml");
    fs::write(
        &projection,
        fs::read_to_string(&projection).unwrap().replace("name: Genre", "name: Shelf"),
    )
    .unwrap();

    assert!(
        Process::run(CRISP, ["demo", "--once", "--dir", folder.path().to_str().unwrap()], &[])
            .success()
    );
    assert!(start(folder.path()).stdout().contains("SHELF"));
    let _running = start(folder.path());
    assert_eq!((remaining.len(), names(&client().get(FILMS))), (7, remaining));
}

#[test]
fn a_cell_of_any_length_is_printed() {
    let folder = tempfile::tempdir().unwrap();
    let (first, title) = (start(folder.path()), "x".repeat(70_000));
    let client = Client::from_kubeconfig(folder.path().join("kubeconfig"));
    let patch = client.request("PATCH", &format!("{FILMS}/marmalade-protocol"));
    let patch = patch.header("Content-Type", "application/merge-patch+json");
    assert_eq!(patch.body(format!(r#"{{"spec":{{"title":"{title}"}}}}"#)).send().status, 200);
    assert!(first.terminate().success());
    assert!(start(folder.path()).stdout().contains(&title));
}

#[test]
fn the_printed_kubectl_lines_work_as_pasted() {
    let folder = tempfile::tempdir().unwrap();
    let awkward = folder.path().join("it's a \"shop\"? 100%");
    let demo = start(&awkward);
    let Some(kubectl) = Kubectl::new(awkward.join("kubeconfig")) else { return };
    // The shell splits each line, and the real kubectl gets the words.
    let words = |line: &String| {
        let split = Process::run("sh", ["-c", &line.replacen("kubectl", r"printf '%s\n'", 1)], &[]);
        split.stdout.lines().map(str::to_owned).collect::<Vec<_>>()
    };
    let [read, write, watch] =
        commands(&demo, "kubectl ").iter().map(words).collect::<Vec<_>>().try_into().unwrap();
    assert!(kubectl.run(read).contains("r-1001"));
    let watch = kubectl.spawn(watch);
    watch.wait_for_output("vacuum-at-daybreak");
    kubectl.run(write);
    watch.wait_for_line(&["a-quorum-of-herons", " 9"]);
    let sql = commands(&demo, "sqlite3 ").remove(0);
    let sql = sql.rsplit('"').nth(1).unwrap();
    rusqlite::Connection::open(awkward.join("films.db")).unwrap().execute_batch(sql).unwrap();
    watch.wait_for_line(&["a-quorum-of-herons", " 10"]);

    let film = |title| {
        format!(
            "{{apiVersion: demo.example.com/v1, kind: Film, metadata: {{name: new, labels: {{a: b}}}}, spec: {{title: {title}}}}}"
        )
    };
    for (title, outcome) in [("Draft", "created"), ("Draft", "unchanged"), ("Final", "configured")]
    {
        let output = kubectl.stdin(&format!("---\n{}", film(title))).try_run(["apply", "-f", "-"]);
        assert!(output.stdout.contains(outcome) && output.stderr.is_empty(), "{output:?}");
    }
    assert_eq!(
        kubectl.run(["get", "films", "-l", "a=b", "-o=jsonpath={.items[*].spec.title}"]),
        "Final"
    );
    assert_eq!(demo.terminate().stderr, "");
}

#[test]
fn the_printed_curl_lines_work_as_pasted() {
    let folder = tempfile::tempdir().unwrap();
    let demo = start(&folder.path().join("it's a \"shop\""));
    let [read, write, watch] = commands(&demo, "curl ").try_into().unwrap();
    let paste = |line: &str| Process::spawn("sh", ["-c", &format!("exec {line}")], &[]);
    let answer = paste(&read).wait();
    assert!(answer.stdout.contains("A Quorum of Herons"), "{answer:?}");
    let watch = paste(&watch);
    watch.wait_for_output("vacuum-at-daybreak");
    assert!(paste(&write).wait().success());
    watch.wait_for_line(&["MODIFIED", r#""copies":12"#]);
}
