//! Chooses in a custom list as a person does: open it, find the option, click it, close it, and read what it shows.

use std::time::Duration;

use tokio::time::Instant;

use super::settle::settle;
use crate::{
    error::{Code, Error, Result},
    page::{
        ids::ElementId,
        input::{Chord, Driver, click, keyboard, target::Found},
        op::{Click, Entry, Place, Spot},
        script::{
            FrameScript,
            answers::{CustomList, FoundOption, ListScroll, ListState, MissingOption, OptionSearch, Selection},
        },
    },
    text,
};

/// A popup gets this long to come or to go.
const POPUP_WAIT: Duration = Duration::from_millis(700);
/// Options may come from a server, some time after the last key.
const OPTIONS_WAIT: Duration = Duration::from_millis(2500);
const MAX_REMOVALS: usize = 200;
/// A list may redraw an option between our finding and clicking it.
const CLICK_TRIES: usize = 3;

#[derive(Clone, Copy)]
struct Chooser<'a> {
    driver: Driver<'a>,
    found: &'a Found,
    script: &'a FrameScript,
    description: &'a str,
}

/// One part of an option's path.
#[derive(Clone, Copy)]
struct Step<'a> {
    label: &'a str,
    is_first: bool,
    is_last: bool,
}

/// None where the choice took the control away, so that it cannot be read.
pub async fn choose(driver: Driver<'_>, found: &Found, list: &CustomList) -> Result<Option<Selection>> {
    let chooser = Chooser { driver, found, script: &found.script, description: &list.description };
    let before = chooser.shown().await?.unwrap_or_default();
    let picked = chooser.replace_selection(&list.labels, &before).await;
    let closed = chooser.close().await;
    let picked = picked?;
    closed?;
    let Some(labels) = chooser.shown().await? else {
        driver.tab.note("The option was clicked, but its list is gone, so the choice could not be read back.");
        return Ok(None);
    };
    if !shows_only(&labels, &picked, &before) {
        let message = format!("{} does not show the choice. Do not repeat it; see readback.", list.description);
        return Err(Error::mismatch(message, picked, labels, 1));
    }
    // Many lists act on the press alone, and the choice has been read back.
    driver.tab.state.lock().journal.withdraw_note(click::NO_CLICK_EVENT);
    let held = match list.hidden_select {
        Some(id) => driver.call.unless_left(&found.script, found.script.read_select(id)).await?.flatten(),
        None => None,
    };
    Ok(Some(Selection { values: held.map_or_else(|| labels.clone(), |held| held.values), labels }))
}

/// The number in a tag such as "+ 2", which stands for choices that do not fit.
fn folded_count(tag: &str) -> Option<usize> {
    let words = tag.trim_start_matches('(').strip_prefix('+')?.trim_start();
    let rest = words.trim_start_matches(|c: char| c.is_ascii_digit());
    let is_count = ["", "more", "other", "others"].contains(&rest.trim_matches([' ', '.', '…', ')']));
    words[..words.len() - rest.len()].parse().ok().filter(|_| is_count)
}

/// A control may show an option's whole path, or only the first words of its row.
fn names(shown: &str, label: &str) -> bool {
    let (shown, label) = (shown.trim().to_lowercase(), label.trim().to_lowercase());
    let ends_path = shown.strip_suffix(&label).is_some_and(|path| path.trim_end().ends_with(['/', '>', '›', '→', '-']));
    let begins =
        |whole: &str, part: &str| whole.strip_prefix(part).is_some_and(|rest| rest.starts_with([' ', '(', '（']));
    shown == label || ends_path || begins(&label, &shown) || begins(&shown, &label)
}

fn count_of(shown: &[String]) -> usize {
    shown.iter().map(|tag| folded_count(tag).unwrap_or(1)).sum()
}

