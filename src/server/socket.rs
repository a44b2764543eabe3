//! A connection's socket, which reports its activity and finds out when a client has hung up.

use std::io::{self, IoSlice};
use std::pin::Pin;
use std::task::{Context, Poll, ready};

use tokio::io::{AsyncRead, AsyncWrite, ReadBuf};
use tokio::net::TcpStream;

use super::activity::Activity;

/// Every response starts with `HTTP/`.
const FIRST_BYTE_OF_ANY_RESPONSE: &[u8] = b"H";

pub struct Socket<'a> {
    stream: TcpStream,
    activity: &'a Activity,
    has_sent_first_byte_early: bool,
}

impl<'a> Socket<'a> {
    pub fn new(stream: TcpStream, activity: &'a Activity) -> Self {
        Self {
            stream,
            activity,
            has_sent_first_byte_early: false,
        }
    }

    /// Fails if the client has gone, which stops its job.
    ///
    /// A client that has only closed its sending side still wants its reply, and looks just like one that has hung
    /// up until it is sent something. So it gets the first byte of the response early. One that has gone answers
    /// that with a reset, which the next probe finds.
    fn probe(&mut self, context: &mut Context<'_>) -> io::Result<()> {
        if let Some(error) = self.stream.take_error()? {
            return Err(error);
        }
        let has_stopped_sending = self
            .stream
            .poll_peek(context, &mut ReadBuf::new(&mut [0]))?
            == Poll::Ready(0);
        if has_stopped_sending && !self.has_sent_first_byte_early {
            let written =
                Pin::new(&mut self.stream).poll_write(context, FIRST_BYTE_OF_ANY_RESPONSE)?;
            self.has_sent_first_byte_early = written == Poll::Ready(1);
        }
        Ok(())
    }

    fn note<T>(&self, written: Poll<T>) -> Poll<T> {
        if written.is_pending() {
            self.activity.note_blocked_write();
        }
        written
    }
}

impl AsyncRead for Socket<'_> {
    fn poll_read(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
        buffer: &mut ReadBuf<'_>,
    ) -> Poll<io::Result<()>> {
        let read = Pin::new(&mut self.stream).poll_read(context, buffer);
        self.activity.note_read(read.is_ready());
        read
    }
}

impl AsyncWrite for Socket<'_> {
    fn poll_write(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
        bytes: &[u8],
    ) -> Poll<io::Result<usize>> {
        if std::mem::take(&mut self.has_sent_first_byte_early) {
            return Poll::Ready(Ok(FIRST_BYTE_OF_ANY_RESPONSE.len()));
        }
        let written = Pin::new(&mut self.stream).poll_write(context, bytes);
        self.note(written)
    }

    fn poll_write_vectored(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
        slices: &[IoSlice<'_>],
    ) -> Poll<io::Result<usize>> {
        // A plain send costs the kernel less than a vectored one, which is worth copying a small reply for.
        const WORTH_JOINING: usize = 1024;
        if slices.iter().map(|slice| slice.len()).sum::<usize>() <= WORTH_JOINING {
            let mut joined = [0; WORTH_JOINING];
            let copied = io::Write::write_vectored(&mut &mut joined[..], slices)?;
            return self.poll_write(context, &joined[..copied]);
        }
        if self.has_sent_first_byte_early {
            return self.poll_write(context, FIRST_BYTE_OF_ANY_RESPONSE);
        }
        let written = Pin::new(&mut self.stream).poll_write_vectored(context, slices);
        self.note(written)
    }

    fn is_write_vectored(&self) -> bool {
        true
    }

    /// hyper flushes whenever it is woken and holds nothing unwritten.
    fn poll_flush(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<io::Result<()>> {
        ready!(Pin::new(&mut self.stream).poll_flush(context))?;
        Poll::Ready(if self.activity.note_flush() {
            self.probe(context)
        } else {
            Ok(())
        })
    }

    fn poll_shutdown(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut self.stream).poll_shutdown(context)
    }
}
