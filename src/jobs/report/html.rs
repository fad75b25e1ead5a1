//! The report of a run, for whoever owns the rows.

use super::{
    Ended,
    wording::{self, Heading},
};
use crate::{
    html::{self, Language, escape},
    jobs::state::reason::Cause,
    output::job::{Status, Summary},
    text,
};

/// For each status. The results have every row.
const MAX_CARDS: usize = 1000;
const MAX_PICTURES: usize = 200;
const SHOWN_CELLS: usize = 8;
const SHOWN_LINES: usize = 20;
const MAX_RANGES: usize = 100;
/// What needs a person comes first.
const SECTIONS: [Status; 6] =
    [Status::Unknown, Status::Partial, Status::Rejected, Status::NotSent, Status::Done, Status::Duplicate];

/// Such as `2–5, 9`.
fn ranges(numbers: impl Iterator<Item = usize>) -> String {
    let mut ranges: Vec<(usize, usize)> = Vec::new();
    for number in numbers {
        match ranges.last_mut() {
            Some((_, last)) if *last + 1 == number => *last = number,
            _ => ranges.push((number, number)),
        }
    }
    let written =
        |&(first, last): &(usize, usize)| if first == last { first.to_string() } else { format!("{first}–{last}") };
    let more = (ranges.len() > MAX_RANGES).then(|| "…".to_owned());
    ranges.iter().take(MAX_RANGES).map(written).chain(more).collect::<Vec<_>>().join(", ")
}

struct Report<'a> {
    run: &'a Ended<'a>,
    language: Language,
    pictures_left: usize,
}

impl Report<'_> {
    fn numbers(&self, records: impl Iterator<Item = usize>) -> String {
        let board = self.run.board;
        let mut numbers: Vec<_> =
            records.flat_map(|at| &board.records[at].record.rows).map(|&row| board.sheet.rows[row].number).collect();
        numbers.sort();
        ranges(numbers.into_iter())
    }

    /// The record's own cells, and then a row for each of its lines.
    fn cells(&self, at: usize) -> String {
        let (board, job) = (self.run.board, &self.run.board.job);
        let cells = board.records[at].record.cells(job, &board.sheet);
        let shown = |column: usize, row: &[String]| {
            escape(&text::shorten(&self.run.client.mask_stored(board.shown_cell(column, &row[column])), 200))
                .into_owned()
        };
        let (of_lines, of_head): (Vec<_>, Vec<_>) = (0..job.columns.len())
            .partition(|at| job.line_columns.as_ref().is_some_and(|columns| columns.contains(at)));
        let term = |&column: &usize| {
            format!("<dt>{}</dt><dd>{}</dd>", escape(&job.columns[column]), shown(column, &cells.head))
        };
        let head = format!("<dl>{}</dl>", of_head.iter().take(SHOWN_CELLS).map(term).collect::<String>());
        if cells.lines.is_empty() {
            return head;
        }
        let row = |cell: &dyn Fn(usize) -> String| {
            format!("<tr>{}</tr>", of_lines.iter().take(SHOWN_CELLS).map(|&column| cell(column)).collect::<String>())
        };
        let lines: String = cells
            .lines
            .iter()
            .take(SHOWN_LINES)
            .map(|line| row(&|column| format!("<td>{}</td>", shown(column, line))))
            .collect();
        let more = if cells.lines.len() > SHOWN_LINES { "<tr><td>…</td></tr>" } else { "" };
        format!(
            "{head}<table>{}{lines}{more}</table>",
            row(&|column| format!("<th>{}</th>", escape(&job.columns[column])))
        )
    }

    fn card(&mut self, at: usize) -> String {
        let board = self.run.board;
        let (planned, standing) = (&board.records[at], &board.standings[at]);
        let Heading { label, tone, .. } = wording::of_status(standing.status, self.language);
        let body = format!(
            "<p>{}</p>{}",
            escape(&self.run.client.mask_stored(&board.message(at, self.language))),
            self.cells(at)
        );
        let is_of_sheet = standing
            .reasons
            .first()
            .is_some_and(|reason| matches!(reason.cause, Cause::BadCell(_) | Cause::Respelled { .. }));
        let has_picture = planned.fixed.is_none() && !is_of_sheet && self.pictures_left > 0;
        let picture = has_picture.then(|| self.run.screenshots.read(&planned.record.key)).flatten();
        self.pictures_left -= usize::from(picture.is_some());
        let title = self.language.pick(if planned.record.rows.len() > 1 { "Rows #" } else { "Row #" }, "第 # 行");
        html::card(&title.replace('#', &self.numbers([at].into_iter())), label, tone, &body, picture.as_deref())
    }

    fn with_status(&self, status: Status) -> impl Iterator<Item = usize> {
        (0..self.run.board.records.len()).filter(move |&at| self.run.board.standings[at].status == status)
    }

    fn heading(&self, status: Status) -> String {
        let Heading { label, advice, .. } = wording::of_status(status, self.language);
        format!("<h2>{label}</h2><p>{advice}</p>\n")
    }

    fn section(&mut self, status: Status) -> String {
        let has_message = |&at: &usize| status == Status::Partial || !self.run.board.standings[at].reasons.is_empty();
        let records: Vec<_> = self.with_status(status).filter(has_message).collect();
        if records.is_empty() {
            return String::new();
        }
        let mut section = self.heading(status);
        records.iter().take(MAX_CARDS).for_each(|&at| section += &self.card(at));
        if records.len() > MAX_CARDS {
            section += self.language.pick("<p>The rest are in the results.</p>", "<p>其余各行见结果文件。</p>");
        }
        section
    }

    /// Rows that need nobody are only numbered, under each message.
    fn brief_section(&self, status: Status) -> String {
        let mut by_message = std::collections::BTreeMap::<String, Vec<usize>>::new();
        self.with_status(status)
            .for_each(|at| by_message.entry(self.run.board.message(at, self.language)).or_default().push(at));
        let line = |(message, records): (&String, &Vec<usize>)| {
            format!("<p><b>{}</b> {}</p>\n", self.numbers(records.iter().copied()), escape(message))
        };
        if by_message.is_empty() {
            String::new()
        } else {
            self.heading(status) + &by_message.iter().map(line).collect::<String>()
        }
    }
}

