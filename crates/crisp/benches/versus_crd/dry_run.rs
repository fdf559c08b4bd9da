//! The CPU that validating one object costs.

use std::fs;
use std::time::Duration;

use crate::stage::{Side, Stage, yaml};

const WARM_UP: u32 = 500;
const REQUESTS: u32 = 5000;

/// Linux counts a process's time in hundredths of a second.
const TICK: Duration = Duration::from_millis(10);

pub(crate) fn run() {
    let projection = yaml(include_str!("shipments.yaml"));
    let Some(stage) = Stage::new(&projection, include_str!("shipments.sql")) else { return };
    let cost = |side: &Side, process: u32| {
        let (path, mut object) =
            (format!("{}?dryRun=All", side.path), yaml(include_str!("shipment.yaml")));
        object["apiVersion"] = side.api_version.as_str().into();
        let create = |object: &_| stage.client.request("POST", &path).json(object).send().status;
        (0..WARM_UP).for_each(|_| assert_eq!(create(&object), 201));
        let before = cpu_time(process);
        (0..REQUESTS).for_each(|_| assert_eq!(create(&object), 201));
        let cost = (cpu_time(process) - before) / REQUESTS;
        object["spec"]["carrier"] = "road".into();
        assert_eq!(create(&object), 422, "the rules did not run");
        cost
    };
    let crd = cost(&stage.crd, stage.cluster.api_server_id());
    let crisp = cost(&stage.projection, stage.crisp.id());
    println!("dry-run create of 20 fields under 10 rules; the server's CPU, mean of {REQUESTS}");
    println!("  API server {crd:.0?}  crisp {crisp:.0?}  {:.2} of it", crisp.div_duration_f64(crd));
}

/// User and system time, of all threads.
fn cpu_time(process: u32) -> Duration {
    let stat = fs::read_to_string(format!("/proc/{process}/stat")).unwrap();
    let after_name = stat.rsplit_once(") ").unwrap().1;
    TICK * after_name
        .split(' ')
        .skip(11)
        .take(2)
        .map(|ticks| ticks.parse::<u32>().unwrap())
        .sum::<u32>()
}
