//! Pictures of the viewport, an element or the whole page.

use chromiumoxide::cdp::browser_protocol::page::{CaptureScreenshotFormat, CaptureScreenshotParams, Viewport};
use serde::Deserialize;
use serde_json::{Value, json};

use super::{
    Driver,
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

    pub(super) async fn screenshot(&self, request: &ScreenshotRequest) -> Result<Image> {
        let part = match &request.area {
            Area::Element(target) => Some(self.box_in_viewport(target).await?),
            Area::Clip(rect) => Some(*rect),
            Area::Viewport | Area::FullPage => None,
        };
        let view: View = self.ask(&*self.main_world().await?, "viewport", Value::Null).await?;
        let Rect { x, y, width, height } = match request.area {
            Area::FullPage => Rect { x: -view.left, y: -view.top, width: view.page_width, height: view.page_height },
            _ => part.unwrap_or(Rect { x: 0.0, y: 0.0, width: view.width, height: view.height }),
        };
        // One pixel of the image is one CSS pixel, so that what is seen in it can be clicked by x and y.
        let scale = (MAX_SIDE / width.max(height)).min(1.0) / view.pixel_ratio;
        let is_plain = matches!(request.area, Area::Viewport) && scale == 1.0;
        let (format, mime) = match request.format {
            ImageFormat::Png => (CaptureScreenshotFormat::Png, "image/png"),
            ImageFormat::Jpeg => (CaptureScreenshotFormat::Jpeg, "image/jpeg"),
        };
        let capture = self.page.session.call(CaptureScreenshotParams {
            format: Some(format),
            quality: (request.format == ImageFormat::Jpeg).then_some(request.quality.into()),
            clip: (!is_plain).then_some(Viewport {
                x: x + view.left,
                y: y + view.top,
                width: width.max(1.0),
                height: height.max(1.0),
                scale,
            }),
            capture_beyond_viewport: Some(x < 0.0 || y < 0.0 || x + width > view.width || y + height > view.height),
            optimize_for_speed: Some(true),
            from_surface: None,
        });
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
