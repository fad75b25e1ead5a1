//! Pictures of the viewport, an element or the whole page.

use chromiumoxide::cdp::browser_protocol::page::{
    CaptureScreenshotFormat, CaptureScreenshotParams, GetLayoutMetricsParams, Viewport,
};
use serde::Deserialize;
use serde_json::{Value, json};

use super::{
    Driver, Home,
    geometry::{self, FramePoint},
    op::{Area, ImageFormat, Rect, ScreenshotRequest, Target},
    target::Found,
};
use crate::{
    error::{Code, Result},
    output::Image,
};

/// A larger image can break a model's conversation, so it is scaled down.
const MAX_SIDE: f64 = 2000.0;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct View {
    left: f64,
    top: f64,
    width: f64,
    height: f64,
    page_width: f64,
    page_height: f64,
    pixel_ratio: f64,
}

impl Driver<'_> {
    async fn box_in_viewport(&self, target: &Target) -> Result<Rect> {
        let measure = |found: Found, _| async move {
            let [first, last]: [FramePoint; 2] = self.ask(&found.world, "showBox", json!({"id": found.id})).await?;
            let (a, b) = self
                .answered(futures::future::try_join(
                    geometry::to_viewport(&found.world, first),
                    geometry::to_viewport(&found.world, last),
                ))
                .await?;
            Ok(Rect { x: a.x.min(b.x), y: a.y.min(b.y), width: (a.x - b.x).abs(), height: (a.y - b.y).abs() })
        };
        Ok(self.on_target(target, measure).await?.1)
    }

    /// The browser's zoom of this site. A clip is measured in pixels that do not grow with it.
    async fn zoom(&self) -> Result<f64> {
        let metrics = self.answered(self.page.session.call(GetLayoutMetricsParams::default())).await?;
        Ok(metrics["cssVisualViewport"]["zoom"].as_f64().unwrap_or(1.0))
    }

    pub(super) async fn screenshot(&self, request: &ScreenshotRequest) -> Result<Image> {
        let part = match &request.area {
            Area::Element(target) => Some(self.box_in_viewport(target).await?),
            Area::Clip(rect) => Some(*rect),
            Area::Viewport | Area::FullPage => None,
        };
        let (format, mime) = match request.format {
            ImageFormat::Png => (CaptureScreenshotFormat::Png, "image/png"),
            ImageFormat::Jpeg => (CaptureScreenshotFormat::Jpeg, "image/jpeg"),
        };
        let shoot = |clip, is_beyond_viewport| {
            self.page.session.call(CaptureScreenshotParams {
                format: Some(format.clone()),
                quality: (request.format == ImageFormat::Jpeg).then_some(request.quality.into()),
                clip,
                capture_beyond_viewport: Some(is_beyond_viewport),
                optimize_for_speed: Some(true),
                from_surface: None,
            })
        };
        let world = self.main_world().await?;
        let is_viewport = matches!(request.area, Area::Viewport);
        // We set a headless viewport ourselves, so it needs scaling only where the user has zoomed the site.
        let early = (is_viewport && self.page.home == Home::Private { headless: true }).then(|| shoot(None, false));
        let view: View = self.ask(&world, "viewport", Value::Null).await?;
        let Rect { x, y, width, height } = match request.area {
            Area::FullPage => Rect { x: -view.left, y: -view.top, width: view.page_width, height: view.page_height },
            _ => part.unwrap_or(Rect { x: 0.0, y: 0.0, width: view.width, height: view.height }),
        };
        // One pixel of the image is one CSS pixel, so that what is seen in it can be clicked by x and y.
        let scale = (MAX_SIDE / width.max(height)).min(1.0) / view.pixel_ratio;
        let capture = if is_viewport && scale == 1.0 {
            early.unwrap_or_else(|| shoot(None, false))
        } else {
            // A capture ends by restoring the view, which would spoil the next one.
            if let Some(unscaled) = early {
                self.answered(unscaled).await?;
            }
            let zoom = self.zoom().await?;
            let [left, top, wide, high] =
                [x + view.left, y + view.top, width.max(1.0), height.max(1.0)].map(|css| css * zoom);
            let clip = Viewport { x: left, y: top, width: wide, height: high, scale };
            shoot(Some(clip), x < 0.0 || y < 0.0 || x + width > view.width || y + height > view.height)
        };
        let Value::String(base64) = self.answered(capture).await?["data"].take() else {
            return Err(Code::BrowserError.because("The browser gave no image. Try again."));
        };
        let (bytes, limit) = (base64.trim_end_matches('=').len() * 3 / 4, self.limits.max_screenshot_bytes);
        if bytes > limit {
            return Err(Code::TooLarge.because(format!("The screenshot is {bytes} bytes, over max_screenshot_bytes ({limit}). Use the jpeg format, or a smaller area.")));
        }
        Ok(Image { mime: mime.into(), base64 })
    }
}
