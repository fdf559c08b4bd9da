//! A loopback proxy in front of a test's database, which can go silent or lose an answer.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};

use crisp_testbed::{MySql, Postgres};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::{TcpListener, TcpStream};

use crate::support::Fixture;

#[derive(Default)]
pub(crate) struct Faults {
    /// Connections stay open, and all that is sent is lost.
    pub(crate) silent: AtomicBool,
    /// The next answer is replaced by a hang-up.
    pub(crate) cut_next_answer: AtomicBool,
    /// How often a client has spoken after hearing from the server.
    pub(crate) round_trips: AtomicUsize,
}

/// The DSN of the fixture's database through a new proxy.
pub(crate) async fn in_front_of(fixture: &Fixture) -> (String, Arc<Faults>) {
    let port = match fixture.database.driver() {
        "postgres" => Postgres::shared().unwrap().port(),
        _ => MySql::shared().unwrap().port(),
    };
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let address = listener.local_addr().unwrap().to_string();
    let dsn = fixture.database.dsn().replace(&format!("127.0.0.1:{port}"), &address);
    let faults = Arc::<Faults>::default();
    let shared = Arc::clone(&faults);
    tokio::spawn(async move {
        while let Ok((client, _)) = listener.accept().await {
            tokio::spawn(relay(client, port, Arc::clone(&shared)));
        }
    });
    (dsn, faults)
}

async fn relay(mut client: TcpStream, port: u16, faults: Arc<Faults>) -> std::io::Result<()> {
    let mut server = TcpStream::connect(("127.0.0.1", port)).await?;
    let (mut up, mut down, mut answered) = ([0; 8192], [0; 8192], true);
    loop {
        tokio::select! {
            count = client.read(&mut up) => match count? {
                0 => return Ok(()),
                _ if faults.silent.load(SeqCst) => {}
                count => {
                    faults.round_trips.fetch_add(std::mem::take(&mut answered).into(), SeqCst);
                    server.write_all(&up[..count]).await?;
                }
            },
            count = server.read(&mut down) => match count? {
                0 => return Ok(()),
                _ if faults.cut_next_answer.swap(false, SeqCst) => return Ok(()),
                _ if faults.silent.load(SeqCst) => {}
                count => {
                    answered = true;
                    client.write_all(&down[..count]).await?;
                }
            },
        }
    }
}
