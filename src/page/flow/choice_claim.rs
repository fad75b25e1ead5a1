//! Whether a custom list holds what was chosen in it, judged by what its control shows.

/// What joins several choices into one text.
const JOINERS: [char; 5] = [',', '，', '、', ';', '；'];
/// What stands between the steps of a path. A bare hyphen does not: "Non-resident" is no "resident".
const PATH_MARKS: [&str; 5] = ["/", ">", "›", "→", " -"];

/// An option that was clicked, or was chosen already.
#[derive(Clone, Default)]
pub struct Picked {
    pub label: String,
    /// Its whole text, and the parts that could each stand for it.
    pub spellings: Vec<String>,
    /// The texts of the options that were on show with it.
    pub others: Vec<String>,
}

pub struct Evidence<'a> {
    pub picked: &'a [Picked],
    pub before: &'a [String],
    /// What the control shows at rest. None where it has gone.
    pub shown: Option<&'a [String]>,
    pub is_open: bool,
    /// Its input still holds the text that we typed to search.
    pub shows_search: bool,
}

#[derive(Debug, PartialEq)]
pub enum Verdict {
    Holds,
    HoldsOther,
    /// With the reason.
    Unknown(&'static str),
}

fn is_same(a: &str, b: &str) -> bool {
    a.trim().to_lowercase() == b.trim().to_lowercase()
}

impl Picked {
    pub fn named(label: &str) -> Self {
        Self { label: label.into(), ..Self::default() }
    }

    /// A control may show an option's whole path, or one part of its row, unless that is another option.
    pub fn is_shown_as(&self, shown: &str) -> bool {
        if is_same(shown, &self.label) {
            return true;
        }
        let lower = shown.trim().to_lowercase();
        let path = lower.strip_suffix(&self.label.to_lowercase()).map(str::trim_end);
        let ends_path = path.is_some_and(|path| PATH_MARKS.iter().any(|mark| path.ends_with(mark)));
        let is_another = self.others.iter().any(|other| is_same(other, shown));
        !is_another && (ends_path || self.spellings.iter().any(|spelling| is_same(spelling, shown)))
    }

