//! A list of steps, some of which may be repeated for each line of a record.

use serde_json::{Map, Value};

use super::{
    step::JobStep,
    template::{Kept, Names, Values},
};

const MAX_STEPS: usize = 200;

/// What a list of steps is for, which says what it may hold.
#[derive(Clone, Copy, PartialEq)]
pub enum Part {
    Prepare,
    Confirm,
    Other,
}

enum Item {
    Step(Box<JobStep>),
    ForEachLine { between: Vec<JobStep>, steps: Vec<JobStep> },
}

#[derive(Default)]
pub struct Steps(Vec<Item>);

/// A record's cells, in the order of the job's columns.
#[derive(Clone, Debug, Default)]
pub struct Cells {
    /// Those that hold for the whole record.
    pub head: Vec<String>,
    /// Each has the head's cells too.
    pub lines: Vec<Vec<String>>,
}

/// A step, and the line that it runs for.
#[derive(Clone, Copy)]
pub struct Turn<'a> {
    pub step: &'a JobStep,
    /// From 1, or 0 outside the lines.
    pub line: usize,
}

impl Cells {
    pub fn values<'a>(&'a self, line: usize, kept: &'a Kept) -> Values<'a> {
        Values { cells: line.checked_sub(1).and_then(|at| self.lines.get(at)).unwrap_or(&self.head), line, kept }
    }
}

fn listed<'a>(place: &str, steps: Option<&'a Value>) -> Result<impl Iterator<Item = (String, &'a Value)>, String> {
    let steps = match steps {
        None | Some(Value::Null) => &[][..],
        Some(Value::Array(steps)) if steps.len() <= MAX_STEPS => steps,
        Some(_) => return Err(format!("{place}: must be a list of up to {MAX_STEPS} steps.")),
    };
    Ok(steps.iter().enumerate().map(move |(at, step)| (format!("{place}[{at}]"), step)))
}

fn step_of(place: &str, step: &Value, part: Part, names: &mut Names) -> Result<JobStep, String> {
    if step.get("for_each").is_some() {
        return Err(format!("{place}.for_each: belongs in prepare or confirm, and not inside another for_each."));
    }
    let step = JobStep::parse(place, step, names)?;
    match step.split {
        Some(_) if part != Part::Prepare => Err(format!("{place}.split: belongs in prepare.")),
        _ => Ok(step),
    }
}

fn lines_of(place: &str, fields: &Map<String, Value>, part: Part, names: &mut Names) -> Result<Item, String> {
    if fields["for_each"] != "line" {
        return Err(format!(r#"{place}.for_each: must be "line"."#));
    }
    if let Some(other) = fields.keys().find(|name| !["for_each", "between", "steps"].contains(&name.as_str())) {
        return Err(format!("{place}.{other}: is no part of a for_each, which has steps and between."));
    }
    (names.is_in_lines, names.has_lines) = (true, true);
    let mut steps = |name| -> Result<Vec<_>, String> {
        listed(&format!("{place}.{name}"), fields.get(name))?
            .map(|(place, step)| step_of(&place, step, part, names))
            .collect()
    };
    let (steps, between) = (steps("steps")?, steps("between")?);
    names.is_in_lines = false;
    let uses_column = steps.iter().flat_map(JobStep::templates).any(|template| template.columns().next().is_some());
    match uses_column {
        true => Ok(Item::ForEachLine { between, steps }),
        false => Err(format!("{place}.steps: must have a step that uses a column, or every line would be the same.")),
    }
}

impl Steps {
    /// `place` is such as `prepare`, and an error begins with it.
    pub fn parse(place: &str, steps: Option<&Value>, part: Part, names: &mut Names) -> Result<Self, String> {
        let item = |(place, step): (String, &Value)| match step.as_object() {
            Some(fields) if fields.contains_key("for_each") && part != Part::Other => {
                lines_of(&place, fields, part, names)
            }
            _ => step_of(&place, step, part, names).map(|step| Item::Step(Box::new(step))),
        };
        listed(place, steps)?.map(item).collect::<Result<_, _>>().map(Self)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// In the order in which they run for a record with this many lines.
    pub fn turns(&self, lines: usize) -> Vec<Turn<'_>> {
        let mut turns = Vec::new();
        for item in &self.0 {
            match item {
                Item::Step(step) => turns.push(Turn { step, line: 0 }),
                Item::ForEachLine { between, steps } => (1..=lines).for_each(|line| {
                    turns.extend(between.iter().filter(|_| line > 1).chain(steps).map(|step| Turn { step, line }));
                }),
            }
        }
        turns
    }

    /// Each step at least once.
    pub fn all(&self) -> impl Iterator<Item = &JobStep> {
        self.turns(2).into_iter().map(|turn| turn.step)
    }
}
