//! Key names and chords, on a US layout.

use chromiumoxide::{
    cdp::browser_protocol::input::{DispatchKeyEventParams, DispatchKeyEventType},
    keys::USKEYBOARD_LAYOUT,
};

use crate::{
    error::{Error, Result},
    platform::Os,
    text,
};

const ALT: i64 = 1;
const CONTROL: i64 = 2;
const META: i64 = 4;
const SHIFT: i64 = 8;
const UNSHIFTED: &str = "`1234567890-=[]\\;',./";
const SHIFTED: &str = "~!@#$%^&*()_+{}|:\"<>?";

#[derive(Clone, Debug, PartialEq)]
struct Key {
    key: String,
    code: &'static str,
    key_code: i64,
    text: Option<String>,
}

#[derive(Debug)]
pub struct Chord {
    modifiers: Vec<(Key, i64)>,
    key: Key,
}

/// A key that may send a form.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Activator {
    Enter,
    Space,
    /// Control or Command with Enter or S, wherever the focus is.
    Shortcut,
}

fn character(c: char) -> Key {
    let key = c.to_string();
    // The layout knows some shifted characters only from the number pad.
    let cap = SHIFTED.find(c).map_or(c, |at| char::from(UNSHIFTED.as_bytes()[at])).to_string();
    let on_layout = USKEYBOARD_LAYOUT.iter().find(|known| known.key == cap && !known.code.starts_with("Numpad"));
    Key {
        code: on_layout.map_or("", |known| known.code),
        key_code: on_layout.map_or(0, |known| known.key_code),
        text: Some(key.clone()),
        key,
    }
}

fn named(name: &str) -> Option<Key> {
    let lower = name.to_lowercase();
    let name = match lower.as_str() {
        "ctrl" => "Control",
        "cmd" | "command" | "win" | "super" => "Meta",
        "controlormeta" if Os::CURRENT == Os::Mac => "Meta",
        "controlormeta" => "Control",
        "option" => "Alt",
        "esc" => "Escape",
        "return" | "\n" | "\r" => "Enter",
        "del" => "Delete",
        "up" | "down" | "left" | "right" => &format!("Arrow{lower}"),
        _ => name,
    };
    let mut chars = name.chars();
    if let (Some(only), None) = (chars.next(), chars.next()) {
        return (!only.is_control()).then(|| character(only));
    }
    let by_key = USKEYBOARD_LAYOUT
        .iter()
        .find(|known| known.key.eq_ignore_ascii_case(name) && !known.code.starts_with("Numpad"));
    let known = by_key
        .or_else(|| USKEYBOARD_LAYOUT.iter().find(|known| known.code.eq_ignore_ascii_case(name) && !name.is_empty()))?;
    let text = known.text.or((known.key.len() == 1).then_some(known.key)).filter(|text| *text != "\0");
    Some(Key { key: known.key.into(), code: known.code, key_code: known.key_code, text: text.map(str::to_owned) })
}

fn modifier_bit(key: &Key) -> Option<i64> {
    [("Alt", ALT), ("Control", CONTROL), ("Meta", META), ("Shift", SHIFT)]
        .iter()
        .find(|(name, _)| *name == key.key)
        .map(|(_, bit)| *bit)
}

impl Chord {
    pub fn parse(chord: &str) -> Result<Self> {
        let unknown = || {
            Error::invalid(
                "key",
                format!(
                    "{} is not a key. Give one such as Enter, Tab, ArrowDown or a, after any of Control+, Shift+, Alt+, Meta+.",
                    text::quote(text::prefix(chord, 40))
                ),
            )
        };
        // The last character is the key even where it is a plus.
        let split = chord.char_indices().rev().skip(1).find(|&(_, c)| c == '+').map(|(at, _)| at);
        let key = named(split.map_or(chord, |at| &chord[at + 1..])).ok_or_else(unknown)?;
        let modifier = |name: &str| {
            named(name.trim()).and_then(|key| Some((key.clone(), modifier_bit(&key)?))).ok_or_else(unknown)
        };
        let modifiers = split.into_iter().flat_map(|at| chord[..at].split('+')).map(modifier).collect::<Result<_>>()?;
        Ok(Self { modifiers, key })
    }

    pub fn is_tab(&self) -> bool {
        self.key.key == "Tab"
    }

    /// The events that press these modifiers, and those that let go of them. The last press carries all their bits.
    pub fn holding(names: &[String]) -> Result<(Vec<DispatchKeyEventParams>, Vec<DispatchKeyEventParams>)> {
        let parts: Vec<_> = names.iter().map(String::as_str).chain(["Shift"]).collect();
        let events = Self::parse(&parts.join("+"))?.events(Os::CURRENT);
        Ok((events[..names.len()].to_vec(), events[names.len() + 2..].to_vec()))
    }

    pub fn typing(c: char) -> Self {
        Self { modifiers: Vec::new(), key: named("Enter").filter(|_| c == '\n').unwrap_or_else(|| character(c)) }
    }

