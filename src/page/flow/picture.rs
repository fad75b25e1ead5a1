//! A screenshot, with each ref drawn on its element where that is asked for.

use super::concealing::conceal;
use crate::{
    error::Result,
    page::{
        input::{Driver, geometry, pointer},
        op::{Area, Rect, ScreenshotRequest},
        read::{
            Look,
            screenshot::{self, Framing, Part},
        },
        report::Image,
        script::answers::{FramePoint, PictureMark, RefBox},
    },
};

pub async fn picture(driver: Driver<'_>, request: &ScreenshotRequest) -> Result<Image> {
    let call = driver.call;
    let part = match &request.area {
        Area::Viewport => Part::Viewport,
        Area::FullPage => Part::FullPage,
        Area::Clip(rect) => Part::Rect(*rect),
        Area::Element(target) => Part::Rect(pointer::show_box(driver, target).await?),
    };
    let concealed = conceal(driver).await?;
    let (mut image, framing) = screenshot::take(call, part, request).await?;
    image.note = concealed.noted(image.note);
    drop(concealed);
    if request.marks {
        let marks = call.unless_stalled(marks(driver, framing, !matches!(part, Part::Viewport))).await?;
        let drawn = call.main_script().await?.draw_marks(&image.base64, &image.mime, request.quality, &marks);
        image.base64 = call.unless_stalled(drawn).await?;
    }
    screenshot::require_within_limit(&image, call.limits)?;
    Ok(image)
}

async fn marks(driver: Driver<'_>, framing: Framing, whole_page: bool) -> Result<Vec<PictureMark>> {
    driver.reader.all_frames(Look::Scan).await?;
    let mut marks = Vec::new();
    for script in driver.reader.scripts().await?.0 {
        let view = script.measure_viewport().await?;
        let place = |x, y| geometry::to_viewport(&script, FramePoint { x, y, width: view.width, height: view.height });
        let Ok((corner, far)) = futures::try_join!(place(0.0, 0.0), place(view.width, view.height)) else { continue };
        let (across, down) = ((far.x - corner.x) / view.width, (far.y - corner.y) / view.height);
        for RefBox { id, rect } in script.boxes_of_refs(whole_page && script.parent.is_none()).await? {
            let Some(reference) = driver.reader.snapshots.ref_of(&script, id).await else { continue };
            let rect = framing.in_picture(Rect {
                x: corner.x + rect.x * across,
                y: corner.y + rect.y * down,
                width: rect.width * across,
                height: rect.height * down,
            });
            marks.extend(rect.map(|rect| PictureMark { label: reference.to_string(), rect }));
        }
    }
    Ok(marks)
}
