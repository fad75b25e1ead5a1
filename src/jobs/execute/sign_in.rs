//! What a run knows of the secrets that it has typed. An account often locks after three wrong passwords.

use std::{collections::HashMap, time::SystemTime};

use tokio::sync::Mutex;
use url::Url;

use crate::{
    jobs::definition::step::ReadyStep,
    page::op::{Action, Op, Target, Write},
    secrets::{Kind, StoredSecret},
    sync::Shared,
};

/// A secret that was typed, after which nothing has yet shown that it was taken.
struct Unproven {
    name: String,
    field: Option<Target>,
    was_sent: bool,
}

#[derive(Default)]
struct Secrets {
    unproven: Vec<Unproven>,
    turned_down: Option<String>,
    /// When each one-time code that was typed gives way to the next.
    next_codes: HashMap<String, SystemTime>,
}

#[derive(Default)]
pub struct SignIn {
    secrets: Shared<Secrets>,
    /// Where the first `setup` ended. One tab at a time runs `setup`, and holds this meanwhile.
    pub home: Mutex<Option<String>>,
}

pub fn secret_of(ready: &ReadyStep) -> Option<&str> {
    if let Some(Op::Act(Action::Write(Write { secret, .. }), _)) = ready.op() { secret.as_deref() } else { None }
}

impl SignIn {
    pub fn turned_down(&self) -> Option<String> {
        self.secrets.lock().turned_down.clone()
    }

    pub fn next_code_at(&self, name: &str) -> Option<SystemTime> {
        self.secrets.lock().next_codes.get(name).copied()
    }

    /// For a step that has worked. One that uses the row shows that the sign-in before it did too.
    pub fn note_step(&self, ready: &ReadyStep, uses_row: bool, stored: &[StoredSecret]) {
        let secrets = &mut *self.secrets.lock();
        if let Some(secret) = stored.iter().find(|secret| secret_of(ready) == Some(&secret.name)) {
            secrets.next_codes.extend(secret.next_code_at().map(|at| (secret.name.clone(), at)));
            secrets.unproven.retain(|earlier| earlier.name != secret.name);
            secrets.unproven.push(Unproven {
                name: secret.name.clone(),
                field: ready.target().cloned(),
                was_sent: false,
            });
        } else if uses_row && ready.target().is_some() {
            secrets.unproven.retain(|secret| !secret.was_sent);
        } else if ready.may_send() && !ready.op().is_some_and(|op| op.sets_value() || matches!(op, Op::Navigate(_))) {
            secrets.unproven.iter_mut().for_each(|secret| secret.was_sent = true);
        }
    }

    pub fn note_success(&self) {
        self.secrets.lock().unproven.clear();
    }

    /// The browser answers a site's challenge with the secret that has a user, each time that it is asked.
    pub fn note_unauthorized(&self, url: &str, stored: &[StoredSecret]) {
        let origin = Url::parse(url).map(|url| url.origin().ascii_serialization()).unwrap_or_default();
        let answers =
            |secret: &&StoredSecret| secret.site == origin && matches!(secret.kind, Kind::Password { user: Some(_) });
        stored.iter().find(answers).into_iter().for_each(|secret| self.note_turned_down(&secret.name));
    }

    /// The latest first, each with its field. Where the page shows that field again, it was turned down.
    pub fn in_doubt(&self) -> Vec<(String, Option<Target>)> {
        self.secrets
            .lock()
            .unproven
            .iter()
            .rev()
            .filter(|secret| secret.was_sent)
            .map(|secret| (secret.name.clone(), secret.field.clone()))
            .collect()
    }

    pub fn note_turned_down(&self, name: &str) {
        self.secrets.lock().turned_down.get_or_insert(name.into());
    }
}
