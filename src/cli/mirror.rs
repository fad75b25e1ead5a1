//! A tool as a `bridge` command: its flags and positions, and the arguments that they stand for.

use clap::{Arg, ArgAction, ArgMatches, Command};
use serde_json::{Map, Value, json};

use crate::tools::{
    self, Mode, Tool,
    param::{Kind, Param},
};

/// The argument that says where a picture goes.
pub const IMAGE_FILE: &str = "file";

pub struct Mirror {
    pub name: &'static str,
    pub tool: &'static Tool,
    pub form: tools::Command,
}

pub fn all() -> impl Iterator<Item = Mirror> {
    Mode::Bridge.tools().filter_map(|(name, tool)| Some(Mirror { name, tool, form: tool.command? }))
}

/// A list of objects is one word of JSON, and any other takes all the remaining words.
fn takes_many_words(param: &Param) -> bool {
    matches!(param.kind, Kind::List(item) if !matches!(item, Kind::Object(_)))
}

fn flag(param: &Param) -> Arg {
    let dashed = |c: char| c.is_uppercase().then_some('-').into_iter().chain(c.to_lowercase());
    let long = param.name.chars().flat_map(dashed).collect::<String>().replace('_', "-");
    let arg = Arg::new(param.name).help(param.about);
    match param.kind {
        Kind::Flag if param.default == Some("true") => {
            arg.long(format!("no-{long}")).action(ArgAction::SetTrue).help(format!("Turn off {long}"))
        }
        Kind::Flag => arg.long(long).action(ArgAction::SetTrue),
        _ => {
            let action = if takes_many_words(param) { ArgAction::Append } else { ArgAction::Set };
            arg.value_name(long.to_uppercase()).long(long).allow_negative_numbers(true).action(action)
        }
    }
}

fn shorthands(param: &Param) -> impl Iterator<Item = Arg> {
    param.shorthands.iter().map(|&choice| {
        let help = format!("The same as --{} {choice}", param.name);
        Arg::new(choice).long(choice).action(ArgAction::SetTrue).group("shorthands").help(help)
    })
}

/// The daemon has another working folder.
fn absolute(path: &str) -> String {
    std::path::absolute(path).map_or_else(|_| path.into(), |path| path.to_string_lossy().into_owned())
}

fn value_of<'a>(param: &Param, mut words: impl Iterator<Item = &'a String>) -> Option<Value> {
    if !takes_many_words(param) {
        return words
            .next()
            .map(|word| json!(if matches!(param.kind, Kind::Path) { absolute(word) } else { word.clone() }));
    }
    let is_paths = matches!(param.kind, Kind::List(Kind::Path));
    let words: Vec<String> = words.map(|word| if is_paths { absolute(word) } else { word.clone() }).collect();
    (!words.is_empty()).then(|| json!(words))
}

impl Mirror {
    fn positions(&self) -> impl Iterator<Item = &'static Param> {
        let named = |name: &&str| self.tool.params(Mode::Bridge).find(|param| param.name == *name);
        self.form.by_position.iter().filter_map(named)
    }

    fn flags(&self) -> impl Iterator<Item = &'static Param> {
        let is_flag = |param: &&Param| !self.form.by_position.contains(&param.name) && param.common_flag.is_none();
        self.tool.params(Mode::Bridge).filter(is_flag)
    }

    pub fn grammar(&self, word: &'static str) -> Command {
        let position = |param: &Param| {
            let action = if takes_many_words(param) { ArgAction::Append } else { ArgAction::Set };
            Arg::new(param.name).value_name(param.name.to_uppercase()).allow_negative_numbers(true).action(action)
        };
        Command::new(word)
            .about(self.tool.about)
            .args(self.tool.gives_image.then(|| Arg::new(IMAGE_FILE).value_name("FILE")))
            .args(self.positions().map(position))
            .args(self.flags().map(flag))
            .args(self.flags().flat_map(shorthands))
    }

    pub fn arguments(&self, matches: &ArgMatches) -> Map<String, Value> {
        let words_of = |name: &str| matches.get_many::<String>(name).into_iter().flatten();
        let mut arguments = Map::new();
        for param in self.flags() {
            let value = match param.kind {
                Kind::Flag => matches.get_flag(param.name).then(|| json!(param.default != Some("true"))),
                _ => value_of(param, words_of(param.name)),
            };
            let shorthand = param.shorthands.iter().find(|choice| matches.get_flag(choice)).map(|choice| json!(choice));
            arguments.extend(shorthand.or(value).map(|value| (param.name.to_owned(), value)));
        }
        // Where a flag names the target, the words fill the other positions.
        let mut words = self.positions().flat_map(|param| words_of(param.name));
        let is_named = self.flags().any(|param| param.names_the_target && arguments.contains_key(param.name));
        let has_word_for_each =
            self.positions().all(|param| matches.contains_id(param.name) && !takes_many_words(param));
        for param in self.positions().filter(|param| param.key != "target" || !is_named || has_word_for_each) {
            arguments.extend(value_of(param, words.by_ref()).map(|value| (param.name.to_owned(), value)));
        }
        for param in self.tool.params(Mode::Bridge) {
            if let Some(value) = param.common_flag.and_then(|flag| matches.get_one::<String>(flag)) {
                arguments.entry(param.name).or_insert(json!(value.trim()));
            }
        }
        arguments
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_position_is_a_parameter() {
        crate::cli::grammar().debug_assert();
        for mirror in all() {
            assert_eq!(mirror.positions().count(), mirror.form.by_position.len(), "{}", mirror.name);
        }
    }
}
