//! A session that only waits for notifications.

use async_trait::async_trait;
use postgres_protocol::message::frontend;

use super::errors::ServerError;
use super::wire::{Wire, tag, unsendable};
use crate::{Error, Subscription};

pub(super) struct PostgresSubscription {
    wire: Wire,
    /// A notification has been read and not yet reported.
    notified: bool,
}

impl PostgresSubscription {
    pub(super) async fn start(wire: Wire, channel: &str) -> Result<Self, Error> {
        let mut subscription = Self { wire, notified: false };
        subscription.ask(&format!("LISTEN \"{}\"", channel.replace('"', "\"\""))).await?;
        Ok(subscription)
    }

    async fn ask(&mut self, sql: &str) -> Result<(), Error> {
        frontend::query(sql, &mut self.wire.output).map_err(unsendable)?;
        self.wire.send().await?;
        while self.read().await? != tag::READY_FOR_QUERY {}
        Ok(())
    }

    async fn read(&mut self) -> Result<u8, Error> {
        let (tag, body) = self.wire.next().await?;
        if tag == tag::ERROR {
            return Err(ServerError::parse(body).into());
        }
        self.notified |= tag == tag::NOTIFICATION;
        Ok(tag)
    }
}

#[async_trait]
impl Subscription for PostgresSubscription {
    async fn notified(&mut self) -> Result<(), Error> {
        while !std::mem::take(&mut self.notified) {
            self.read().await?;
        }
        Ok(())
    }

    async fn ping(&mut self) -> Result<(), Error> {
        self.ask("-- ping").await
    }
}
