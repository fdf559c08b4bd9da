//! What is asked of each side, and how it is timed.

use std::io::Read;
use std::ops::Range;
use std::sync::mpsc;
use std::thread;
use std::time::{Duration, Instant};

use crisp_testbed::{Request, Response};
use flate2::bufread::GzDecoder;
use serde_json::json;

use super::arena::{OBJECTS, Side};
use crate::h2load::{H2load, Timings};
use crate::times::{median, percentile, timed};
use crate::usage::{cpu_time_of_servers, wait_until_servers_rest};

const CLIENTS: usize = 16;
/// Each side has this many turns, after one that warms it up.
const TURNS: usize = if cfg!(debug_assertions) { 1 } else { 5 };

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Operation {
    Get,
    ManyGets,
    Page(Encoding),
    List(Encoding),
    Create,
    Patch,
    Delete,
    Event,
}

/// What a client asks for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Encoding {
    /// As curl does. The aggregator then asks for gzip itself, and unpacks it.
    None,
    /// As kubectl and client-go do. The time includes unpacking it.
    Gzip,
}

#[derive(Clone, Copy)]
pub(super) struct Figures {
    pub(super) median: Duration,
    pub(super) p99: Duration,
    /// Of all servers together, for one request.
    pub(super) cpu: Duration,
    /// Requests a second, where many are in flight.
    pub(super) rate: Option<f64>,
}

impl Figures {
    pub(super) fn times_faster(&self, than: &Self) -> f64 {
        match (self.rate, than.rate) {
            (Some(own), Some(other)) => own / other,
            _ => than.median.div_duration_f64(self.median),
        }
    }
}

/// Requests, and what they cost the servers.
#[derive(Default)]
struct Sample {
    timings: Timings,
    cpu: Duration,
}

impl Operation {
    pub(super) const ALL: [Self; 10] = [
        Self::Get,
        Self::ManyGets,
        Self::Page(Encoding::None),
        Self::Page(Encoding::Gzip),
        Self::List(Encoding::None),
        Self::List(Encoding::Gzip),
        Self::Create,
        Self::Patch,
        Self::Delete,
        Self::Event,
    ];

    pub(super) fn title(self) -> &'static str {
        match self {
            Self::Get => "get",
            Self::ManyGets => "get, 16 clients",
            Self::Page(Encoding::None) => "list 500",
            Self::Page(Encoding::Gzip) => "list 500, gzip",
            Self::List(Encoding::None) => "list all",
            Self::List(Encoding::Gzip) => "list all, gzip",
            Self::Create => "create",
            Self::Patch => "patch",
            Self::Delete => "delete",
            Self::Event => "write to event",
        }
    }

    fn requests_a_turn(self) -> usize {
        match self {
            Self::ManyGets => OBJECTS / 2,
            Self::Get => OBJECTS / 25,
            Self::Page(_) => 20,
            Self::List(_) => 2,
            Self::Create | Self::Patch | Self::Delete | Self::Event => OBJECTS / 100,
        }
    }

    /// The sides take turns, so that a busy moment of the machine hits all alike.
    pub(super) fn measure(self, sides: &[Side], h2load: &H2load) -> Vec<Figures> {
        sides.iter().for_each(|side| self.check_length(side));
        let mut totals: Vec<Sample> = sides.iter().map(|_| Sample::default()).collect();
        for turn in 0..=TURNS {
            let numbers = turn * self.requests_a_turn()..(turn + 1) * self.requests_a_turn();
            for (side, total) in sides.iter().zip(&mut totals) {
                let sample = self.take_turn(side, numbers.clone(), h2load);
                if turn > 0 {
                    total.timings.each.extend(sample.timings.each);
                    total.timings.elapsed += sample.timings.elapsed;
                    total.cpu += sample.cpu;
                }
            }
        }
        let figures = |Sample { timings: Timings { each, elapsed }, cpu }| Figures {
            cpu: cpu.div_f64(each.len() as f64),
            rate: (self == Self::ManyGets).then(|| each.len() as f64 / elapsed.as_secs_f64()),
            median: median(each.iter().copied()),
            p99: percentile(99, each),
        };
        totals.into_iter().map(figures).collect()
    }

    /// A short list would be quick.
    fn check_length(self, side: &Side) {
        let expected = match self {
            Self::Page(_) => (500, true),
            Self::List(_) => (OBJECTS, false),
            _ => return,
        };
        let list = succeed(self.request(side, 0)).json();
        let goes_on = list["metadata"]["continue"].as_str().is_some_and(|it| !it.is_empty());
        assert_eq!((list["items"].as_array().unwrap().len(), goes_on), expected);
    }

    fn take_turn(self, side: &Side, numbers: Range<usize>, h2load: &H2load) -> Sample {
        match self {
            Self::ManyGets => {
                let paths: Vec<_> = numbers.map(|it| side.path_of(scattered(it))).collect();
                sample(|| h2load.get(&side.caller, &paths, CLIENTS, 1))
            }
            Self::Event => until_events(side, numbers),
            _ => one_by_one(numbers, |number| {
                let request = self.request(side, number);
                timed(|| succeed(request)).0
            }),
        }
    }

    fn request(self, side: &Side, number: usize) -> Request {
        let (client, existing) = (&side.caller.client, side.path_of(scattered(number)));
        let patch = |field: &str| {
            let request = client.request("PATCH", &existing);
            let body = json!({"spec": {field: 1_000_000 + number}}).to_string();
            request.header("Content-Type", "application/merge-patch+json").body(body)
        };
        let list = |query: &str, encoding| {
            let request = client.request("GET", &format!("{}{query}", side.path));
            match encoding {
                Encoding::None => request,
                Encoding::Gzip => request.header("Accept-Encoding", "gzip"),
            }
        };
        match self {
            Self::Get | Self::ManyGets => client.request("GET", &existing),
            Self::Page(encoding) => list("?limit=500", encoding),
            Self::List(encoding) => list("", encoding),
            Self::Create => client.request("POST", &side.path).json(&side.order(OBJECTS + number)),
            Self::Patch => patch("quantity"),
            Self::Delete => client.request("DELETE", &side.path_of(OBJECTS + number)),
            Self::Event => patch("priceCents"),
        }
    }
}

