//! What the servers use, as Linux reports it.

use std::fs;
use std::time::Duration;

/// The time that a process's threads have run.
pub(crate) fn cpu_time(process: u32) -> Duration {
    let nanoseconds = |stat: String| stat.split(' ').next()?.parse().ok();
    of_threads(process, "schedstat").filter_map(nanoseconds).map(Duration::from_nanos).sum()
}

/// The same for all that this process has started, and their children.
pub(crate) fn cpu_time_of_servers() -> Duration {
    descendants(std::process::id()).into_iter().map(cpu_time).sum()
}

/// So that no side pays for what another has left to do, such as collecting its garbage.
pub(crate) fn wait_until_servers_rest() {
    const WINDOW: Duration = Duration::from_millis(40);
    for _ in 0..100 {
        let before = cpu_time_of_servers();
        std::thread::sleep(WINDOW);
        if cpu_time_of_servers().saturating_sub(before) < WINDOW / 5 {
            return;
        }
    }
}

pub(crate) fn peak_megabytes(process: u32) -> u64 {
    peak_megabytes_so_far(process).unwrap()
}

/// `None` once the process has ended.
pub(crate) fn peak_megabytes_so_far(process: u32) -> Option<u64> {
    megabytes(process, "VmHWM:")
}

pub(crate) fn resident_megabytes(process: u32) -> u64 {
    megabytes(process, "VmRSS:").unwrap()
}

pub(crate) fn descriptors(process: u32) -> u64 {
    fs::read_dir(format!("/proc/{process}/fd")).unwrap().count() as u64
}

fn megabytes(process: u32, label: &str) -> Option<u64> {
    let status = fs::read_to_string(format!("/proc/{process}/status")).ok()?;
    let kibibytes = status.split_once(label)?.1.split_whitespace().next()?;
    Some(kibibytes.parse::<u64>().ok()? * 1024 / 1_000_000)
}

fn descendants(process: u32) -> Vec<u32> {
    let children: Vec<String> = of_threads(process, "children").collect();
    let children = children.iter().flat_map(|ids| ids.split_whitespace().flat_map(str::parse));
    children.flat_map(|child| [vec![child], descendants(child)].concat()).collect()
}

/// One that ends meanwhile is left out.
fn of_threads(process: u32, file: &str) -> impl Iterator<Item = String> {
    let threads = fs::read_dir(format!("/proc/{process}/task")).into_iter().flatten().flatten();
    threads.filter_map(move |thread| fs::read_to_string(thread.path().join(file)).ok())
}