pub fn page(run: &Ended, summary: &Summary, language: Language) -> String {
    let mut report = Report { run, language, pictures_left: MAX_PICTURES };
    let tile = |status| {
        let Heading { label, tone, .. } = wording::of_status(status, language);
        html::tile(summary.counts.of(status), label, tone)
    };
    let is_shown =
        |status: &Status| !matches!(status, Status::Partial | Status::Skipped) || summary.counts.of(*status) > 0;
    let total = language.pick("# rows. Begun at", "共 # 行。开始于").replace('#', &summary.total.to_string());
    let mut body =
        format!("<p>{}</p><small>{total} {}</small>\n", escape(&run.board.job.about), text::readable_time(run.started));
    body += &format!("<ul>{}</ul>\n", Status::ALL.into_iter().filter(is_shown).map(tile).collect::<String>());
    let unchecked = summary.unchecked.as_ref().filter(|columns| !columns.is_empty()).map(|columns| columns.join(", "));
    let lines = [
        (
            language.pick("This was a dry run, which sends nothing.", "这是试运行，不会提交任何内容。"),
            summary.rehearsed.map(|_| String::new()),
        ),
        (
            language.pick("The run stopped early. ", "运行提前结束。"),
            run.stopped.as_ref().map(|reason| run.board.stop_message(reason, language)),
        ),
        (
            language.pick(
                "Checked on the screen, but unchecked in what the page sent: ",
                "以下各列只在屏幕上核对过，未能在网页请求中核对：",
            ),
            unchecked,
        ),
        (language.pick("Every row is in the results: ", "每一行的结果见："), summary.results.clone()),
    ];
    for (lead, text) in lines {
        body.extend(text.map(|text| format!("<p><b>{lead}</b>{}</p>\n", escape(&text))));
    }
    SECTIONS.into_iter().for_each(|status| body += &report.section(status));
    body.extend([Status::Skipped, Status::Waiting].map(|status| report.brief_section(status)));
    if report.pictures_left == 0 {
        body += language.pick("<p>Only the first rows have a picture.</p>", "<p>只有前面的行附有截图。</p>");
    }
    html::page(language, run.name, &body)
}