    /// Whether `shown` has some of this option's words and is no other option, as "15" for "Task 15".
    fn may_be_shown_as(&self, shown: &str) -> bool {
        let words = |text: &str| -> Vec<String> {
            text.to_lowercase()
                .split(|c: char| !c.is_alphanumeric())
                .filter(|word| !word.is_empty())
                .map(Into::into)
                .collect()
        };
        let (own, theirs) = (words(&self.spellings.join(" ")), words(shown));
        let is_within =
            |part: &[String], whole: &[String]| !part.is_empty() && part.iter().all(|word| whole.contains(word));
        !self.others.iter().any(|other| is_same(other, shown))
            && (is_within(&theirs, &own) || is_within(&words(&self.label), &theirs))
    }
}

/// The number in a tag such as "+ 2", which stands for choices that do not fit.
pub fn folded_count(tag: &str) -> Option<usize> {
    let words = tag.trim_start_matches('(').strip_prefix('+')?.trim_start();
    let rest = words.trim_start_matches(|c: char| c.is_ascii_digit());
    let is_count = ["", "more", "other", "others"].contains(&rest.trim_matches([' ', '.', '…', ')']));
    words[..words.len() - rest.len()].parse().ok().filter(|_| is_count)
}

/// Each choice by itself, where a control shows several as one text. An option's own comma does not part it.
pub fn separate(shown: &[String], picked: &[Picked]) -> Vec<String> {
    let is_option = |text: &str| {
        picked.iter().any(|option| option.is_shown_as(text) || option.others.iter().any(|other| is_same(other, text)))
    };
    let mut choices = Vec::new();
    for text in shown {
        let mut rest = text.trim();
        while !rest.is_empty() {
            let ends: Vec<_> = rest.match_indices(JOINERS).map(|(at, _)| at).chain([rest.len()]).collect();
            let end = ends.iter().rfind(|&&end| is_option(&rest[..end])).unwrap_or(&ends[0]);
            choices.push(rest[..*end].trim().to_owned());
            rest = rest[*end..].trim_start_matches(JOINERS).trim_start();
        }
    }
    choices.retain(|choice| !choice.is_empty());
    choices
}

pub fn judge(Evidence { picked, before, shown, is_open, shows_search }: &Evidence) -> Verdict {
    let Some(shown) = shown else { return Verdict::Unknown("its list is gone") };
    let choices = separate(shown, picked);
    let is_picked = |choice: &String| picked.iter().any(|option| option.is_shown_as(choice));
    let missing = picked.iter().filter(|option| !choices.iter().any(|choice| option.is_shown_as(choice))).count();
    let (folded, rest): (Vec<_>, Vec<_>) =
        choices.iter().filter(|choice| !is_picked(choice)).partition(|choice| folded_count(choice).is_some());
    let are_all_there = missing == folded.iter().filter_map(|tag| folded_count(tag)).sum::<usize>();
    let is_an_option =
        |text: &&String| picked.iter().flat_map(|option| &option.others).any(|other| is_same(other, text));
    // Other text in the box, such as a unit or an option's second line, is no choice, unless it was one before.
    let is_left_over = |text: &&String| is_an_option(text) || separate(before, picked).contains(text);
    if are_all_there && !rest.iter().any(is_left_over) {
        return if *is_open { Verdict::Unknown("its list would not close") } else { Verdict::Holds };
    }
    match (*picked, *shown) {
        ([_], []) if *shows_search => Verdict::Unknown("the control shows only the text that was typed to search"),
        (_, [.., last]) if shown != before && (last.ends_with("...") || last.ends_with('…')) => {
            Verdict::Unknown("the control cuts its text short")
        }
        ([option], [text]) if shown != before && option.may_be_shown_as(text) => {
            Verdict::Unknown("the control shows it in other words")
        }
        _ => Verdict::HoldsOther,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn list(text: &str) -> Vec<String> {
        text.split('|').filter(|each| !each.is_empty()).map(String::from).collect()
    }

    fn verdict(shown: &str, picked: &str, before: &str, others: &str) -> Verdict {
        let option =
            |label: &String| Picked { label: label.clone(), spellings: vec![label.clone()], others: list(others) };
        let picked: Vec<_> = list(picked).iter().map(option).collect();
        judge(&Evidence {
            picked: &picked,
            before: &list(before),
            shown: Some(&list(shown)),
            is_open: false,
            shows_search: false,
        })
    }

    #[test]
    fn a_choice_is_known_by_what_the_control_shows() {
        for (shown, picked, before) in [
            ("浙江 / 杭州", "杭州", ""),
            ("Red|+ 2", "Red|Blue|Green", ""),
            ("A, B", "A|B", ""),
            ("+86", "+86", "+1"),
            ("Smith, John, Li", "Smith, John|Li", ""),
        ] {
            assert_eq!(verdict(shown, picked, before, ""), Verdict::Holds, "{shown}");
        }
    }

    #[test]
    fn a_longer_or_shorter_label_and_an_old_choice_are_none() {
        for (shown, picked, before, others) in [
            ("Item 10", "Item 1", "", ""),
            ("", "Red", "", ""),
            ("Red|+ 2", "Red|Blue", "", ""),
            ("Red|Blue", "Blue", "Red", ""),
            ("Spa, Breakfast, Parking", "Breakfast|Parking", "Spa", ""),
            ("Business", "Business Plus", "Business", ""),
            ("Business", "Business Plus", "Free", "Business"),
            ("Non-resident", "Resident", "", "Non-resident"),
        ] {
            assert_eq!(verdict(shown, picked, before, others), Verdict::HoldsOther, "{shown}");
        }
        assert!(matches!(verdict("Non-resident", "Resident", "", ""), Verdict::Unknown(_)));
    }
}