    pub fn activates(&self) -> Option<Activator> {
        match self.key.key.as_str() {
            "Enter" | "s" | "S" if self.holds(&["Control", "Meta"]) => Some(Activator::Shortcut),
            "Enter" => Some(Activator::Enter),
            " " => Some(Activator::Space),
            _ => None,
        }
    }

    fn holds(&self, names: &[&str]) -> bool {
        self.modifiers.iter().any(|(key, _)| names.contains(&key.key.as_str()))
    }

    /// Whether it copies or cuts, on any system.
    pub fn copies(&self) -> bool {
        match self.key.key.to_lowercase().as_str() {
            "c" | "x" | "k" | "insert" => self.holds(&["Control", "Meta"]),
            "delete" => self.holds(&["Shift"]),
            _ => false,
        }
    }

    /// The events in order: every key down, then up again.
    pub fn events(&self, os: Os) -> Vec<DispatchKeyEventParams> {
        let event = |kind, key: &Key, modifiers| DispatchKeyEventParams {
            modifiers: Some(modifiers),
            key: Some(key.key.clone()),
            code: Some(key.code.into()),
            windows_virtual_key_code: Some(key.key_code),
            ..DispatchKeyEventParams::new(kind)
        };
        let (mut events, mut held) = (Vec::new(), 0);
        for (key, bit) in &self.modifiers {
            held |= bit;
            events.push(event(DispatchKeyEventType::RawKeyDown, key, held));
        }
        let mut key = self.key.clone();
        if let [byte] = key.key.as_bytes() {
            let c = char::from(*byte);
            if held & SHIFT != 0 {
                key = character(
                    UNSHIFTED.find(c).map_or(c.to_ascii_uppercase(), |at| char::from(SHIFTED.as_bytes()[at])),
                );
            } else if held != 0 {
                // `Control+A` means the A key, not a capital.
                key = character(c.to_ascii_lowercase());
            }
        }
        let is_shifted =
            held == 0 && key.key.len() == 1 && key.key.chars().any(|c| c.is_ascii_uppercase() || SHIFTED.contains(c));
        let modifiers = held | if is_shifted { SHIFT } else { 0 };
        let text = key.text.clone().filter(|_| held & !SHIFT == 0);
        let kind = if text.is_some() { DispatchKeyEventType::KeyDown } else { DispatchKeyEventType::RawKeyDown };
        // On macOS these shortcuts belong to the menu bar, which synthetic keys never reach.
        let menu_commands =
            [("a", "selectAll"), ("c", "copy"), ("x", "cut"), ("v", "paste"), ("z", "undo"), ("Z", "redo")];
        let command =
            menu_commands.iter().find(|(name, _)| os == Os::Mac && held & (META | CONTROL) != 0 && *name == key.key);
        events.push(DispatchKeyEventParams {
            unmodified_text: text.clone(),
            text,
            commands: command.map(|(_, command)| vec![(*command).into()]),
            ..event(kind, &key, modifiers)
        });
        events.push(event(DispatchKeyEventType::KeyUp, &key, modifiers));
        for (key, bit) in self.modifiers.iter().rev() {
            held &= !bit;
            events.push(event(DispatchKeyEventType::KeyUp, key, held));
        }
        events
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn main_key(chord: &str, os: Os) -> DispatchKeyEventParams {
        let events = Chord::parse(chord).unwrap().events(os);
        events[events.len() / 2 - 1].clone()
    }

    #[test]
    fn chords_give_the_keys_that_a_keyboard_would() {
        for (chord, key, code, modifiers, text) in [
            ("Ctrl+A", "a", "KeyA", CONTROL, None),
            ("enter", "Enter", "Enter", 0, Some("\r")),
            ("Shift+1", "!", "Digit1", SHIFT, Some("!")),
            ("Control++", "+", "Equal", CONTROL, None),
            ("+", "+", "Equal", SHIFT, Some("+")),
            ("Space", " ", "Space", 0, Some(" ")),
            ("down", "ArrowDown", "ArrowDown", 0, None),
            ("中", "中", "", 0, Some("中")),
        ] {
            let event = main_key(chord, Os::Linux);
            assert_eq!(
                (event.key.as_deref(), event.code.as_deref(), event.modifiers, event.text.as_deref()),
                (Some(key), Some(code), Some(modifiers), text)
            );
        }
        assert_eq!(main_key("Meta+a", Os::Mac).commands.unwrap(), ["selectAll"]);
        for bad in ["", "Control+", "Hyper+A", "a+b", "hello"] {
            assert!(Chord::parse(bad).is_err(), "{bad}");
        }
    }

    proptest! {
        #![proptest_config(crate::text::seeded())]

        #[test]
        fn every_key_that_goes_down_comes_up(chord in r"((Ctrl|Shift|Alt|Meta|x|)\+){0,3}(Enter|F5|\+|.|)") {
            if let Ok(chord) = Chord::parse(&chord) {
                let events = chord.events(Os::Windows);
                let (down, up) = events.split_at(events.len() / 2);
                prop_assert!(down.iter().zip(up.iter().rev()).all(|(down, up)| down.key == up.key && up.r#type == DispatchKeyEventType::KeyUp));
            }
        }
    }
}
