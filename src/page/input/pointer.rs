//! Hovering and scrolling.

use futures::future::try_join;

use super::{
    Driver, SentInput,
    aim::{Aimed, aim, move_onto, move_to},
    geometry,
    target::{self, Found},
};
use crate::{
    error::Result,
    page::{
        op::{Point, Rect, Spot, Target},
        report::{ActionResult, Detail, Pixels},
        script::{
            FrameScript,
            answers::{FramePoint, Intent, PaneScroll, Pointed},
        },
    },
    progress::InputEvent,
};

/// Begins an action on whatever is drawn at a point.
pub async fn at_point(driver: Driver<'_>, point: Point) -> Result<(SentInput, Pointed)> {
    let script = driver.call.main_script().await?;
    let element = driver.call.unless_stalled(script.describe_point(point)).await?;
    driver.call.note_input();
    let result = ActionResult { target: Some(element.description.clone()), ..ActionResult::default() };
    Ok((SentInput::new(script, result), element))
}

/// Moves the pointer to a point of a frame, with no target.
pub async fn park(driver: Driver<'_>, script: &FrameScript, point: FramePoint) -> Result<()> {
    let point = driver.call.unless_stalled(geometry::to_viewport(script, point)).await?;
    driver.call.unless_stalled(script.begin_action()).await?;
    move_to(driver, point, None).await
}

pub async fn hover(driver: Driver<'_>, spot: &Spot) -> Result<SentInput> {
    let target = match spot {
        Spot::On(target) => target,
        Spot::At(point) => {
            let (done, _) = at_point(driver, *point).await?;
            return driver.call.delivered(move_to(driver, *point, None)).await.map(|()| done);
        }
    };
    let step = |found: Found, attempt| async move {
        driver.call.unless_stalled(found.script.guard_hover(found.id)).await?;
        driver.call.note_input();
        let Aimed { point, element: Pointed { description, .. }, .. } =
            aim(driver, &found, attempt, target.highlight, Intent::Point).await?;
        move_to(driver, point, None).await?;
        // What the hover reveals may at once cover the element, so the event counts as well as the state.
        if !driver.call.unless_stalled(found.script.hover_landed()).await? {
            move_onto(driver, &found, point, &description).await?;
        }
        Ok(description)
    };
    let (found, description) = target::retry(driver, target, step).await?;
    driver.call.progress.input(InputEvent::Arrived);
    Ok(found.done(&description))
}

pub async fn scroll(driver: Driver<'_>, target: Option<&Target>, by: Option<Point>) -> Result<SentInput> {
    let call = driver.call;
    call.note_input();
    let (script, PaneScroll { is_turned, scrolled }) = match target {
        Some(target) => {
            let step = |found: Found, _| call.unless_stalled(found.script.scroll_pane(Some(found.id), by));
            let (found, scrolled) = target::retry(driver, target, step).await?;
            (found.script, scrolled)
        }
        None => {
            let script = call.main_script().await?;
            let scrolled = call.unless_stalled(script.scroll_pane(None, by)).await?;
            (script, scrolled)
        }
    };
    call.progress.input(InputEvent::Arrived);
    if is_turned {
        driver.tab.note("The page took it as a turn of the wheel. See changes for what it did.");
    } else if (by.is_some() || target.is_none()) && scrolled.scrolled == Pixels::default() {
        driver.tab.note("Nothing moved: there is no more to scroll that way.");
    }
    Ok(SentInput::new(script, ActionResult::default().with(Detail::Scrolled(scrolled))))
}

/// Scrolls the target into view, and gives its box in the tab's viewport.
pub async fn show_box(driver: Driver<'_>, target: &Target) -> Result<Rect> {
    let measure = |found: Found, _| async move {
        let [first, last] = driver.call.unless_stalled(found.script.show_box(found.id)).await?;
        let corners = try_join(geometry::to_viewport(&found.script, first), geometry::to_viewport(&found.script, last));
        let (a, b) = driver.call.unless_stalled(corners).await?;
        Ok(Rect { x: a.x.min(b.x), y: a.y.min(b.y), width: (a.x - b.x).abs(), height: (a.y - b.y).abs() })
    };
    Ok(target::retry(driver, target, measure).await?.1)
}
