//! Lines that came or went, and yet are no news: those of a form that was drawn anew, and of the page behind a dialog.

use std::collections::HashMap;

use crate::page::read::tree::{Line, Lines};

/// Whether a dialog holds every control that the page shows.
pub fn is_behind_dialog(lines: &[Line]) -> bool {
    let (mut dialog_depth, mut has_dialog) = (None, false);
    for line in lines {
        dialog_depth = dialog_depth.filter(|&depth| line.depth > depth);
        if dialog_depth.is_none() && matches!(line.role(), "dialog" | "alertdialog") {
            (dialog_depth, has_dialog) = (Some(line.depth), true);
        }
        if dialog_depth.is_none() && line.reference.is_some() {
            return false;
        }
    }
    has_dialog
}

/// What a closing dialog's changes are counted from: the page as it was last seen, and the dialog.
pub fn with_page_behind(covered: &[Line], behind: &[Line]) -> Lines {
    let dialog = super::missing_from(covered, behind, super::with_ref).into_iter().map(|at| &covered[at]);
    behind.iter().chain(dialog).cloned().collect()
}

/// Takes out the controls that came as they went but for their refs, and gives their number. One that shares its name
/// with another stays, since only its new ref tells it apart.
pub fn drop_redrawn(before: &[Line], went: &mut Vec<usize>, after: &[Line], came: &mut Vec<usize>) -> usize {
    let named = |at: &&usize| before[**at].reference.is_some() && !before[**at].name().is_empty();
    let former: HashMap<_, _> = went.iter().filter(named).map(|&at| (before[at].without_ref(), at)).collect();
    let twins: Vec<_> = came.iter().filter_map(|&at| Some((at, *former.get(&after[at].without_ref())?))).collect();
    if twins.is_empty() {
        return 0;
    }
    let mut namesakes: HashMap<_, usize> = HashMap::new();
    for line in before.iter().chain(after) {
        *namesakes.entry((line.role(), line.name())).or_default() += 1;
    }
    let is_only_one = |at: usize| namesakes[&(after[at].role(), after[at].name())] == 2;
    let (mut new, mut old): (Vec<_>, Vec<_>) = twins.into_iter().filter(|&(at, _)| is_only_one(at)).unzip();
    new.sort_unstable();
    old.sort_unstable();
    came.retain(|at| new.binary_search(at).is_err());
    went.retain(|at| old.binary_search(at).is_err());
    new.len()
}
