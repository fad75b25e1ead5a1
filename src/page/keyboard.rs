//! Key presses, sent only while the right element has the focus.

use std::time::Duration;

use chromiumoxide::cdp::browser_protocol::input::InsertTextParams;
use futures::future::try_join_all;
use serde::Deserialize;
use serde_json::{Value, json};
use unicode_segmentation::UnicodeSegmentation;

use super::{Driver, keys::Chord, op::Target, outcome::Done, secrets::MASK, target::Found, world::World};
use crate::{
    error::{Code, Result},
    platform::Os,
};

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Holder {
    id: u64,
    is_frame: bool,
}

#[derive(Deserialize)]
struct Focus {
    focused: bool,
    /// The last key was swallowed, because the focus had already left.
    blocked: bool,
    holder: String,
}

impl Driver<'_> {
    pub(super) async fn send_chord(&self, chord: &Chord) -> Result<()> {
        let replies: Vec<_> =
            chord.events(Os::CURRENT).into_iter().map(|event| self.page.session.call(event)).collect();
        match self.answered(try_join_all(replies)).await {
            Err(error) if !error.transient => Err(error),
            _ => Ok(()),
        }
    }

    pub(super) async fn insert_text(&self, text: &str) -> Result<()> {
        self.answered(self.page.session.call(InsertTextParams::new(text))).await.map(drop)
    }

    /// The focused element, in whichever frame. Its id is 0 where only the document has the focus.
    pub(super) async fn focused(&self) -> Result<Found> {
        let mut world = self.main_world().await?;
        loop {
            match self.ask::<Option<Holder>>(&world, "focusHolder", Value::Null).await? {
                Some(Holder { id, is_frame: true }) => world = self.answered(self.child_world(&world, id)).await?,
                holder => return Ok(Found { world, id: holder.map_or(0, |holder| holder.id), recovered: None }),
            }
        }
    }

    pub(super) async fn press(&self, target: Option<&Target>, chord: &str) -> Result<Done> {
        let chord = Chord::parse(chord)?;
        let _caught = self.catch_file_chooser();
        let done = match target {
            Some(target) => {
                let focus = |found: Found, _| async move {
                    self.ask::<String>(
                        &found.world,
                        "focusForKey",
                        json!({"id": found.id, "highlight": target.highlight}),
                    )
                    .await
                };
                let (found, description) = self.on_target(target, focus).await?;
                self.done(&found, &description)
            }
            None => {
                let world = self.focused().await?.world;
                self.ask::<()>(&world, "beginAction", Value::Null).await?;
                Done::new(world, json!({}))
            }
        };
        self.note_input();
        self.send_chord(&chord).await?;
        if target.is_some() && self.ask_after(&done.world, "liftKeyGuard", Value::Null).await? == Some(true) {
            return Err(Code::FocusLost.because(
                "The focus moved before the key arrived, so the key was withheld. Take a snapshot and try again.",
            ));
        }
        Ok(done)
    }

    /// Types into the field that `openField` guards, and stops as soon as the focus leaves it.
    pub(super) async fn type_text(&self, world: &World, text: &str, delay: Duration, is_password: bool) -> Result<()> {
        let mut last = 0;
        for (at, grapheme) in text.grapheme_indices(true).chain([(text.len(), "")]) {
            if at > 0 && !grapheme.is_empty() && !delay.is_zero() {
                tokio::time::sleep(delay).await;
            }
            let focus = self.ask_after::<Focus>(world, "checkFocus", Value::Null).await?;
            let typed = if focus.as_ref().is_some_and(|focus| focus.blocked) { last } else { at };
            if typed < text.len() && focus.as_ref().is_none_or(|focus| !focus.focused || focus.blocked) {
                let count = text[..typed].chars().count();
                let error = match focus {
                    Some(Focus { holder, .. }) => Code::FocusStolen.because(format!("The focus moved to {holder} after {count} characters, and no more were sent. Take a snapshot, then type `remaining` where it belongs.")),
                    None => Code::FocusUnverifiable.because(format!("The field's document went away after {count} characters. Take a new snapshot.")),
                };
                return Err(error
                    .with("typedSoFar", count)
                    .with("remaining", if is_password { MASK } else { &text[typed..] }));
            }
            let mut chars = grapheme.chars();
            match (chars.next(), chars.next()) {
                (None, _) => {}
                (Some(c), None) if c == '\n' || (!c.is_control() && c.len_utf16() == 1) => {
                    self.send_chord(&Chord::typing(c)).await?
                }
                // Emoji and combining sequences come from an input method, not from one key.
                _ => self.insert_text(grapheme).await?,
            }
            last = at;
        }
        Ok(())
    }
}
