//! A socket with its buffers, and the framing of the server's messages.

use std::io;
use std::mem::MaybeUninit;

use bytes::{Buf, BytesMut};
use socket2::SockRef;
use tokio::io::{AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt};
use tokio::net::{TcpStream, UnixStream};
use tokio_rustls::client::TlsStream;

use crate::Error;

/// A tag and a length.
const HEADER: usize = 5;
const SMALL_READ: usize = 8 << 10;
const LARGE_READ: usize = 64 << 10;
/// A buffer that one large value has grown beyond this is given back.
const KEPT_CAPACITY: usize = 256 << 10;
/// For any message but a row. More means that the peer is not PostgreSQL.
const LONGEST_MESSAGE: usize = 64 << 20;

/// The tags of the server's messages.
pub(super) mod tag {
    pub(crate) const AUTHENTICATION: u8 = b'R';
    pub(crate) const BACKEND_KEY_DATA: u8 = b'K';
    pub(crate) const BIND_COMPLETE: u8 = b'2';
    pub(crate) const CLOSE_COMPLETE: u8 = b'3';
    pub(crate) const COMMAND_COMPLETE: u8 = b'C';
    pub(crate) const DATA_ROW: u8 = b'D';
    pub(crate) const EMPTY_QUERY: u8 = b'I';
    pub(crate) const ERROR: u8 = b'E';
    pub(crate) const NO_DATA: u8 = b'n';
    pub(crate) const NOTICE: u8 = b'N';
    pub(crate) const NOTIFICATION: u8 = b'A';
    pub(crate) const PARAMETER_DESCRIPTION: u8 = b't';
    pub(crate) const PARAMETER_STATUS: u8 = b'S';
    pub(crate) const PARSE_COMPLETE: u8 = b'1';
    pub(crate) const READY_FOR_QUERY: u8 = b'Z';
    pub(crate) const ROW_DESCRIPTION: u8 = b'T';
}

pub(super) enum Stream {
    Tcp(TcpStream),
    Unix(UnixStream),
    Tls(Box<TlsStream<TcpStream>>),
    #[cfg(fuzzing)]
    Memory(tokio::io::Join<super::fuzzing::Pieces, tokio::io::Sink>),
}

trait Io: AsyncRead + AsyncWrite + Unpin + Send {}
impl<T: AsyncRead + AsyncWrite + Unpin + Send> Io for T {}

impl Stream {
    fn io(&mut self) -> &mut dyn Io {
        match self {
            Self::Tcp(stream) => stream,
            Self::Unix(stream) => stream,
            Self::Tls(stream) => stream,
            #[cfg(fuzzing)]
            Self::Memory(stream) => stream,
        }
    }

    fn socket(&self) -> SockRef<'_> {
        match self {
            Self::Tcp(stream) => stream.into(),
            Self::Unix(stream) => stream.into(),
            Self::Tls(stream) => stream.get_ref().0.into(),
            #[cfg(fuzzing)]
            Self::Memory(_) => unreachable!("no fuzz target asks for the socket"),
        }
    }
}

pub(super) struct Wire {
    pub(super) stream: Stream,
    /// Messages that wait for [`Wire::send`].
    pub(super) output: BytesMut,
    input: BytesMut,
    /// The length of the message last lent out, which is still at the front of `input`.
    /// Of a message being skipped, more may be yet to come.
    lent: usize,
    read_size: usize,
    largest_read: usize,
}

impl Wire {
    pub(super) fn new(stream: Stream) -> Self {
        let (output, input) = (BytesMut::new(), BytesMut::new());
        Self { stream, output, input, lent: 0, read_size: SMALL_READ, largest_read: 0 }
    }

    pub(super) async fn send(&mut self) -> Result<(), Error> {
        let large = self.output.len() > KEPT_CAPACITY;
        let io = self.stream.io();
        io.write_all(&self.output).await.map_err(lost)?;
        io.flush().await.map_err(lost)?;
        self.output.clear();
        if large {
            self.output = BytesMut::new();
        }
        Ok(())
    }

    /// The next message's tag and length, before its body is read.
    #[inline]
    pub(super) async fn peek(&mut self) -> Result<(u8, usize), Error> {
        while self.lent > self.input.len() {
            self.lent -= self.input.len();
            self.input.clear();
            self.read().await?;
        }
        self.input.advance(std::mem::take(&mut self.lent));
        loop {
            if let Some(&[tag, a, b, c, d]) = self.input.first_chunk() {
                let length = (u32::from_be_bytes([a, b, c, d]) as usize).checked_sub(4);
                let length = length.filter(|n| tag == tag::DATA_ROW || *n <= LONGEST_MESSAGE);
                return Ok((tag, length.ok_or_else(malformed)?));
            }
            self.read().await?;
        }
    }

