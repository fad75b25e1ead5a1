//! Folds the steps that were repeated for each of a record's lines into one `for_each`.

use serde_json::{Map, Value, json};

use super::{
    Drafted,
    example::Example,
    history::{PastAction, take_aim},
};
use crate::{jobs::report::notes::Note, tools::Role};

/// What two lines' actions have in common: the tool, and the control but for its row.
fn kind_of(past: &PastAction) -> (&str, String) {
    let named = ["target", "name", "css"].iter().find_map(|name| past.step.get(*name)?.as_str());
    let is_value = past.step.keys().any(|name| matches!(Role::of(past.action(), name), Role::Value | Role::Choices));
    let name = past.label.as_deref().filter(|_| is_value).or(named).unwrap_or_default();
    (past.action(), name.replace(|c: char| c.is_ascii_digit(), ""))
}

fn uses(example: &Example, past: &PastAction, column: &str) -> bool {
    let mut only = Example { cells: vec![(column.into(), example.cell(column).into())], ..Example::default() };
    only.generalise(past);
    !only.used.is_empty()
}

/// For each line, the action that gave it the cell of the first column in which the lines differ.
fn anchors(actions: &[PastAction], examples: &[Example]) -> Option<Vec<usize>> {
    let differs = |column: &&String| {
        examples.iter().any(|line| !line.cell(column).is_empty() && line.cell(column) != examples[0].cell(column))
    };
    let of_column = |column: &String| {
        let mut found: Vec<usize> = Vec::new();
        for example in examples {
            let is_alike =
                |at: &usize| found.first().is_none_or(|&first| actions[first].action() == actions[*at].action());
            let from = found.last().map_or(0, |last| last + 1);
            found.push((from..actions.len()).filter(is_alike).find(|&at| uses(example, &actions[at], column))?);
        }
        Some(found)
    };
    examples[0].cells.iter().map(|(column, _)| column).filter(differs).filter_map(of_column).min()
}

/// The same action of each line as one step. Where one line's cells are alike, another's tell them apart.
fn line_step(of_lines: &[&PastAction], examples: &mut [Example]) -> Map<String, Value> {
    let tried = |(past, example): (&&PastAction, &Example)| {
        let mut example = Example { notes: Vec::new(), used: examples[0].used.clone(), ..example.clone() };
        (example.generalise(past), example)
    };
    let tries: Vec<_> = of_lines.iter().zip(&*examples).map(tried).collect();
    let aims: Vec<_> = tries.iter().map(|(step, _)| take_aim(&mut step.clone())).collect();
    let (mut step, mut best) = tries.into_iter().min_by_key(|(_, example)| example.notes.len()).unwrap_or_default();
    examples[0].used = best.used;
    examples[0].notes.append(&mut best.notes);
    let is_numbered = aims
        .iter()
        .zip(1..)
        .all(|(aim, line)| aim.get("nth").map_or(line == 1, |nth| nth.as_f64() == Some(f64::from(line))));
    if is_numbered {
        step.insert("nth".into(), json!("{{#}}"));
    } else if aims.iter().any(|aim| *aim != aims[0]) || of_lines.iter().any(|past| past.note.is_some()) {
        let label = of_lines[0].label.clone().or(examples[0].used.last().cloned()).unwrap_or_default();
        examples[0].notes.push(Note::OwnTargets { label: label.clone() });
        take_aim(&mut step);
        step.extend([("target".into(), json!(label)), ("nth".into(), json!("{{#}}"))]);
    }
    step
}

fn each<'a>(actions: &'a [PastAction], example: &mut Example) -> Vec<Drafted<'a>> {
    actions.chunks(1).map(|actions| Drafted { step: example.generalise(&actions[0]), actions }).collect()
}

pub(super) fn fold<'a>(actions: &'a [PastAction], examples: &mut [Example]) -> Vec<Drafted<'a>> {
    let Some(anchors) = anchors(actions, examples) else {
        if examples.len() > 1 {
            examples[0].notes.push(Note::NoLines);
        }
        return each(actions, &mut examples[0]);
    };
    let period = anchors.windows(2).map(|pair| pair[1] - pair[0]).min().unwrap_or(1);
    let is_repeated = |offset: isize| {
        let kinds: Vec<_> = anchors.iter().map(|at| actions.get(at.checked_add_signed(offset)?).map(kind_of)).collect();
        kinds.iter().all(|kind| kind.is_some() && *kind == kinds[0])
    };
    let before = (1..period).take_while(|&back| is_repeated(-back.cast_signed())).count();
    let length = before + 1 + (1..period - before).take_while(|&on| is_repeated(on.cast_signed())).count();
    let starts: Vec<_> = anchors.iter().map(|at| at - before).collect();
    let (first, end) = (starts[0], starts[starts.len() - 1] + length);

    let mut drafted = each(&actions[..first], &mut examples[0]);
    let steps: Vec<_> = (0..length)
        .map(|offset| line_step(&starts.iter().map(|start| &actions[start + offset]).collect::<Vec<_>>(), examples))
        .collect();
    // A form may come with its first few lines, so the last gap is the likeliest to add one.
    let gap = &actions[starts[starts.len() - 2] + length..starts[starts.len() - 1]];
    let between: Vec<_> = each(gap, &mut examples[0]).into_iter().map(|drafted| drafted.step).collect();
    let mut step = Map::from_iter([("for_each".into(), json!("line"))]);
    step.extend((!between.is_empty()).then(|| ("between".into(), json!(between))));
    step.insert("steps".into(), json!(steps));
    drafted.push(Drafted { step, actions: &actions[first..end] });
    drafted.extend(each(&actions[end..], &mut examples[0]));
    drafted
}
