//! Input past each limit is refused, at little cost in memory.

use std::fs::{self, File};
use std::time::Instant;

use crisp_testbed::{Database, Process};
use serde_json::{Value, json};

use super::{NOTES, Notes, note};
use crate::support::CRISP;

const MIB: usize = 1 << 20;
const MEMORY_CAP: usize = 200 * MIB;

const JSON: &str = "application/json";
const YAML: &str = "application/yaml";
const CBOR: &str = "application/cbor";
const JSON_PATCH: &str = "application/json-patch+json";
const MERGE_PATCH: &str = "application/merge-patch+json";

struct Fixture {
    database: Database,
    notes: Notes,
}

impl Fixture {
    fn new() -> Self {
        let database = Notes::create_table(Database::sqlite());
        Self { notes: Notes::serve(&[("sqlite", &database.dsn())]), database }
    }

    /// Patches the note `first`, or creates one.
    #[track_caller]
    fn send(&self, media_type: &str, body: Vec<u8>) -> (u16, Value) {
        let client = &self.notes.server.client;
        let request = if media_type.contains("patch") {
            client.request("PATCH", &format!("{NOTES}/first"))
        } else {
            client.request("POST", NOTES)
        };
        let answer = request.header("Content-Type", media_type).body(body).send();
        (answer.status, crisp_api::document::read_json(&answer.body).unwrap().value)
    }

    #[track_caller]
    fn accepts(&self, media_type: &str, body: impl Into<Vec<u8>>) {
        let (status, answer) = self.send(media_type, body.into());
        assert!(status < 300, "{}", answer["message"]);
    }

    /// Also checks that nothing was written, and that the server has never been over the cap.
    #[track_caller]
    fn refuses(&self, media_type: &str, body: impl Into<Vec<u8>>, code: u16, cause: &str) {
        let rows = || self.database.query("select ref, length(body) from notes");
        let (before, start) = (rows(), Instant::now());
        let (status, answer) = self.send(media_type, body.into());
        let (took, message) = (start.elapsed(), answer["message"].as_str().unwrap_or_default());
        assert!(status == code && message.contains(cause), "{status} {message}");
        assert_eq!(rows(), before);
        // Only Linux tells.
        if cfg!(target_os = "linux") {
            let peak = peak_memory(&self.notes.server.process);
            eprintln!("{media_type}: {code} ({cause}) in {took:.0?}, {} MiB at most", peak / MIB);
            assert!(peak < MEMORY_CAP, "{} MiB", peak / MIB);
        }
    }
}

fn peak_memory(process: &Process) -> usize {
    let status = fs::read_to_string(format!("/proc/{}/status", process.id())).unwrap();
    let peak = status.lines().find_map(|line| line.strip_prefix("VmHWM:")?.strip_suffix("kB"));
    peak.unwrap().trim().parse::<usize>().unwrap() << 10
}

/// A note of exactly this many bytes.
fn padded(name: &str, length: usize) -> String {
    let note = note(name, &json!({})).to_string();
    format!("{note}{}", " ".repeat(length - note.len()))
}

/// A note of exactly this many levels, in JSON and so in YAML.
fn nested(name: &str, levels: usize) -> String {
    let lists = "[".repeat(levels - 2) + &"]".repeat(levels - 2);
    note(name, &json!({"deep": "LISTS"})).to_string().replace("\"LISTS\"", &lists)
}

/// Each of `levels` lists holds nine aliases of the one before.
fn multiplying_aliases(levels: usize) -> String {
    let lists = (1..=levels).map(|level| {
        format!("  a{level}: &a{level} [{}]\n", vec![format!("*a{}", level - 1); 9].join(", "))
    });
    yaml_note(&format!("  a0: &a0 text\n{}", lists.collect::<String>()))
}

fn yaml_note(spec: &str) -> String {
    format!(
        "apiVersion: sqlite.example.com/v1\nkind: Note\nmetadata: {{generateName: n-}}\nspec:\n{spec}"
    )
}

