//! The arguments that both modes read alike: targets, points, choices and conditions.

use super::args::Args;
use crate::{
    error::{Error, Result},
    page::{
        Chord,
        op::{
            Action, Button, Condition, Destination, Locator, Navigation, Op, Point, Readiness, Ref, SnapshotRequest,
            Spot, Target, Wait, Write,
        },
    },
    request::Request,
};

impl Args<'_> {
    /// Only the bridge's tools have `highlight`.
    fn ways_to_target(&self) -> &'static str {
        if self.values.contains_key("highlight") { "ref, target or selector" } else { "ref, css or role (with name)" }
    }

    fn reference(&self) -> Result<Option<Ref>> {
        let parse = |text: String| {
            Ref::parse(&text).ok_or_else(|| Error::invalid("ref", "must be a ref from a snapshot, such as e7 or f1e8."))
        };
        self.text("ref").map(parse).transpose()
    }

    fn aimed(&self, locator: Locator) -> Target {
        Target { locator, fallback: self.optional("fallback").unwrap_or(true), highlight: self.flag("highlight") }
    }

    /// A ref, a selector or a visible text.
    pub fn loose_target(&self, name: &str) -> Option<Target> {
        self.text(name).map(|text| self.aimed(Ref::parse(&text).map_or(Locator::Any(text), Locator::Ref)))
    }

    fn one_target(&self, by_text: Option<String>) -> Result<Option<Target>> {
        let (role, name) = (self.text("role"), self.optional::<String>("name"));
        if role.is_none() && self.text("name").is_some() {
            return Err(Error::invalid("name", "needs role beside it."));
        }
        let locators = [
            self.reference()?.map(Locator::Ref),
            self.text("css").or_else(|| self.text("selector")).map(Locator::Css),
            role.map(|role| Locator::Role { role: role.to_lowercase(), name }),
            by_text.map(Locator::Text),
        ];
        let mut targets =
            locators.into_iter().flatten().map(|locator| self.aimed(locator)).chain(self.loose_target("target"));
        match (targets.next(), targets.next()) {
            (target, None) => Ok(target),
            _ => Err(self.no_single_target()),
        }
    }

    fn no_single_target(&self) -> Error {
        Error::invalid("target", format!("give exactly one of {}.", self.ways_to_target()))
    }

    pub fn optional_target(&self) -> Result<Option<Target>> {
        self.one_target(None)
    }

    pub fn target(&self) -> Result<Target> {
        self.place(None).map(|spot| match spot {
            Spot::On(target) => target,
            Spot::At(point) => self.aimed(Locator::At(point)),
        })
    }

    pub fn spot(&self) -> Result<Spot> {
        self.place(self.text("text"))
    }

    fn place(&self, by_text: Option<String>) -> Result<Spot> {
        match (self.one_target(by_text)?, self.optional("x"), self.optional("y")) {
            (Some(target), None, None) => Ok(Spot::On(target)),
            (None, Some(x), Some(y)) => Ok(Spot::At(Point { x, y })),
            (None, None, None) => Err(self.no_single_target()),
            _ => Err(Error::invalid("x, y", "give both, and no target beside them.")),
        }
    }

    pub fn click(&self, button: Button, count: u8) -> Result<Request> {
        self.act(Action::Click { spot: self.spot()?, button, count })
    }

    pub fn navigate(&self, to: Destination) -> Result<Request> {
        self.page(Op::Navigate(Navigation { to, until: self.optional("wait").unwrap_or(Readiness::DomContentLoaded) }))
    }

    pub fn snapshot(&self) -> Result<Request> {
        self.page(Op::Snapshot(SnapshotRequest {
            mode: self.get("mode")?,
            find: self.text("find"),
            subtree: self.reference()?,
            offset: self.optional("offset").unwrap_or(0),
            max_lines: self.optional("maxNodes").filter(|&lines| lines > 0),
            frames: self.optional("frames").unwrap_or(true),
        }))
    }

    pub fn typing(&self) -> Result<Request> {
        let key_delay = Some(self.millis("delay").unwrap_or_default());
        self.page(Op::Write(Write {
            target: self.optional_target()?,
            text: self.get("text")?,
            replace: false,
            key_delay,
        }))
    }

    pub fn press(&self) -> Result<Request> {
        let chord: String = self.get("key")?;
        Chord::parse(&chord)?;
        self.act(Action::Press { target: self.optional_target()?, chord })
    }

    pub fn select(&self) -> Result<Request> {
        // An option's value may really be empty, but not beside a label.
        let (value, label) = match (self.optional::<String>("value"), self.text("label")) {
            (value, Some(label)) if value.as_ref().is_none_or(String::is_empty) => (None, Some(label)),
            (Some(value), None) => (Some(value), None),
            _ => return Err(Error::invalid("value, label", "give exactly one of them.")),
        };
        self.act(Action::Select { target: self.target()?, value, label })
    }

    pub fn scroll(&self) -> Result<Request> {
        let (x, y) = (self.optional("x"), self.optional("y"));
        let by = x.or(y).map(|_| Point { x: x.unwrap_or(0.0), y: y.unwrap_or(0.0) });
        self.act(Action::Scroll { target: self.optional_target()?, by })
    }

    pub fn drag(&self) -> Result<Request> {
        let end = |name| {
            self.loose_target(name).ok_or_else(|| Error::invalid(name, "must be a ref, a selector or a visible text."))
        };
        self.act(Action::Drag { from: end("from")?, to: end("to")?, steps: self.get("steps")? })
    }

    pub fn wait(&self, timeout: &str) -> Result<Request> {
        let gone = self.text("gone").filter(|gone| gone != "false");
        let shown = gone.as_deref() != Some("true");
        let elements = self
            .text("css")
            .or_else(|| self.text("selector"))
            .map(Locator::Css)
            .into_iter()
            .chain(self.reference()?.map(Locator::Ref));
        let mut conditions: Vec<_> = elements.map(|locator| Condition::Element { locator, shown }).collect();
        conditions.extend(self.text("text").map(|text| Condition::Text { text, shown }));
        conditions.extend(gone.filter(|_| shown).map(|text| Condition::Text { text, shown: false }));
        conditions.extend(self.text("url").map(Condition::Url));
        conditions.extend(self.flag("load").then_some(Condition::Loaded));
        conditions.extend(self.flag("idle").then_some(Condition::Idle));
        if conditions.is_empty() {
            return Err(Error::invalid(
                "text",
                "give something to wait for: text, gone, a selector, url, load or idle.",
            ));
        }
        self.page(Op::Wait(Wait { conditions, timeout: self.millis(timeout) }))
    }
}
