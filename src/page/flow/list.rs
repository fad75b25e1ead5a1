//! Chooses in a custom list as a person does: open it, find the option, click it, close it, and read what it shows.

use std::time::Duration;

use tokio::time::Instant;

use super::{
    choice_claim::{self as claim, Evidence, Picked, Verdict, folded_count},
    settle::settle,
};
use crate::{
    error::{Code, Error, Result},
    page::{
        ids::ElementId,
        input::{Chord, Driver, click, keyboard, target::Found},
        op::{Choice, Entry, Pace, Place},
        script::{
            FrameScript,
            answers::{CustomList, FoundOption, ListScroll, ListState, MissingOption, OptionSearch, Selection},
        },
    },
    text,
};

pub const DO_NOT_REPEAT: &str = "Do not repeat it; see readback.";
/// Most popups come within a few frames. Any other comes by a timer or a request, which are then waited for.
const QUICK_POPUP: Duration = Duration::from_millis(100);
/// A popup gets this long to go, and its options to come.
const POPUP_WAIT: Duration = Duration::from_millis(700);
/// Options may come from a server, some time after the last key.
const OPTIONS_WAIT: Duration = Duration::from_millis(2500);
const LISTED_OPTIONS: usize = 20;
const MAX_REMOVALS: usize = 200;
/// A list may redraw an option between our finding and clicking it.
const CLICK_TRIES: usize = 3;

#[derive(Clone, Copy)]
struct Chooser<'a> {
    driver: Driver<'a>,
    found: &'a Found,
    script: &'a FrameScript,
    description: &'a str,
    exact: bool,
    /// Where the caller has divided its options itself.
    paths: &'a [Vec<String>],
}

/// One part of an option's path.
#[derive(Clone, Copy)]
struct Step<'a> {
    label: &'a str,
    /// From 0.
    depth: usize,
    is_last: bool,
}

pub struct Chosen {
    /// None where the control does not show whether it holds the choice.
    pub selection: Option<Selection>,
    /// An option was found by a part of its text.
    pub is_partial: bool,
}

pub async fn choose(
    driver: Driver<'_>,
    found: &Found,
    list: &CustomList,
    choice: &Choice,
    exact: bool,
) -> Result<Chosen> {
    let paths = if let Choice::Paths(paths) = choice { &paths[..] } else { &[] };
    let chooser = Chooser { driver, found, script: &found.script, description: &list.description, exact, paths };
    let before = chooser.shown().await?.unwrap_or_default();
    let picked = chooser.replace_selection(&list.labels, &before).await;
    drop(found.script.restore_search());
    let closed = chooser.close().await;
    let (picked, is_partial) = match picked {
        Err(error) if error.code == Code::TargetNotFound => return Err(chooser.telling_of_loss(error, &before).await),
        picked => picked?,
    };
    closed?;
    let (mut verdict, mut shown) = chooser.judge(&picked, &before).await?;
    if let Some(driver) = driver.if_hurried().filter(|_| !matches!(verdict, Verdict::Holds)) {
        Chooser { driver, ..chooser }.rest().await;
        (verdict, shown) = chooser.judge(&picked, &before).await?;
    }
    match verdict {
        Verdict::Holds => {}
        Verdict::HoldsOther => {
            let message = format!("{} does not show the choice.", list.description);
            return Err(Error::mismatch(
                message,
                picked.iter().map(|option| &option.label).collect::<Vec<_>>(),
                shown,
                1,
            )
            .advising(DO_NOT_REPEAT));
        }
        Verdict::Unknown(reason) => {
            let shows =
                if shown.is_empty() { String::new() } else { format!(" It shows {}.", text::quote(&shown.join(", "))) };
            driver.tab.note(format!("The option was clicked, but {reason}, so the choice is not verified.{shows}"));
            return Ok(Chosen { selection: None, is_partial });
        }
    }
    // Many lists act on the press alone, and the choice has been read back.
    driver.tab.state.lock().journal.withdraw_note(click::NO_CLICK_EVENT);
    let held = match list.hidden_select {
        Some(id) => driver.call.unless_left(&found.script, found.script.read_select(id)).await?.flatten(),
        None => None,
    };
    let labels = if picked.len() > 1 { claim::separate(&shown, &picked) } else { shown };
    Ok(Chosen {
        selection: Some(Selection { values: held.map_or_else(|| labels.clone(), |held| held.values), labels }),
        is_partial,
    })
}