fn shows_only(shown: &[String], picked: &[String], before: &[String]) -> bool {
    let is_picked = |tag: &String| picked.iter().any(|label| names(tag, label));
    if shown.iter().any(|tag| folded_count(tag).is_some() && !is_picked(tag)) {
        return count_of(shown) == picked.len()
            && shown.iter().all(|tag| is_picked(tag) || folded_count(tag).is_some());
    }
    let joined: Vec<_> = shown.iter().flat_map(|tag| tag.split([',', '，', '、', ';'])).collect();
    let is_shown = |label: &String| shown.iter().map(String::as_str).chain(joined.clone()).any(|tag| names(tag, label));
    picked.iter().all(is_shown)
        && !shown.iter().any(|tag| !is_picked(tag) && before.contains(tag) && picked.len() < shown.len())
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

    async fn click(&self, id: ElementId) -> Result<()> {
        let target = self.found.leading_to(id).as_target(self.driver).await?;
        Box::pin(click::click(self.driver, &Spot::On(target), &Click::PLAIN)).await.map(drop)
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
            self.becomes(true, POPUP_WAIT).await?;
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
            if !self.becomes(false, POPUP_WAIT).await? {
                self.driver.tab.note(format!("The list of {} is still open.", self.description));
            }
        }
        self.rest().await;
        Ok(())
    }

    /// Gives the labels as the list itself spells them.
    async fn replace_selection(&self, labels: &[String], before: &[String]) -> Result<Vec<String>> {
        let mut picked = Vec::new();
        for label in labels {
            let shown = self.shown().await?.unwrap_or_default();
            picked.push(if shown.contains(label) { label.clone() } else { self.pick(label).await? });
        }
        for _ in 0..MAX_REMOVALS {
            let shown = self.shown().await?.unwrap_or_default();
            let was_there = |tag: &String| before.contains(tag) || count_of(before) > before.len();
            let is_unwanted = |tag: &&String| {
                was_there(tag) && folded_count(tag).is_none() && !picked.iter().any(|label| names(tag, label))
            };
            match shown.iter().find(is_unwanted) {
                Some(tag) if count_of(&shown) > picked.len() && self.remove(tag).await? => self.rest().await,
                _ => break,
            }
            if self.shown().await?.is_none_or(|now| now == shown) {
                break;
            }
        }
        Ok(picked)
    }

    /// False where there is no way to.
    async fn remove(&self, label: &str) -> Result<bool> {
        if let Some(remover) = self.driver.call.unless_stalled(self.script.find_tag_remover(label)).await? {
            return self.click(remover).await.map(|()| true);
        }
        self.open().await?;
        match self.look(Step { label, is_first: true, is_last: true }, Some(ListScroll::Start)).await? {
            OptionSearch::Found(FoundOption { click: Some(id), is_chosen: true, .. }) => {
                self.click(id).await.map(|()| true)
            }
            _ => Ok(false),
        }
    }

    async fn pick(&self, option: &str) -> Result<String> {
        self.open().await?;
        let whole = Step { label: option, is_first: true, is_last: true };
        let mut path: Vec<_> = option.split('>').map(str::trim).collect();
        // A label such as "> 100" is no path.
        if path.len() == 1 || path.contains(&"") || matches!(self.look(whole, None).await?, OptionSearch::Found(_)) {
            path = vec![option];
        }
        let mut picked = String::new();
        for (nth, label) in path.iter().enumerate() {
            picked = self.take(Step { label, is_first: nth == 0, is_last: nth + 1 == path.len() }).await?;
        }
        Ok(picked)
    }

    async fn take(&self, step: Step<'_>) -> Result<String> {
        let mut tries = 0;
        loop {
            let option = self.seek(step).await?;
            let shown = self.shown().await?.unwrap_or_default();
            // In a list that takes several, a click would take it away again.
            let is_kept =
                option.is_chosen && shown.iter().any(|tag| names(tag, &option.label) || folded_count(tag).is_some());
            let Some(id) = option.click.filter(|_| !is_kept) else { return Ok(option.label) };
            tries += 1;
            match self.click(id).await {
                Err(error) if error.code == Code::StaleRef && tries < CLICK_TRIES => {}
                Ok(()) if step.is_last => {
                    self.rest().await;
                    return Ok(option.label);
                }
                clicked => return clicked.map(|()| option.label),
            }
        }
    }

    async fn look(&self, step: Step<'_>, scroll: Option<ListScroll>) -> Result<OptionSearch> {
        self.driver.call.unless_stalled(self.script.find_option(step.label, step.is_first, !step.is_last, scroll)).await
    }

    /// Looks again as the list changes, for `patience` or while it is fetching.
    async fn await_option(&self, step: Step<'_>, patience: Duration) -> Result<OptionSearch> {
        let (soon, at_last) =
            (Instant::now() + patience, self.driver.call.progress.after(self.driver.call.limits.timeout));
        loop {
            let is_fetching = self.driver.tab.state.lock().pending_requests().next().is_some();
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
        if let Some(search_box) = search_box.filter(|_| step.is_first && step.is_last) {
            self.search_for(search_box, step.label).await?;
            if let OptionSearch::Found(option) = self.await_option(step, OPTIONS_WAIT).await? {
                return Ok(option);
            }
            self.search_for(search_box, "").await?;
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
        let listed: Vec<_> = on_show.iter().map(|label| text::quote(label)).collect();
        let seen = if listed.is_empty() { "no list opened".into() } else { format!("it shows {}", listed.join(", ")) };
        let label = text::quote(text::prefix(step.label, 60));
        Err(Code::TargetNotFound.because(format!("No option {label} was found in {}: {seen}.", self.description)))
    }

    /// The last character goes as a key, for lists that search when one comes up.
    async fn search_for(&self, search_box: ElementId, words: &str) -> Result<()> {
        let opened = self.script.open_field(Some(search_box), words, &Place::Replace, Entry::Whole.name(), false);
        let has_text =
            self.driver.call.unless_stalled(opened).await?.around.is_some_and(|text| !text.selected.is_empty());
        match words.char_indices().last() {
            Some((at, last)) => {
                if at > 0 {
                    keyboard::insert_text(self.driver, &words[..at]).await?;
                }
                keyboard::send_chord(self.driver, &Chord::typing(last)).await
            }
            None if has_text => keyboard::send_chord(self.driver, &Chord::parse("Delete")?).await,
            None => Ok(()),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_choice_is_known_by_what_the_control_shows() {
        let list = |text: &str| text.split('|').filter(|each| !each.is_empty()).map(String::from).collect::<Vec<_>>();
        let shows = |shown, picked, before| shows_only(&list(shown), &list(picked), &list(before));
        assert!(shows("浙江 / 杭州", "杭州", "") && shows("Red|+ 2", "Red|Blue|Green", "") && shows("A, B", "A|B", ""));
        assert!(shows("+86", "+86", "+1"));
        assert!(!shows("Item 10", "Item 1", "") && !shows("", "Red", "") && !shows("Red|+ 2", "Red|Blue", ""));
        assert!(!shows("Red|Blue", "Blue", "Red"));
    }
}