    /// The body of the message that [`Wire::peek`] has announced.
    #[inline]
    pub(super) async fn body(&mut self, length: usize) -> Result<Body<'_>, Error> {
        while self.input.len() < HEADER + length {
            self.read().await?;
        }
        self.lent = HEADER + length;
        Ok(Body(self.input.get(HEADER..self.lent).unwrap_or_default()))
    }

    pub(super) async fn next(&mut self) -> Result<(u8, Body<'_>), Error> {
        let (tag, length) = self.peek().await?;
        Ok((tag, self.body(length).await?))
    }

    /// Discards the messages ahead of the next one with `wanted` as its tag, holding none whole.
    pub(super) async fn skip_to(&mut self, wanted: u8) -> Result<(), Error> {
        loop {
            match self.peek().await? {
                (tag, _) if tag == wanted => return Ok(()),
                (_, length) => self.lent = HEADER + length,
            }
        }
    }

    async fn read(&mut self) -> Result<(), Error> {
        self.input.reserve(self.read_size);
        let count = self.stream.io().read_buf(&mut self.input).await.map_err(lost)?;
        if count >= SMALL_READ {
            self.read_size = LARGE_READ;
        }
        self.largest_read = self.largest_read.max(self.input.len());
        match count {
            0 => Err(Error::unavailable("the database closed the connection")),
            _ => Ok(()),
        }
    }

    /// Frees what one large row took.
    pub(super) fn trim(&mut self) {
        if std::mem::take(&mut self.largest_read) > KEPT_CAPACITY {
            self.input = BytesMut::from(&self.input[..]);
        }
    }

    pub(super) fn has_unread(&self) -> bool {
        self.input.len() != self.lent
    }

    /// Whether the server has said nothing more, and has not hung up. This asks the kernel,
    /// since the runtime hears of it only on its next turn.
    pub(super) fn is_quiet(&self) -> bool {
        let peeked = self.stream.socket().peek(&mut [MaybeUninit::uninit()]);
        peeked.is_err_and(|error| error.kind() == io::ErrorKind::WouldBlock)
    }

    pub(super) async fn stop_sending(&mut self) {
        let _ = self.stream.io().shutdown().await;
    }

    /// Discards all that arrives, until the server hangs up.
    pub(super) async fn closed(&mut self) {
        self.lent = 0;
        self.input.clear();
        while self.read().await.is_ok() {
            self.input.clear();
        }
    }
}

/// What is left to read of a message.
#[derive(Clone, Copy)]
pub(super) struct Body<'a>(pub(super) &'a [u8]);

impl<'a> Body<'a> {
    #[inline]
    pub(super) fn array<const N: usize>(&mut self) -> Result<[u8; N], Error> {
        let (first, rest) = self.0.split_first_chunk().ok_or_else(malformed)?;
        self.0 = rest;
        Ok(*first)
    }

    #[inline]
    pub(super) fn count(&mut self) -> Result<usize, Error> {
        Ok(u16::from_be_bytes(self.array()?).into())
    }

    #[inline]
    pub(super) fn int32(&mut self) -> Result<i32, Error> {
        self.array().map(i32::from_be_bytes)
    }

    /// A value after its length, or `None` for NULL.
    #[inline]
    pub(super) fn value(&mut self) -> Result<Option<&'a [u8]>, Error> {
        let Ok(length) = usize::try_from(self.int32()?) else { return Ok(None) };
        let (value, rest) = self.0.split_at_checked(length).ok_or_else(malformed)?;
        self.0 = rest;
        Ok(Some(value))
    }

    /// Text up to a NUL.
    pub(super) fn string(&mut self) -> Result<&'a [u8], Error> {
        let end = self.0.iter().position(|byte| *byte == 0).ok_or_else(malformed)?;
        let (text, rest) = self.0.split_at(end);
        self.0 = rest.get(1..).unwrap_or_default();
        Ok(text)
    }
}

#[cold]
pub(super) fn malformed() -> Error {
    Error::unavailable("the server does not speak PostgreSQL's protocol; check host and port")
}

pub(super) fn lost(error: io::Error) -> Error {
    Error::unavailable(format!("lost the connection to the database: {error}"))
}

/// A message that could not be built: its text holds a NUL, or it is too long.
pub(super) fn unsendable(error: io::Error) -> Error {
    Error::other(format!("cannot be sent to the database: {error}"))
}
