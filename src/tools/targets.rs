//! The parameters that name an element or a point.

use super::{
    args::Args,
    param::{
        Kind::{Flag, Number},
        Mode, Param, SHORT_TEXT, param,
    },
};
use crate::{
    error::{Error, Result},
    page::{
        ids::Ref,
        op::{Locator, Point, Spot, Target},
    },
};

pub const MANNER: &[Param] = &[
    param("fallback", Flag, "Recover a redrawn ref").or("true").bridge(),
    param("highlight", Flag, "Ring the element").or("true").bridge(),
];
pub const TARGET: &[Param] = &[
    param("ref", SHORT_TEXT, "From a snapshot").naming_the_target(),
    param("target", SHORT_TEXT, "A ref, a CSS selector or visible text"),
    param("css", SHORT_TEXT, "").private(),
    param("selector", SHORT_TEXT, "CSS").bridge().read_as("css").naming_the_target(),
    param("role", SHORT_TEXT, "").private(),
    param("name", SHORT_TEXT, "Exact, with role").private(),
    param("fallback", Flag, "Recover a redrawn ref").private(),
    MANNER[0],
    MANNER[1],
];
pub const POINT: &[Param] = &[param("x", Number, "").naming_the_target(), param("y", Number, "")];
pub const POINT_IN_BRIDGE: &[Param] = &[POINT[0].bridge(), POINT[1].bridge()];
/// For the pointer tools, whose `text` is free to name a target.
pub const BY_TEXT: &[Param] = &[param("text", SHORT_TEXT, "Visible text").bridge().read_as("by_text")];

impl Args<'_> {
    pub fn reference(&self) -> Result<Option<Ref>> {
        let parse = |text: String| {
            Ref::parse(&text).ok_or_else(|| Error::invalid("ref", "must be a ref from a snapshot, such as e7 or f1e8."))
        };
        self.text("ref").map(parse).transpose()
    }

    fn aimed(&self, locator: Locator) -> Target {
        Target { locator, fallback: self.optional("fallback").unwrap_or(true), highlight: self.flag("highlight") }
    }

    /// A ref, a selector or a visible text.
    pub fn loose_target(&self, key: &str) -> Option<Target> {
        self.text(key).map(|text| self.aimed(Ref::parse(&text).map_or(Locator::Any(text), Locator::Ref)))
    }

    fn no_single_target(&self) -> Error {
        let ways = match self.mode {
            Mode::Private => "ref, css or role (with name)",
            Mode::Bridge => "ref, target or selector",
        };
        Error::invalid("target", format!("give exactly one of {ways}."))
    }

    pub fn optional_target(&self) -> Result<Option<Target>> {
        let (role, name) = (self.text("role"), self.optional::<String>("name"));
        if role.is_none() && self.text("name").is_some() {
            return Err(Error::invalid("name", "needs role beside it."));
        }
        let locators = [
            self.reference()?.map(Locator::Ref),
            self.text("css").map(Locator::Css),
            role.map(|role| Locator::Role { role: role.to_lowercase(), name }),
            self.text("by_text").map(Locator::Text),
        ];
        let mut targets =
            locators.into_iter().flatten().map(|locator| self.aimed(locator)).chain(self.loose_target("target"));
        match (targets.next(), targets.next()) {
            (target, None) => Ok(target),
            _ => Err(self.no_single_target()),
        }
    }

    /// An element, which may be given as whatever is drawn at a point.
    pub fn target(&self) -> Result<Target> {
        self.spot().map(|spot| match spot {
            Spot::On(target) => target,
            Spot::At(point) => self.aimed(Locator::At(point)),
        })
    }

    pub fn spot(&self) -> Result<Spot> {
        match (self.optional_target()?, self.optional("x"), self.optional("y")) {
            (Some(target), None, None) => Ok(Spot::On(target)),
            (None, Some(x), Some(y)) => Ok(Spot::At(Point { x, y })),
            (None, None, None) => Err(self.no_single_target()),
            _ => Err(Error::invalid("x, y", "give both, and no target beside them.")),
        }
    }
}
