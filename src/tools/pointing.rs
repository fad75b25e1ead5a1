//! The tools that use the pointer.

use super::{
    args::{Args, TAB},
    param::{
        Kind::{self, Choice, Flag, List, Number, Whole},
        Param, Role, SHORT_TEXT, param,
    },
    targets::{BY_TEXT, POINT, TARGET, TARGET_OPTIONS, WITHIN},
    tool::{
        Effect::{Destructive, Harmless},
        Tool, tool,
    },
};
use crate::{
    error::{Error, Result},
    page::op::{Action, Button, Click, Drag, Point, Seek, Spot, Wanted},
    request::Request,
};

pub const HOLD: Param = param("hold_ms", Whole(0, 30_000), "");
pub const FOLLOW: Param = param("follow", Flag, "Later steps go to the tab it opens");
const HELD_KEYS: &[Param] =
    &[param("modifiers", List(&Choice(&["Shift", "Control", "Alt", "Meta", "ControlOrMeta"])), ""), HOLD];

pub const TOOLS: &[Tool] = &[
    tool(Destructive, "Click a target, or the point x,y. Returns what changed.", |args| {
        click(args, args.get("button")?, args.optional("count").unwrap_or(1))
    })
    .private("click")
    .bridge("edge_click", "click", &["target"])
    .taking(&[
        TARGET,
        BY_TEXT,
        POINT,
        &[
            param("button", Choice(&["left", "right", "middle"]), "").or("left"),
            param("count", Whole(1, 3), "").or("1").private(),
FOLLOW,
        ],
        HELD_KEYS,
        TAB,
    ]),
    tool(Destructive, "Double-click.", |args| click(args, Button::Left, 2))
        .bridge("edge_dblclick", "dblclick", &["target"])
        .taking(&[TARGET, BY_TEXT, POINT, HELD_KEYS, TAB]),
    tool(Destructive, "Right-click.", |args| click(args, Button::Right, 1))
        .bridge("edge_rightclick", "rightclick", &["target"])
        .taking(&[TARGET, BY_TEXT, POINT, HELD_KEYS, TAB]),
    tool(Harmless, "Move the pointer onto a target, or to x,y.", |args| args.act(Action::Hover(args.spot()?)))
        .private("hover")
        .bridge("edge_hover", "hover", &["target"])
        .taking(&[TARGET, BY_TEXT, POINT, TAB]),
    tool(
        Harmless,
        "Scroll a target or the page by x,y pixels or until a text shows, or bring a target into view. Actions scroll by themselves.",
        scroll,
    )
    .private("scroll")
    .bridge("edge_scroll", "scroll", &["target"])
    .taking(&[
        TARGET,
        &[
            param("x", Number, ""),
            param("y", Number, ""),
            param("until", SHORT_TEXT, "").with_role(Role::Phrase),
            param("timeout_ms", Whole(1, 120_000), "").or("30000"),
        ],
        TAB,
    ]),
    tool(Destructive, "Drag or draw. Each place is a ref, a text, a selector or \"x,y\".", drag)
        .private("drag")
        .bridge("edge_drag", "drag", &["from", "to"])
        .taking(&[
            &[
                param("from", Kind::Spot, "").with_role(Role::End).required(),
                param("to", Kind::Spot, "").with_role(Role::End),
                param("dx", Number, "From to, or else from from"),
                param("dy", Number, ""),
                param("via", List(&Kind::Spot), ""),
                param("steps", Whole(1, 200), "").or("10"),
                WITHIN,
 param("exact", Flag, ""),
],
            TARGET_OPTIONS,
            TAB,
        ]),
];

fn click(args: &Args, button: Button, count: u8) -> Result<Request> {
    let (modifiers, hold) = (args.optional("modifiers").unwrap_or_default(), args.optional_millis("hold_ms"));
    let spot = match args.spot()? {
        Spot::On(target) => Spot::On(target.wanting(Wanted::Pressable)),
        point => point,
    };
    args.act(Action::Click { spot, click: Click { button, count, modifiers, hold, ..Click::PLAIN } })
}

/// A distance of which one part may be left out.
fn distance(args: &Args, across: &str, down: &str) -> Option<Point> {
    let (x, y) = (args.optional(across), args.optional(down));
    x.or(y).map(|_| Point { x: x.unwrap_or(0.0), y: y.unwrap_or(0.0) })
}

fn scroll(args: &Args) -> Result<Request> {
    let (target, by) = (args.optional_target()?, distance(args, "x", "y"));
    args.act(match args.text("until") {
        Some(text) => Action::Seek(Seek { target, text, way: by, timeout: args.millis("timeout_ms")? }),
        None => Action::Scroll { target, by },
    })
}

fn drag(args: &Args) -> Result<Request> {
    let spot = |key| args.text(key).map(|text| args.loose_spot(key, text));
    let from = spot("from").ok_or_else(|| Error::invalid("from", format!("must be {}.", Kind::Spot.allowed())))?;
    let via: Vec<String> = args.optional("via").unwrap_or_default();
    let (to, offset) = (spot("to"), distance(args, "dx", "dy"));
    if to.is_none() && offset.is_none() && via.is_empty() {
        return Err(Error::invalid("to", "is required, unless dx or dy is given."));
    }
    let via = via.into_iter().map(|text| args.loose_spot("via", text)).collect();
    args.act(Action::Drag(Drag { from, via, to, offset: offset.unwrap_or_default(), steps: args.get("steps")? }))
}
