//! Runs work on a tab until it ends, or the tab is taken from under it: closed, crashed, or held by a dialog.

use crate::{
    error::{Code, Error},
    page::watch::{TabState, TabWatch},
    sync::OnDrop,
};

#[derive(Clone, Copy, PartialEq)]
pub enum TabUse {
    /// It sends no input, so a dialog that opens meanwhile is not its doing.
    Read,
    Act,
    /// It acts on a tab that may have crashed, as only a navigation or closing can.
    Revive,
}

pub async fn run<T, E: From<Error>>(
    tab: &TabWatch,
    tab_use: TabUse,
    work: impl Future<Output = Result<T, E>>,
) -> Result<T, E> {
    let acts = tab_use != TabUse::Read;
    tab.state.lock().input.begin_call();
    if acts {
        tab.state.lock().dialogs.begin_action();
    }
    let _end = OnDrop(|| {
        if acts {
            tab.state.lock().end_action();
        }
    });
    let is_held_up = |state: &mut TabState| match state.has_crashed() && tab_use != TabUse::Revive {
        true => Some(Code::TabCrashed.because("The tab crashed. Navigate or reload to revive it.")),
        false => state.dialogs.blocking(),
    };
    let work = async {
        tab.watched().await;
        work.await
    };
    tokio::select! {
        biased;
        error = tab.ended() => Err(error.into()),
        error = tab.state.until(is_held_up) => Err(error.into()),
        result = work => result,
    }
}
