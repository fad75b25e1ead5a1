//! Brings the pointer to an element: aiming, hovering and scrolling.

use chromiumoxide::cdp::browser_protocol::input::{DispatchMouseEventParams, DispatchMouseEventType, MouseButton};
use futures::future::try_join;

use super::{
    Done, Driver, geometry,
    target::{self, Attempt, Found, not_yet},
};
use crate::{
    error::{Error, Result},
    page::{
        op::{Button, Point, Rect, Spot, Target},
        report::{Deed, Detail, Pixels},
        script::answers::{Aim, AimStep, HoverMiss, Intent, Pointed},
    },
};

pub fn mouse(kind: DispatchMouseEventType, at: Point, button: Option<Button>, count: u8) -> DispatchMouseEventParams {
    let (button, held) = match button {
        None => (MouseButton::None, 0),
        Some(Button::Left) => (MouseButton::Left, 1),
        Some(Button::Right) => (MouseButton::Right, 2),
        Some(Button::Middle) => (MouseButton::Middle, 4),
    };
    let held = if kind == DispatchMouseEventType::MouseReleased { 0 } else { held };
    DispatchMouseEventParams {
        button: Some(button),
        buttons: Some(held),
        click_count: Some(count.into()),
        force: (held > 0).then_some(0.5),
        ..DispatchMouseEventParams::new(kind, at.x, at.y)
    }
}

/// Lets go of the left button where that clicks and drops nothing.
pub fn release_off_the_page() -> DispatchMouseEventParams {
    mouse(DispatchMouseEventType::MouseReleased, Point { x: -1.0, y: -1.0 }, Some(Button::Left), 0)
}

pub async fn move_to(driver: Driver<'_>, to: Point, held: Option<Button>) -> Result<()> {
    driver.call.unless_stalled(driver.tab.session.call(mouse(DispatchMouseEventType::MouseMoved, to, held, 0))).await
}

pub struct Aimed {
    /// In the tab's viewport.
    pub point: Point,
    pub element: Pointed,
    /// It is an option, which aiming has chosen: there is nothing left to press.
    pub is_chosen: bool,
}

/// Finds a point at which the pointer reaches the element.
pub async fn aim(
    driver: Driver<'_>,
    found: &Found,
    attempt: Attempt,
    highlight: bool,
    intent: Intent,
) -> Result<Aimed> {
    let ask = || async {
        let aimed = found.script.aim(found.id, attempt.number, attempt.waited.as_millis(), intent, highlight);
        let Aim { step, point, element } = driver.call.unless_stalled(aimed).await?;
        // A frame has then scrolled the page around it. The browser routes input by what that has last drawn.
        if found.script.parent.is_some() && attempt.number > 0 {
            driver.call.next_frame().await?;
            driver.call.next_frame().await?;
        }
        let point = driver.call.unless_stalled(geometry::to_viewport(&found.script, point)).await?;
        Ok::<_, Error>((step, point, element))
    };
    let (mut step, mut point, mut element) = ask().await?;
    if step == AimStep::Hover {
        move_to(driver, point, None).await?;
        (step, point, element) = ask().await?;
    }
    if step == AimStep::Hover {
        return Err(not_yet(format!("{} is hidden", element.description)));
    }
    // No script can see through frames, but the hover state shows where the browser sends the pointer.
    if found.script.parent.is_some() && step == AimStep::Ready {
        move_onto(driver, found, point, &element.description).await?;
    }
    Ok(Aimed { point, element, is_chosen: step == AimStep::Chosen })
}

/// Leaves the pointer on an element, for what that reveals.
pub async fn rest_on(driver: Driver<'_>, found: &Found) -> Result<()> {
    let aimed = aim(driver, found, Attempt::default(), false, Intent::Point).await?;
    move_to(driver, aimed.point, None).await
}

async fn move_onto(driver: Driver<'_>, found: &Found, point: Point, description: &str) -> Result<()> {
    move_to(driver, point, None).await?;
    if driver.call.unless_stalled(found.script.hover_miss(found.id)).await?.is_none() {
        return Ok(());
    }
    let mut problem = format!("{description} is out of the pointer's reach");
    let frames = found.script.and_ancestors().filter_map(|script| script.parent.as_ref());
    let outer: Vec<_> = frames.map(|parent| (&*parent.script, parent.owner_id)).collect();
    for (script, id) in [(&*found.script, found.id)].into_iter().chain(outer) {
        if let Some(HoverMiss { cover: Some(cover) }) = driver.call.unless_stalled(script.hover_miss(id)).await? {
            problem = format!("{description} is covered by {cover}");
        }
    }
    Err(not_yet(problem))
}

/// Begins an action on whatever is drawn at a point.
pub async fn at_point(driver: Driver<'_>, point: Point) -> Result<(Done, Pointed)> {
    let script = driver.call.main_script().await?;
    let element = driver.call.unless_stalled(script.describe_point(point)).await?;
    driver.call.note_input();
    Ok((Done { script, deed: Deed { target: Some(element.description.clone()), ..Deed::default() } }, element))
}

pub async fn hover(driver: Driver<'_>, spot: &Spot) -> Result<Done> {
    let target = match spot {
        Spot::On(target) => target,
        Spot::At(point) => {
            let (done, _) = at_point(driver, *point).await?;
            return move_to(driver, *point, None).await.map(|()| done);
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
    Ok(found.done(&description))
}

pub async fn scroll(driver: Driver<'_>, target: Option<&Target>, by: Option<Point>) -> Result<Done> {
    let call = driver.call;
    call.note_input();
    let (script, scrolled) = match target {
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
    if (by.is_some() || target.is_none()) && scrolled.scrolled == Pixels::default() {
        driver.tab.note("Nothing moved: there is no more to scroll that way.");
    }
    Ok(Done { script, deed: Deed::default().with(Detail::Scrolled(scrolled)) })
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
