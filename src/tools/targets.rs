//! The parameters that name an element or a point.

use super::{
    args::Args,
    param::{
        Kind::{Flag, Number, Ordinal},
        MAX_COORDINATE, Mode, Param, Role, SHORT_TEXT, param,
    },
};
use crate::{
    error::{Error, Result},
    page::{
        ids::Ref,
        op::{Locator, Point, Spot, Target, Within},
    },
};

pub const TARGET_OPTIONS: &[Param] = &[
    param("fallback", Flag, "Recover a redrawn ref").or("true").bridge(),
    param("highlight", Flag, "Ring the element").or("true").bridge(),
];
pub const WITHIN: Param = param("within", SHORT_TEXT, "").with_role(Role::Scope);
pub const TARGET: &[Param] = &[
    param("target", SHORT_TEXT, "Ref, label, text or CSS").with_role(Role::Target),
    WITHIN,
    param("nth", Ordinal, "").with_role(Role::Ordinal).for_steps(),
    param("ref", SHORT_TEXT, "").with_role(Role::Locator).naming_the_target(),
    param("css", SHORT_TEXT, "").with_role(Role::Locator).private(),
    param("selector", SHORT_TEXT, "CSS").bridge().read_as("css").naming_the_target(),
    param("role", SHORT_TEXT, "").with_role(Role::Locator).naming_the_target(),
    param("name", SHORT_TEXT, "").with_role(Role::Name),
    param("exact", Flag, ""),
    param("fallback", Flag, "").private(),
    TARGET_OPTIONS[0],
    TARGET_OPTIONS[1],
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

    fn ref_in(&self, key: &str, text: &str) -> Option<Ref> {
        Ref::parse(text).filter(|_| !self.is_literal(key))
    }

    fn aimed(&self, locator: Locator) -> Target {
        Target {
            within: self
                .text("within")
                .map(|text| self.ref_in("within", &text).map_or(Within::Text(text), Within::Ref)),
            nth: self.optional("nth"),
            exact: self.flag("exact") || self.is_in_job(),
            fallback: self.optional("fallback").unwrap_or(true),
            highlight: self.flag("highlight"),
            is_drafted: !self.is_in_job(),
            ..Target::new(locator)
        }
    }

    /// A ref, a selector or a visible text.
    fn loose_target(&self, key: &str, text: String) -> Target {
        self.aimed(match self.ref_in(key, &text) {
            Some(reference) => Locator::Ref(reference),
            None if self.is_literal(key) => Locator::Text(text),
            None => Locator::Any(text),
        })
    }

    /// A point as "x,y", or else a target.
    pub fn loose_spot(&self, key: &str, text: String) -> Spot {
        let pixels = |number: &str| number.trim().parse().ok().filter(|pixels: &f64| pixels.abs() <= MAX_COORDINATE);
        let point = text.split_once(',').and_then(|(x, y)| Some(Point { x: pixels(x)?, y: pixels(y)? }));
        point.filter(|_| !self.is_literal(key)).map_or_else(|| Spot::On(self.loose_target(key, text)), Spot::At)
    }

    fn no_single_target(&self) -> Error {
        let ways = match self.mode {
            Mode::Private => "ref, css or role (with name), or target",
            Mode::Bridge => "ref, target or selector, or role (with name)",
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
        let mut targets = locators
            .into_iter()
            .flatten()
            .map(|locator| self.aimed(locator))
            .chain(self.text("target").map(|text| self.loose_target("target", text)));
        match (targets.next(), targets.next()) {
            (None, _) if self.text("within").is_some() => Err(Error::invalid("within", "needs a target beside it.")),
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
