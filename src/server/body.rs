//! Reads a request's body within the limits, or drains it so that the client gets to read the refusal.

use std::borrow::Cow;
use std::io::Read;
use std::time::Duration;

use axum::body::{Body, HttpBody};
use axum::extract::Request;
use axum::http::HeaderMap;
use axum::http::header::{CONTENT_ENCODING, EXPECT};
use axum::response::Response;
use bytes::Bytes;
use flate2::bufread::MultiGzDecoder;
use http_body_util::BodyExt;
use tokio::time::{Instant, timeout, timeout_at};

use super::app::App;
use super::capacity::{SMALL, Share};
use super::response;
use crate::diagnostics::{Code, Error, Result};
use crate::limits::{Budget, size};

/// How much to read and throw away. `uri` sends its whole body before it looks for a reply.
const MOST_DRAINED: usize = 1 << 30;

/// A body as it arrived.
pub struct Payload {
    bytes: Bytes,
    /// For a gzipped body, the most that it may decode to.
    decodes_to_at_most: Option<usize>,
    _share: Option<Share>,
}

impl Payload {
    pub async fn read(request: &mut Request, app: &App) -> Result<Self> {
        let most = app.settings.max_body();
        let declared = request
            .body()
            .size_hint()
            .exact()
            .map(|length| length as usize);
        let checked =
            check_size(declared.unwrap_or(0), most).and_then(|()| is_gzipped(request.headers()));
        let is_gzipped = match checked {
            Ok(is_gzipped) => is_gzipped,
            Err(error) => {
                drain_unread(request, app).await;
                return Err(error);
            }
        };
        let (bytes, share) = match declared {
            Some(0) => (Bytes::new(), None),
            _ => collect_in_time(request.body_mut(), declared, app).await?,
        };
        Ok(Self {
            bytes,
            decodes_to_at_most: is_gzipped.then_some(most),
            _share: share,
        })
    }

    pub fn as_sent(&self) -> &[u8] {
        &self.bytes
    }

    /// The body without any gzip. Decoding is part of the job, so that it is metered and off the async threads.
    pub fn decoded(&self, budget: &Budget) -> Result<Cow<'_, [u8]>> {
        let Some(most) = self.decodes_to_at_most else {
            return Ok(Cow::Borrowed(&self.bytes));
        };
        let (mut decoder, mut decoded) = (MultiGzDecoder::new(&self.bytes[..]), Vec::new());
        loop {
            let step = decoded.len().max(SMALL).min(most + 1 - decoded.len());
            budget.keep(step)?;
            decoded.reserve_exact(step);
            let read = (&mut decoder).take(step as u64).read_to_end(&mut decoded);
            let read = read.map_err(|error| {
                Error::new(
                    Code::InvalidBody,
                    format!("the body is not valid gzip: {error}"),
                )
            })?;
            check_size(decoded.len(), most)?;
            if read < step {
                return Ok(decoded.into());
            }
        }
    }
}

async fn collect_in_time(
    body: &mut Body,
    declared: Option<usize>,
    app: &App,
) -> Result<(Bytes, Option<Share>)> {
    let Ok(collected) = timeout(app.settings.body_timeout, collect(body, declared, app)).await
    else {
        let seconds = app.settings.body_timeout.as_secs_f64();
        let cause = format!(
            "the body took more than {seconds} s to arrive, the limit set by --body-timeout"
        );
        return Err(Error::new(Code::BodyTimeout, cause));
    };
    if collected.is_err() {
        Box::pin(drain(body, app)).await;
    }
    collected
}

async fn collect(
    body: &mut Body,
    declared: Option<usize>,
    app: &App,
) -> Result<(Bytes, Option<Share>)> {
    let most = declared.unwrap_or(app.settings.max_body());
    let mut bytes = Vec::new();
    while bytes.len() <= SMALL {
        let Some(data) = next_data(body).await? else {
            return Ok((bytes.into(), None));
        };
        if Some(data.len()) == declared && data.len() <= SMALL {
            return Ok((data, None));
        }
        append(&mut bytes, &data, most)?;
    }
    // Boxed, so that the many small requests do not carry its state.
    Box::pin(collect_large(body, bytes, most, app)).await
}