/// From sending a patch to reading its event.
fn until_events(side: &Side, numbers: Range<usize>) -> Sample {
    let client = &side.caller.client;
    let list = succeed(client.request("GET", &format!("{}?resourceVersion=0", side.path))).text();
    let version = list_version(&list);
    let watch = format!("{}?watch=true&resourceVersion={version}", side.path);
    let (events, (arrivals, arrived)) = (client.request("GET", &watch).lines(), mpsc::channel());
    thread::scope(|scope| {
        let count = numbers.len();
        scope.spawn(move || {
            events.take(count).for_each(|event| arrivals.send((Instant::now(), event)).unwrap());
        });
        let time = |number| {
            let (request, start) = (Operation::Event.request(side, number), Instant::now());
            succeed(request);
            let (arrival, event) = arrived.recv().unwrap();
            assert!(event.contains(&format!(r#""priceCents":{}"#, 1_000_000 + number)), "{event}");
            arrival - start
        };
        // The first may wait for the watch to catch up with its list.
        time(numbers.start);
        one_by_one(numbers.start + 1..numbers.end, time)
    })
}

fn list_version(list: &str) -> String {
    #[derive(serde::Deserialize)]
    struct List {
        metadata: serde_json::Value,
    }
    let List { metadata } = serde_json::from_str(list).unwrap();
    metadata["resourceVersion"].as_str().unwrap().to_owned()
}

fn one_by_one(numbers: Range<usize>, time: impl FnMut(usize) -> Duration) -> Sample {
    sample(|| Timings { each: numbers.map(time).collect(), ..Timings::default() })
}

fn sample(work: impl FnOnce() -> Timings) -> Sample {
    wait_until_servers_rest();
    let (before, timings) = (cpu_time_of_servers(), work());
    Sample { timings, cpu: cpu_time_of_servers().saturating_sub(before) }
}

fn succeed(request: Request) -> Response {
    let mut answer = request.send();
    assert!(matches!(answer.status, 200 | 201), "{answer:?}");
    if answer.header("Content-Encoding") == Some("gzip") {
        let packed = std::mem::take(&mut answer.body);
        GzDecoder::new(&packed[..]).read_to_end(&mut answer.body).unwrap();
    }
    answer
}

/// Reaches every object before any again, in no order of the keys.
fn scattered(number: usize) -> usize {
    number * 7919 % OBJECTS
}
