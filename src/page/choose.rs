//! Selects, checkboxes and radios, checked after the page has had its say.

use futures::{FutureExt, future::try_join};
use serde::Deserialize;
use serde_json::{Value, json};

use super::{
    Driver,
    capture::{Capture, Effort},
    op::{Button, Target},
    outcome::Done,
    target::Found,
};
use crate::error::{Code, Error, Result};

#[derive(Deserialize)]
struct Selected {
    id: u64,
    value: String,
    description: String,
    /// These two come where the choice left no trace. They are final if no script heard it either.
    readback: Option<Vec<String>>,
    capture: Option<Capture>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Toggle {
    id: u64,
    state: Value,
    is_radio: bool,
    description: String,
}

impl Driver<'_> {
    pub(super) async fn select(
        &self,
        target: &Target,
        value: Option<String>,
        label: Option<String>,
    ) -> Result<(Value, Effort)> {
        let (value, label) = (&value, &label);
        let mut attempts = 0;
        loop {
            let step = |found: Found, _| async move {
                self.note_input();
                let along = found.world.capture_along(found.world.may_be_deaf());
                let request = json!({"id": found.id, "value": value, "label": label, "highlight": target.highlight, "along": along});
                let is_deaf = found.world.is_deaf().map(Ok);
                self.answered(try_join(is_deaf, found.world.call::<Selected>("selectOption", request))).await
            };
            let (found, (is_deaf, selected)) = self.on_target(target, step).await?;
            attempts += 1;
            let is_inert = is_deaf && selected.capture.is_some_and(|capture| self.absorb(&found.world, capture));
            let mut fields = self.done(&found, &selected.description).fields;
            self.settle((!is_inert).then_some(&found.world)).await;
            let expected = vec![selected.value];
            // Where the choice took the page away, the value is the one that it left with.
            let readback = match is_inert {
                true => selected.readback,
                false => self.ask_after(&found.world, "readSelect", json!({"id": selected.id})).await?.flatten(),
            };
            match readback {
                Some(readback) if readback != expected && attempts == 2 => {
                    let message = format!(
                        "The page undid the choice in {}. Do not repeat it; see readback.",
                        selected.description
                    );
                    return Err(Code::WriteMismatch
                        .because(message)
                        .with("expected", expected)
                        .with("readback", readback)
                        .with("attempts", attempts));
                }
                Some(readback) if readback != expected => {}
                _ => {
                    fields["values"] = json!(expected);
                    return Ok((fields, Effort::spared_if(is_inert)));
                }
            }
        }
    }

    pub(super) async fn check(&self, target: &Target, checked: bool, value: Option<String>) -> Result<(Value, Effort)> {
        let value = &value;
        let step = |found: Found, attempt| async move {
            let toggle: Toggle = self.ask(&found.world, "findToggle", json!({"id": found.id, "value": value})).await?;
            if toggle.state == checked {
                return Ok((toggle, true));
            }
            if toggle.is_radio && !checked {
                return Err(Error::invalid(
                    "checked",
                    format!("{} cannot be unchecked. Check another of its group.", toggle.description),
                ));
            }
            let found = Found { id: toggle.id, ..found };
            let mut clicked = self.click_found(&found, attempt, target, Button::Left, 1).await?;
            // From the mixed state a click leads to only one of the other two.
            if toggle.state == "mixed"
                && self.ask_after::<Value>(&found.world, "toggleState", json!({"id": toggle.id})).await?
                    == Some(json!(!checked))
            {
                clicked.is_inert &= self.click_found(&found, attempt, target, Button::Left, 1).await?.is_inert;
            }
            Ok((toggle, clicked.is_inert))
        };
        let (found, (toggle, is_inert)) = self.on_target(target, step).await?;
        let done = Done { is_inert, ..self.done(&found, &toggle.description) };
        let (mut fields, effort) = if toggle.state == checked {
            (done.fields, Effort::Quick)
        } else {
            self.settled(done, Effort::Quick).await
        };
        fields["checked"] = match self
            .ask_after::<Option<Value>>(&found.world, "toggleState", json!({"id": toggle.id}))
            .await?
            .flatten()
        {
            Some(state) if state == checked => state,
            None => json!("unknown"),
            Some(state) => {
                let message = format!(
                    "{} was clicked, but the page kept it as it was. Take a snapshot to see why.",
                    toggle.description
                );
                return Err(Code::WriteMismatch
                    .because(message)
                    .with("expected", checked)
                    .with("readback", state)
                    .with("attempts", 1));
            }
        };
        Ok((fields, effort))
    }
}