#[test]
fn a_body_over_3_mib_is_413() {
    let fixture = Fixture::new();
    for media_type in [JSON, YAML, CBOR, JSON_PATCH, MERGE_PATCH] {
        fixture.refuses(media_type, padded("over", 3 * MIB + 1), 413, "limit is 3145728");
    }
    fixture.refuses(JSON, padded("still-sending", 4 * MIB), 413, "limit is 3145728");
    fixture.accepts(JSON, padded("full", 3 * MIB));
}

#[test]
fn nesting_over_256_levels_is_400() {
    let fixture = Fixture::new();
    for levels in [257, 1_000_000] {
        for media_type in [JSON, YAML, MERGE_PATCH] {
            fixture.refuses(media_type, nested("first", levels), 400, "256");
        }
        let arrays_of_one = [vec![0x81; levels], vec![0]].concat();
        fixture.refuses(CBOR, arrays_of_one, 400, "256");
        fixture.refuses(JSON_PATCH, "[".repeat(levels) + &"]".repeat(levels), 400, "256");
    }
    fixture.refuses(YAML, "- ".repeat(1_000_000), 400, "256");
    fixture.accepts(JSON, nested("json", 256));
    fixture.accepts(YAML, nested("yaml", 256));
}

#[test]
fn yaml_aliases_that_multiply_are_400() {
    let fixture = Fixture::new();
    fixture.refuses(YAML, multiplying_aliases(30), 400, "alias");
    let long_text =
        format!("  text: &t {}\n  copies: [{}]\n", "x".repeat(MIB), "*t, ".repeat(2000));
    fixture.refuses(YAML, yaml_note(&long_text), 400, "alias");
    // A long document has a large allowance, which small values must not turn into memory.
    let with_comment = format!("{}#{}", multiplying_aliases(30), "x".repeat(2 * MIB));
    fixture.refuses(YAML, with_comment, 400, "alias");
    fixture.accepts(YAML, multiplying_aliases(3));
}

#[test]
fn a_small_body_cannot_make_a_huge_object_or_answer() {
    let fixture = Fixture::new();
    let (text, aliases) = ("x".repeat(MIB), "*a, ".repeat(90));
    fixture.refuses(
        YAML,
        yaml_note(&format!("  {{a: &a {text}, b: [{aliases}]}}")),
        400,
        "aliases",
    );

    let labels = serde_json::Map::from_iter((0..40_000).map(|n| (format!("!{n}"), json!("!"))));
    let patch = json!({"metadata": {"labels": labels}}).to_string();
    let (status, answer) = fixture.send(MERGE_PATCH, patch.into());
    assert!(status == 422 && answer.to_string().len() < 8 * MIB, "{status}");
}

#[test]
fn a_json_patch_of_too_many_operations_or_copies_is_413() {
    let fixture = Fixture::new();
    let additions =
        |count| json!(vec![json!({"op": "add", "path": "/spec/n", "value": 1}); count]).to_string();
    fixture.refuses(JSON_PATCH, additions(10_001), 413, "10000");
    let doublings =
        (0..60).map(|n| json!({"op": "copy", "from": "/spec", "path": format!("/spec/copy-{n}")}));
    fixture.refuses(JSON_PATCH, doublings.collect::<Value>().to_string(), 413, "copies");
    fixture.accepts(JSON_PATCH, additions(10_000));
}

#[test]
fn a_file_past_a_limit_is_refused_under_a_memory_cap() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("input.yaml");
    let refuses = |code, cause: &str| {
        let capped = format!(r#"ulimit -d {} && exec "$0" validate "$1""#, MEMORY_CAP >> 10);
        let start = Instant::now();
        let output = Process::run("sh", ["-c", &capped, CRISP, file.to_str().unwrap()], &[]);
        eprintln!("validate: exit {code} ({cause}) in {:.0?}", start.elapsed());
        let said = format!("{}{}", output.stdout, output.stderr);
        assert!(output.status.code() == Some(code) && said.contains(cause), "{output:?}");
    };
    File::create(&file).unwrap().set_len((256 << 20) + 1).unwrap();
    refuses(2, "256 MiB");
    fs::write(&file, nested("deep", 1_000_000)).unwrap();
    refuses(1, "256");
    fs::write(&file, multiplying_aliases(30)).unwrap();
    refuses(1, "alias");
}
