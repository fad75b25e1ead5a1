//! Carries a point out of nested, padded and transformed frames into the tab's viewport.

use chromiumoxide::cdp::browser_protocol::dom::{BackendNodeId, GetBoxModelParams};
use serde::Deserialize;

use crate::{
    error::{Code, Result},
    page::{
        op::Point,
        script::{FrameScript, answers::FramePoint},
    },
};

#[derive(Deserialize)]
struct Measured {
    model: BoxModel,
}

#[derive(Deserialize)]
struct BoxModel {
    content: [f64; 8],
}

/// Where (`u`, `v`) of the unit square lands in a quad given clockwise from its top left, perspective included.
fn project(quad: [f64; 8], u: f64, v: f64) -> Point {
    let [x0, y0, x1, y1, x2, y2, x3, y3] = quad;
    let (skew_x, skew_y) = (x0 - x1 + x2 - x3, y0 - y1 + y2 - y3);
    let area = (x1 - x2) * (y3 - y2) - (x3 - x2) * (y1 - y2);
    let g = (skew_x * (y3 - y2) - (x3 - x2) * skew_y) / area;
    let h = ((x1 - x2) * skew_y - skew_x * (y1 - y2)) / area;
    let along =
        |p0: f64, p1: f64, p3: f64| ((p1 - p0 + g * p1) * u + (p3 - p0 + h * p3) * v + p0) / (g * u + h * v + 1.0);
    Point { x: along(x0, x1, x3), y: along(y0, y1, y3) }
}

pub async fn to_viewport(mut script: &FrameScript, mut point: FramePoint) -> Result<Point> {
    let hidden = || Code::NotActionable.because("its frame is hidden").transient();
    while let Some(parent) = &script.parent {
        let session = &parent.script.session;
        let frame_element =
            GetBoxModelParams { backend_node_id: Some(BackendNodeId::new(parent.owner_node)), ..Default::default() };
        let Measured { model } = session.ask(frame_element).await.map_err(|_| hidden())?;
        let Point { x, y } = project(model.content, point.x / point.width, point.y / point.height);
        if !(x + y).is_finite() {
            return Err(hidden());
        }
        // The quad is already in the viewport of the outermost frame of the parent's process.
        let in_same_process = parent.script.and_ancestors().take_while(|outer| outer.session.id == session.id);
        script = in_same_process.last().unwrap_or(&parent.script);
        point = FramePoint { x, y, ..point };
        if script.parent.is_some() {
            let viewport = script.measure_viewport().await?;
            (point.width, point.height) = (viewport.width, viewport.height);
        }
    }
    Ok(Point { x: point.x, y: point.y })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn points_follow_rotation_and_perspective() {
        assert_eq!(project([100., 0., 100., 200., 0., 200., 0., 0.], 0.25, 0.0), Point { x: 100., y: 50. });
        // The middle of a trapezoid in perspective is where its diagonals cross.
        let middle = project([25., 0., 75., 0., 100., 90., 0., 90.], 0.5, 0.5);
        assert!((middle.x - 50.).abs() < 1e-9 && (middle.y - 30.).abs() < 1e-9);
    }
}