/// Goes on with a body that must pay for its memory, and gives up on one that dawdles while others wait for that.
async fn collect_large(
    body: &mut Body,
    mut bytes: Vec<u8>,
    most: usize,
    app: &App,
) -> Result<(Bytes, Option<Share>)> {
    const PACE_PERIOD: Duration = Duration::from_secs(1);
    const LEAST_BYTES_PER_PERIOD: usize = 256 << 10;
    let mut share = app.capacity.body_memory(most).share(most);
    let mut period_end = Instant::now() + PACE_PERIOD;
    let mut length_before_period = 0;
    loop {
        let wait_began = Instant::now();
        share.grow_to(bytes.len()).await?;
        period_end += wait_began.elapsed();
        match timeout_at(period_end, next_data(body)).await {
            Ok(data) => match data? {
                Some(data) => append(&mut bytes, &data, most)?,
                None => return Ok((bytes.into(), Some(share))),
            },
            Err(_)
                if share.is_in_the_way()
                    && bytes.len() - length_before_period < LEAST_BYTES_PER_PERIOD =>
            {
                let cause =
                    "the body came too slowly, while other requests were waiting for its memory";
                return Err(Error::new(Code::BodyTimeout, cause).with_hint("retry"));
            }
            Err(_) => {
                period_end = Instant::now() + PACE_PERIOD;
                length_before_period = bytes.len();
            }
        }
    }
}

async fn next_data(body: &mut Body) -> Result<Option<Bytes>> {
    match body.frame().await {
        Some(Ok(frame)) => Ok(Some(frame.into_data().unwrap_or_default())),
        Some(Err(_)) => Err(Error::new(
            Code::InvalidBody,
            "the body broke off before its end",
        )),
        None => Ok(None),
    }
}

/// Room for the whole body spares copying, but is made only once a fair part of it has come.
fn append(bytes: &mut Vec<u8>, data: &[u8], most: usize) -> Result<()> {
    let length = bytes.len() + data.len();
    check_size(length, most)?;
    if length > bytes.capacity() {
        let capacity = if length >= most / 16 {
            most
        } else {
            2 * length
        };
        bytes.reserve_exact(capacity - bytes.len());
    }
    bytes.extend_from_slice(data);
    Ok(())
}

fn is_gzipped(headers: &HeaderMap) -> Result<bool> {
    let mut is_gzipped = false;
    for header in headers.get_all(CONTENT_ENCODING) {
        for coding in header.as_bytes().split(|&byte| byte == b',') {
            match &coding.trim_ascii().to_ascii_lowercase()[..] {
                b"identity" | b"" => {}
                b"gzip" | b"x-gzip" if !is_gzipped => is_gzipped = true,
                _ => {
                    let cause = "the only Content-Encoding that this server reads is gzip";
                    return Err(Error::new(Code::UnsupportedEncoding, cause));
                }
            }
        }
    }
    Ok(is_gzipped)
}

fn check_size(length: usize, most: usize) -> Result<()> {
    if length <= most {
        return Ok(());
    }
    Err(Error::new(
        Code::BodyTooLarge,
        format!(
            "the body is larger than {}, the limit set by --max-body",
            size(most)
        ),
    ))
}

/// Answers with `error` a request whose body has not been touched.
pub async fn refuse(request: &mut Request, error: Error, app: &App) -> Response {
    drain_unread(request, app).await;
    response::failure(&error)
}

/// A client that awaits `100 Continue` has sent nothing, and reading would ask it to.
async fn drain_unread(request: &mut Request, app: &App) {
    let least_bytes = request.body().size_hint().lower();
    if !request.headers().contains_key(EXPECT) && least_bytes <= MOST_DRAINED as u64 {
        Box::pin(drain(request.body_mut(), app)).await;
    }
}

/// Gives up on a client that has stopped sending: it is waiting for the reply already.
async fn drain(body: &mut Body, app: &App) {
    const PATIENCE: Duration = Duration::from_secs(1);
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
