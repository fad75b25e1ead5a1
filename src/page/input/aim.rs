//! Finds a point at which the pointer reaches an element, and takes the pointer there.

use chromiumoxide::cdp::browser_protocol::input::{DispatchMouseEventParams, DispatchMouseEventType, MouseButton};

use super::{
    Driver,
    found::{Attempt, Found, not_yet},
    geometry,
};
use crate::{
    error::{Error, Result},
    page::{
        op::{Button, Point},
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
        if driver.call.has_site_rules() && step != AimStep::Chosen {
            let at = Point { x: point.x, y: point.y };
            if let Some(frame) = driver.call.unless_stalled(found.script.frame_at(at)).await? {
                driver.call.require_allowed_frame(&found.script, frame).await?;
            }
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

pub async fn move_onto(driver: Driver<'_>, found: &Found, point: Point, description: &str) -> Result<()> {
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
