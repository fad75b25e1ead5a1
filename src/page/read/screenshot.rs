//! Pictures of the viewport, a part of it, or the whole page.

use chromiumoxide::cdp::browser_protocol::page::{
    CaptureScreenshotFormat, CaptureScreenshotParams, GetLayoutMetricsParams, Viewport,
};
use serde::Deserialize;

use crate::{
    error::{Code, Result},
    page::{
        op::{ImageFormat, Limits, Rect, ScreenshotRequest},
        report::Image,
        script::PageCall,
    },
};

/// A larger image can break a model's conversation, so it is scaled down.
const MAX_SIDE: f64 = 2000.0;

#[derive(Clone, Copy)]
pub enum Part {
    Viewport,
    FullPage,
    /// Measured from the viewport's corner.
    Rect(Rect),
}

/// Which part of the viewport a picture shows, and how large.
#[derive(Clone, Copy)]
pub struct Framing {
    area: Rect,
    scale: f64,
}

impl Framing {
    /// None where the picture does not show it.
    pub fn in_picture(self, rect: Rect) -> Option<Rect> {
        let (x, y, scale) = (rect.x - self.area.x, rect.y - self.area.y, self.scale);
        let is_shown = x < self.area.width && y < self.area.height && x + rect.width > 0.0 && y + rect.height > 0.0;
        is_shown.then_some(Rect { x: x * scale, y: y * scale, width: rect.width * scale, height: rect.height * scale })
    }
}

#[derive(Deserialize)]
struct Shot {
    data: String,
}

/// The browser's zoom of this site. A clip is measured in pixels that do not grow with it.
async fn zoom(call: PageCall<'_>) -> Result<f64> {
    #[derive(Deserialize)]
    #[serde(rename_all = "camelCase")]
    struct Metrics {
        css_visual_viewport: Visual,
    }
    #[derive(Deserialize)]
    struct Visual {
        zoom: Option<f64>,
    }
    let metrics: Metrics = call.unless_stalled(call.tab.session.ask(GetLayoutMetricsParams::default())).await?;
    Ok(metrics.css_visual_viewport.zoom.unwrap_or(1.0))
}

pub async fn take(call: PageCall<'_>, part: Part, request: &ScreenshotRequest) -> Result<(Image, Framing)> {
    let script = call.main_script().await?;
    let view = call.unless_stalled(script.measure_viewport()).await?;
    let area @ Rect { x, y, width, height } = match part {
        Part::Viewport => Rect { x: 0.0, y: 0.0, width: view.width, height: view.height },
        Part::FullPage => Rect { x: -view.left, y: -view.top, width: view.page_width, height: view.page_height },
        Part::Rect(rect) => rect,
    };
    // One pixel of the image is one CSS pixel, so that what is seen in it can be clicked by x and y.
    let scale = (MAX_SIDE / width.max(height)).min(1.0) / view.pixel_ratio;
    let clip = if matches!(part, Part::Viewport) && scale == 1.0 {
        None
    } else {
        let zoom = zoom(call).await?;
        let [x, y, width, height] =
            [x + view.left, y + view.top, width.max(1.0), height.max(1.0)].map(|css| css * zoom);
        Some(Viewport { x, y, width, height, scale })
    };
    let (format, mime) = match request.format {
        ImageFormat::Png => (CaptureScreenshotFormat::Png, "image/png"),
        ImageFormat::Jpeg => (CaptureScreenshotFormat::Jpeg, "image/jpeg"),
    };
    let shot = call.tab.session.ask(CaptureScreenshotParams {
        format: Some(format),
        quality: (request.format == ImageFormat::Jpeg).then_some(request.quality.into()),
        clip,
        capture_beyond_viewport: Some(x < 0.0 || y < 0.0 || x + width > view.width || y + height > view.height),
        optimize_for_speed: Some(true),
        from_surface: None,
    });
    let Shot { data } = call.unless_stalled(shot).await?;
    let hidden =
        if matches!(part, Part::FullPage) { call.unless_stalled(script.hidden_in_main_pane()).await? } else { 0 };
    let note = (hidden > 0).then(|| {
        format!("This is not the whole page: it scrolls inside a pane, of which {hidden} px are not in the picture. Scroll, and take another.")
    });
    Ok((Image { mime: mime.into(), base64: data, note }, Framing { area, scale: scale * view.pixel_ratio }))
}

pub fn require_within_limit(image: &Image, limits: Limits) -> Result<()> {
    let (bytes, limit) = (image.bytes(), limits.max_screenshot_bytes);
    if bytes > limit {
        return Err(Code::TooLarge.because(format!(
            "The screenshot is {bytes} bytes, over max_screenshot_bytes ({limit}). Use the jpeg format, or a smaller area."
        )));
    }
    Ok(())
}