fn picked_as(option: &FoundOption) -> Picked {
    Picked { label: option.label.clone(), spellings: option.spellings.clone(), others: option.others.clone() }
}

fn count_of(shown: &[String]) -> usize {
    shown.iter().map(|tag| folded_count(tag).unwrap_or(1)).sum()
}

fn listed(labels: &[String]) -> String {
    let quoted: Vec<_> =
        labels.iter().take(LISTED_OPTIONS).map(|label| text::quote(&text::shorten(label, 40))).collect();
    quoted.join(", ")
}

impl Chooser<'_> {
    async fn state(&self) -> Result<Option<ListState>> {
        match self.driver.call.unless_left(self.script, self.script.list_state()).await {
            Err(error) if error.code == Code::StaleSnapshot => Ok(None),
            state => state,
        }
    }

    async fn shown(&self) -> Result<Option<Vec<String>>> {
        Ok(self.state().await?.and_then(|state| state.shown))
    }

    /// A search that found nothing may have cost the list what it held.
    async fn telling_of_loss(&self, error: Error, before: &[String]) -> Error {
        match self.shown().await {
            Ok(Some(shown)) if !before.iter().all(|choice| shown.contains(choice)) => {
                Error { message: format!("{} It no longer shows {}.", error.message, listed(before)), ..error }
            }
            _ => error,
        }
    }

    /// Also gives what the control shows.
    async fn judge(&self, picked: &[Picked], before: &[String]) -> Result<(Verdict, Vec<String>)> {
        let state = self.state().await?;
        let (is_open, shows_search) =
            state.as_ref().map_or((false, false), |state| (state.is_open && !state.stays_open, state.shows_search));
        let shown = state.and_then(|state| state.shown);
        let verdict = claim::judge(&Evidence { picked, before, shown: shown.as_deref(), is_open, shows_search });
        Ok((verdict, shown.unwrap_or_default()))
    }

    async fn click(&self, id: ElementId) -> Result<()> {
        click::on_part(self.driver, self.found, id, 1).await
    }

    async fn rest(&self) {
        settle(self.driver, Some(&self.found.script)).await;
    }

    /// False where the popup has not come, or gone, in time.
    async fn becomes(&self, open: bool, patience: Duration) -> Result<bool> {
        let deadline = Instant::now() + patience;
        while self.state().await?.is_some_and(|state| state.is_open != open && !state.stays_open) {
            if Instant::now() >= deadline {
                return Ok(false);
            }
            self.driver.call.next_frame().await?;
        }
        Ok(true)
    }

    /// A list that only opens on typing stays closed, and is then searched.
    async fn open(&self) -> Result<()> {
        if let Some(ListState { is_open: false, opener, .. }) = self.state().await? {
            self.click(opener).await?;
            if !self.becomes(true, QUICK_POPUP).await? {
                settle(self.driver.at(Pace::MidBatch), Some(&self.found.script)).await;
            }
        }
        Ok(())
    }

    async fn close(&self) -> Result<()> {
        let call = self.driver.call;
        self.rest().await;
        if self.becomes(false, Duration::ZERO).await? {
            return Ok(());
        }
        if call.unless_left(self.script, self.script.leave_list()).await? == Some(true) {
            keyboard::send_chord(self.driver, &Chord::parse("Escape")?).await?;
        }
        if !self.becomes(false, POPUP_WAIT).await? {
            call.unless_left(self.script, self.script.press_beside_list()).await?;
            self.becomes(false, POPUP_WAIT).await?;
        }
        self.rest().await;
        Ok(())
    }

    /// Also gives whether an option was found by a part of its text.
    async fn replace_selection(&self, labels: &[String], before: &[String]) -> Result<(Vec<Picked>, bool)> {
        let (mut picked, mut is_partial) = (Vec::new(), false);
        for label in labels {
            // Text that anyone may have typed is no sign of a choice.
            let is_there = self.state().await?.is_some_and(|state| {
                let shown = state.shown.unwrap_or_default();
                shown[..shown.len().saturating_sub(state.shows_free_text.into())].contains(label)
            });
            if is_there {
                picked.push(Picked::named(label));
                continue;
            }
            let option = self.pick(label).await?;
            is_partial |= option.is_partial;
            picked.push(picked_as(&option));
        }
        let before = claim::separate(before, &picked);
        for _ in 0..MAX_REMOVALS {
            let state = self.state().await?;
            let is_beside = state.as_ref().is_some_and(|state| state.is_shown_beside);
            let shown = state.and_then(|state| state.shown).unwrap_or_default();
            let choices = claim::separate(&shown, &picked);
            let was_there = |tag: &String| is_beside || before.contains(tag) || count_of(&before) > before.len();
            let is_unwanted = |tag: &&String| {
                was_there(tag) && folded_count(tag).is_none() && !picked.iter().any(|option| option.is_shown_as(tag))
            };
            // A tag may have a comma of its own.
            let whole = |part: &String| {
                shown
                    .iter()
                    .find(|tag| shown.len() > 1 && tag.starts_with(part) && !shown.contains(part))
                    .unwrap_or(part)
                    .clone()
            };
            match choices.iter().find(is_unwanted).map(whole) {
                Some(tag) if count_of(&choices) > picked.len() && self.remove(&tag).await? => self.rest().await,
                _ => break,
            }
            if self.shown().await?.is_none_or(|now| now == shown) {
                break;
            }
        }
        self.remove_folded(&picked, &before).await?;
        Ok((picked, is_partial))
    }

    /// An earlier choice may have gone behind a tag such as "+ 1", where only the list can take it away.
    async fn remove_folded(&self, picked: &[Picked], before: &[String]) -> Result<()> {
        let others = before.iter().chain(picked.last().into_iter().flat_map(|option| &option.others));
        let is_unwanted =
            |label: &&String| folded_count(label).is_none() && !picked.iter().any(|option| option.is_shown_as(label));
        for label in others.filter(is_unwanted).take(MAX_REMOVALS) {
            let shown = self.shown().await?.unwrap_or_default();
            if count_of(&shown) <= picked.len() || shown.iter().all(|tag| folded_count(tag).is_none()) {
                break;
            }
            if self.remove(label).await? {
                self.rest().await;
            }
        }
        Ok(())
    }

    /// False where there is no way to.
    async fn remove(&self, label: &str) -> Result<bool> {
        if let Some(remover) = self.driver.call.unless_stalled(self.script.find_tag_remover(label)).await? {
            return self.click(remover).await.map(|()| true);
        }
        self.open().await?;
        match self.look(Step { label, depth: 0, is_last: true }, Some(ListScroll::Start)).await? {
            OptionSearch::Found(FoundOption { click: Some(id), is_chosen: true, .. }) => {
                self.click(id).await.map(|()| true)
            }
            _ => Ok(false),
        }
    }

    async fn pick(&self, option: &str) -> Result<FoundOption> {
        self.open().await?;
        let whole = Step { label: option, depth: 0, is_last: true };
        let mut path: Vec<_> = match self.paths.iter().find(|path| Choice::label_of(path) == option) {
            Some(path) => path.iter().map(String::as_str).collect(),
            None => option.split('>').map(str::trim).collect(),
        };
        // A label such as "> 100" is no path.
        if path.len() == 1 || path.contains(&"") || matches!(self.look(whole, None).await?, OptionSearch::Found(_)) {
            path = vec![option];
        }
        let step_at = |at: usize| Step { label: path[at], depth: at, is_last: at + 1 == path.len() };
        for at in 0..path.len() - 1 {
            self.open_branch(step_at(at), step_at(at + 1)).await?;
        }
        self.take(step_at(path.len() - 1)).await
    }

    /// A branch that was open already may close at a click, and is then clicked again.
    async fn open_branch(&self, branch: Step<'_>, next: Step<'_>) -> Result<()> {
        let clicked = self.take(branch).await?;
        match (clicked.click, self.look(next, None).await?) {
            (Some(id), OptionSearch::Missing(now))
                if now.on_show.len() <= clicked.others.len() && now.on_show.contains(&clicked.label) =>
            {
                if let OptionSearch::Missing(_) = self.await_option(next, POPUP_WAIT).await? {
                    self.click(id).await?;
                }
                Ok(())
            }
            _ => Ok(()),
        }
    }

    async fn take(&self, step: Step<'_>) -> Result<FoundOption> {
        let mut tries = 0;
        loop {
            let option = self.seek(step).await?;
            let picked = [picked_as(&option)];
            let state = self.state().await?;
            let is_free_text = state.as_ref().is_some_and(|state| state.shows_free_text);
            let choices = claim::separate(&state.and_then(|state| state.shown).unwrap_or_default(), &picked);
            // In a list that takes several, a click would take it away again. A mark alone may be the keyboard's highlight.
            let is_shown = choices.iter().any(|tag| picked[0].is_shown_as(tag));
            let is_folded = option.is_chosen && choices.iter().any(|tag| folded_count(tag).is_some());
            let is_kept = is_folded || (is_shown && (choices.len() > 1 || (option.is_chosen && !is_free_text)));
            let Some(id) = option.click.filter(|_| !is_kept) else { return Ok(option) };
            drop(self.script.ready_option());
            tries += 1;
            match self.click(id).await {
                Err(error) if error.code == Code::StaleRef && tries < CLICK_TRIES => {}
                Ok(()) if step.is_last => {
                    self.rest().await;
                    // A list of one choice may also give it up at a second click.
                    let was_given_up = is_shown && tries == 1 && self.shown().await?.is_some_and(|now| now.is_empty());
                    if was_given_up {
                        self.open().await?;
                    } else if tries == CLICK_TRIES || !self.was_redrawn_under_press(&choices, &picked).await? {
                        return Ok(option);
                    }
                }
                clicked => return clicked.map(|()| option),
            }
        }
    }

    /// A late answer to the search may replace the option between the press and the release, which then picks nothing.
    async fn was_redrawn_under_press(&self, before: &[String], picked: &[Picked]) -> Result<bool> {
        if !self.driver.tab.state.lock().journal.has_note(click::NO_CLICK_EVENT) {
            return Ok(false);
        }
        let state = self.state().await?.filter(|state| state.is_open && state.shows_search);
        Ok(state.is_some_and(|state| claim::separate(&state.shown.unwrap_or_default(), picked) == before))
    }

    async fn look(&self, step: Step<'_>, scroll: Option<ListScroll>) -> Result<OptionSearch> {
        self.driver
            .call
            .unless_stalled(self.script.find_option(step.label, step.depth, !step.is_last, self.exact, scroll))
            .await
    }

    /// Looks again as the list changes, for `patience` or while it is fetching.
    async fn await_option(&self, step: Step<'_>, patience: Duration) -> Result<OptionSearch> {
        let (soon, at_last) =
            (Instant::now() + patience, self.driver.call.progress.after(self.driver.call.limits.timeout));
        loop {
            let is_fetching = self.driver.is_fetching();
            let search = self.look(step, None).await?;
            if matches!(search, OptionSearch::Found(_)) || Instant::now() >= if is_fetching { at_last } else { soon } {
                return Ok(search);
            }
            self.driver.call.pause().await?;
        }
    }

    async fn seek(&self, step: Step<'_>) -> Result<FoundOption> {
        let MissingOption { search_box, mut on_show, .. } = match self.await_option(step, Duration::ZERO).await? {
            OptionSearch::Found(option) => return Ok(option),
            OptionSearch::Missing(missing) => missing,
        };
        let mut search_found = None;
        if let Some(search_box) = search_box.filter(|_| step.depth == 0 && step.is_last) {
            // A label may be made of a code and a name, of which a server searches each alone.
            let words = step.label.split(|c: char| !c.is_alphanumeric()).max_by_key(|word| word.chars().count());
            let word = words.filter(|word| word.len() > 1 && step.label.contains(['[', '(', ':', '（', '【']));
            let mut held = None;
            for search in [step.label].into_iter().chain(word) {
                let replaced = self.search_for(search_box, search).await?;
                held.get_or_insert(replaced);
                match self
                    .await_option(step, if word.is_some() && search == step.label { POPUP_WAIT } else { OPTIONS_WAIT })
                    .await?
                {
                    OptionSearch::Found(option) => return Ok(option),
                    OptionSearch::Missing(missing) => search_found = Some(missing.on_show),
                }
            }
            // A box that shows the choice takes being emptied for giving that up.
            self.search_for(search_box, &held.unwrap_or_default()).await?;
        }
        self.rest().await;
        let (mut scroll, deadline) =
            (ListScroll::Start, self.driver.call.progress.after(self.driver.call.limits.timeout));
        loop {
            match self.look(step, Some(scroll)).await? {
                OptionSearch::Found(option) => return Ok(option),
                OptionSearch::Missing(missing) if missing.is_at_end || Instant::now() >= deadline => break,
                OptionSearch::Missing(_) => scroll = ListScroll::On,
            }
        }
        match self.await_option(step, POPUP_WAIT).await? {
            OptionSearch::Found(option) => return Ok(option),
            OptionSearch::Missing(missing) if on_show.is_empty() => on_show = missing.on_show,
            OptionSearch::Missing(_) => {}
        }
        let seen = match search_found {
            Some(found) if !found.is_empty() && found != on_show => {
                format!("a search for it showed {}", listed(&found))
            }
            _ if !on_show.is_empty() => format!("it shows {}", listed(&on_show)),
            Some(_) => "a search for it showed nothing".into(),
            None if self.state().await?.is_some_and(|state| state.is_open) => "its list is empty".into(),
            None => "no list opened".into(),
        };
        let label = text::quote(text::prefix(step.label, 60));
        Err(Code::TargetNotFound.because(format!("No option {label} was found in {}: {seen}.", self.description)))
    }

    /// The last character goes as a key, for lists that search when one comes up. Gives the text that was there.
    async fn search_for(&self, search_box: ElementId, words: &str) -> Result<String> {
        let opened = self.script.open_field(Some(search_box), words, &Place::Replace, Entry::Whole.name(), false);
        let held = self.driver.call.unless_stalled(opened).await?.around.map(|text| text.selected).unwrap_or_default();
        self.driver.call.note_input();
        let typing = async {
            match words.char_indices().last() {
                Some((at, last)) => {
                    if at > 0 {
                        keyboard::insert_text(self.driver, &words[..at]).await?;
                    }
                    keyboard::send_chord(self.driver, &Chord::typing(last)).await
                }
                None if !held.is_empty() => keyboard::send_chord(self.driver, &Chord::parse("Delete")?).await,
                None => Ok(()),
            }
        };
        self.driver.call.delivered(typing).await?;
        self.driver.call.unless_stalled(self.script.note_search()).await.map(|()| held)
    }
}
