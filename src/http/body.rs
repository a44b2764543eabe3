//! Reads a request's body within the limits, or drains it so that the client gets to read the refusal.

use std::borrow::Cow;
use std::io::Read;

use axum::body::{Body, HttpBody};
use axum::extract::Request;
use axum::http::HeaderMap;
use axum::http::header::{CONTENT_ENCODING, EXPECT};
use axum::response::Response;
use bytes::Bytes;
use flate2::bufread::MultiGzDecoder;
use http_body_util::BodyExt;
use tokio::sync::OwnedSemaphorePermit;
use tokio::time::timeout;

use super::capacity::SMALL;
use super::{App, response};
use crate::base::{Budget, Code, Error, Result, size};

/// How much to read and throw away. `uri` sends its whole body before it looks for a reply.
const MOST_DRAINED: usize = 1 << 30;

/// A body as it arrived.
pub struct Payload {
    bytes: Bytes,
    /// For a gzipped body, the most that it may decode to.
    decodes_to_at_most: Option<usize>,
    _room: Option<OwnedSemaphorePermit>,
}

impl Payload {
    pub async fn read(request: Request, app: &App) -> Result<Self> {
        let (head, mut body) = request.into_parts();
        let most = app.settings.max_body();
        let declared = body.size_hint().exact().map(|length| length as usize);
        let admitted = async {
            let is_gzipped = is_gzipped(&head.headers)?;
            check_size(declared.unwrap_or(0), most)?;
            Ok((is_gzipped, app.capacity.room_for_body(declared.unwrap_or(0)).await?))
        };
        let (is_gzipped, mut room) = match admitted.await {
            Ok(admitted) => admitted,
            Err(error) => {
                drain_unread(&head.headers, body, app).await;
                return Err(error);
            }
        };
        match timeout(app.settings.body_timeout, collect(&mut body, declared, &mut room, app)).await {
            Ok(Ok(bytes)) => Ok(Self { bytes, decodes_to_at_most: is_gzipped.then_some(most), _room: room }),
            Ok(Err(error)) => {
                drop(room);
                drain(body, app).await;
                Err(error)
            }
            Err(_) => {
                let seconds = app.settings.body_timeout.as_secs_f64();
                Err(Error::new(
                    Code::BodyTimeout,
                    format!("the body took more than {seconds} s to arrive, the limit set by --body-timeout"),
                ))
            }
        }
    }

    pub fn as_sent(&self) -> &[u8] {
        &self.bytes
    }

    /// The body without any gzip. Decoding is part of the job, so that it is metered and off the async threads.
    pub fn decoded(&self, budget: &Budget) -> Result<Cow<'_, [u8]>> {
        let Some(most) = self.decodes_to_at_most else { return Ok(Cow::Borrowed(&self.bytes)) };
        let (mut decoder, mut decoded) = (MultiGzDecoder::new(&self.bytes[..]), Vec::new());
        loop {
            let step = decoded.len().max(SMALL).min(most + 1 - decoded.len());
            budget.hold(step)?;
            decoded.reserve_exact(step);
            let read = (&mut decoder).take(step as u64).read_to_end(&mut decoded);
            let read =
                read.map_err(|error| Error::new(Code::InvalidBody, format!("the body is not valid gzip: {error}")))?;
            check_size(decoded.len(), most)?;
            if read < step {
                return Ok(decoded.into());
            }
        }
    }
}

async fn collect(
    body: &mut Body,
    declared: Option<usize>,
    room: &mut Option<OwnedSemaphorePermit>,
    app: &App,
) -> Result<Bytes> {
    let (most, mut bytes) = (app.settings.max_body(), Vec::new());
    while let Some(frame) = body.frame().await {
        let frame = frame.map_err(|_| Error::new(Code::InvalidBody, "the body broke off before its end"))?;
        let Ok(data) = frame.into_data() else { continue };
        if Some(data.len()) == declared {
            return Ok(data);
        }
        let length = bytes.len() + data.len();
        check_size(length, most)?;
        // A body of unknown length takes room for the largest. Taking it bit by bit, many could block each other.
        if length > SMALL && room.is_none() {
            *room = app.capacity.room_for_body(most).await?;
        }
        if length > bytes.capacity() {
            bytes.reserve_exact(declared.unwrap_or((2 * length).min(most)).max(length) - bytes.len());
        }
        bytes.extend_from_slice(&data);
    }
    Ok(bytes.into())
}

fn is_gzipped(headers: &HeaderMap) -> Result<bool> {
    match headers.get(CONTENT_ENCODING).map(|coding| coding.as_bytes().to_ascii_lowercase()).as_deref() {
        None | Some(b"identity" | b"") => Ok(false),
        Some(b"gzip" | b"x-gzip") => Ok(true),
        Some(_) => Err(Error::new(Code::InvalidBody, "the only Content-Encoding that this server reads is gzip")),
    }
}

fn check_size(length: usize, most: usize) -> Result<()> {
    if length <= most {
        return Ok(());
    }
    Err(Error::new(Code::BodyTooLarge, format!("the body is larger than {}, the limit set by --max-body", size(most))))
}

/// Answers with `error` a request whose body has not been touched.
pub async fn refuse(request: Request, error: Error, app: &App) -> Response {
    let (head, body) = request.into_parts();
    drain_unread(&head.headers, body, app).await;
    response::failure(&error)
}

/// A client that awaits `100 Continue` has sent nothing, and reading would ask it to.
async fn drain_unread(headers: &HeaderMap, body: Body, app: &App) {
    if !headers.contains_key(EXPECT) && body.size_hint().lower() <= MOST_DRAINED as u64 {
        drain(body, app).await;
    }
}

/// Gives up on a client that has stopped sending: it is waiting for the reply already.
async fn drain(mut body: Body, app: &App) {
    const PATIENCE: std::time::Duration = std::time::Duration::from_secs(1);
    let all = async {
        let mut drained = 0;
        while drained < MOST_DRAINED
            && let Ok(Some(Ok(frame))) = timeout(PATIENCE, body.frame()).await
        {
            drained += frame.data_ref().map_or(0, Bytes::len);
        }
    };
    _ = timeout(app.settings.body_timeout, all).await;
}
