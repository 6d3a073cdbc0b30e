//! Files and pictures that come out of a tab.

use chromiumoxide_cdp::cdp::browser_protocol::{io, network, page};
use serde_json::Value;

use crate::protocol::{Fetched, World, from_base64};
use crate::transport::Connection;
use crate::{BrowserError, Shot};

/// The browser's own limit for one side of a picture.
const LONGEST_SIDE: f64 = 16384.0;

pub(super) async fn fetch(
    connection: Connection,
    top: World,
    url: String,
) -> Result<Result<Fetched, String>, BrowserError> {
    let mut load = network::LoadNetworkResourceParams::new(url, network::LoadNetworkResourceOptions::new(true, true));
    load.frame_id = Some(top.frame.into());
    let resource = connection.send(Some(&top.session), &load).await?.resource;
    let Some(stream) = resource.stream.filter(|_| resource.success) else {
        let status = resource.http_status_code.map(|status| format!("HTTP status {status}"));
        return Ok(Err(status.or(resource.net_error_name).unwrap_or("no answer".into())));
    };
    let headers = resource.headers.as_ref().and_then(|headers| headers.inner().as_object());
    let header =
        |name: &str| Some(headers?.iter().find(|(key, _)| key.eq_ignore_ascii_case(name))?.1.as_str()?.to_owned());
    let next_part = move || {
        let (connection, session, stream) = (connection.clone(), top.session.clone(), stream.clone());
        Box::pin(async move {
            loop {
                let part = connection.send(Some(&session), &io::ReadParams::new(stream.clone())).await?;
                if !part.data.is_empty() {
                    return if part.base64_encoded == Some(true) {
                        from_base64(&part.data)
                    } else {
                        Ok(part.data.into_bytes())
                    };
                } else if part.eof {
                    connection.post(Some(&session), &io::CloseParams::new(stream));
                    return Ok(Vec::new());
                }
            }
        }) as _
    };
    Ok(Ok(Fetched {
        content_type: header("content-type"),
        disposition: header("content-disposition"),
        next_part: Box::new(next_part),
    }))
}

pub(super) async fn picture(connection: Connection, session: String, shot: Shot) -> Result<Vec<u8>, BrowserError> {
    let mut capture = page::CaptureScreenshotParams::default();
    match shot {
        Shot::Viewport => {}
        Shot::VideoFrame => capture.format = Some(page::CaptureScreenshotFormat::Jpeg),
        Shot::FullPage => {
            let metrics: Value = connection.send_reading(Some(&session), &page::GetLayoutMetricsParams {}).await?;
            let side = |name: &str| metrics["cssContentSize"][name].as_f64().unwrap_or(1.0);
            let (width, height) = (side("width"), side("height"));
            let scale = (LONGEST_SIDE / width.max(height)).min(1.0);
            (capture.clip, capture.capture_beyond_viewport) =
                (Some(page::Viewport { x: 0.0, y: 0.0, width, height, scale }), Some(true));
        }
    }
    from_base64(&String::from(connection.send(Some(&session), &capture).await?.data))
}
