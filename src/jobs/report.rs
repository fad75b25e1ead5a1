//! What a run leaves behind: its results as a spreadsheet, and a report for whoever owns the rows.

use std::path::Path;

use base64::{Engine, prelude::BASE64_STANDARD};

use super::{books::Books, cells, file::Job, plan::Task};
use crate::{
    client::Client,
    error::Result,
    files::{self, NewFile, Saved, sheet},
    html::{self, Language, escape},
    output::job::{Status, Summary},
    text,
};

const OWN_COLUMNS: [&str; 2] = ["job_status", "job_message"];
/// For each status. The results have every row.
const MAX_CARDS: usize = 1000;
const MAX_PICTURES: usize = 200;
const MAX_PICTURE_BYTES: u64 = 1 << 20;
const SHOWN_CELLS: usize = 8;
const MAX_RANGES: usize = 100;
/// What needs a person comes first.
const SECTIONS: [Status; 5] = [Status::Unknown, Status::Rejected, Status::NotSent, Status::Done, Status::Duplicate];

struct Wording {
    label: &'static str,
    tone: &'static str,
    advice: &'static str,
}

fn wording(status: Status, language: Language) -> Wording {
    let (tone, english, chinese) = match status {
        Status::Done => (
            "good",
            ("Done", "These rows were entered earlier, and were not sent again."),
            ("已完成", "这些行此前已经录入，没有再次提交。"),
        ),
        Status::NotSent => (
            "bad",
            ("Not sent", "Nothing of these rows reached the application. The next run tries them again."),
            ("未提交", "这些行没有提交到系统。下次运行时会再试。"),
        ),
        Status::Rejected => (
            "bad",
            ("Rejected", "The application refused these rows. Correct their cells, and run the job again."),
            ("被拒绝", "系统拒绝了这些行。请修改单元格后再次运行。"),
        ),
        Status::Unknown => (
            "unsure",
            (
                "Unknown",
                "These rows may have been stored. Look for each in the application. If one is not there, run the job again with retry and its row number. Nothing else sends it again.",
            ),
            (
                "结果不明",
                "这些行可能已经保存。请在系统中逐一查找；确实没有的，再次运行时用 retry 指定行号。否则不会重复提交。",
            ),
        ),
        Status::Duplicate => (
            "plain",
            ("Duplicate", "An earlier row is about the same record, so these rows were skipped."),
            ("重复", "前面已有同一条记录，这些行已跳过。"),
        ),
        Status::Waiting => (
            "plain",
            ("Waiting", "The run did not reach these rows. The next run tries them."),
            ("待处理", "本次运行没有处理到这些行。下次运行时会继续。"),
        ),
    };
    Wording { label: language.pick(english.0, chinese.0), tone, advice: language.pick(english.1, chinese.1) }
}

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
    books: &'a Books,
    job: &'a Job,
    client: &'a Client,
    language: Language,
    pictures_left: usize,
}

impl Report<'_> {
    fn card(&mut self, at: usize) -> String {
        let board = &self.books.board;
        let (row, planned) = (&board.rows.rows[at], &board.plan[at]);
        let Wording { label, tone, .. } = wording(planned.state.status, self.language);
        let mut body = format!("<p>{}</p>", escape(&planned.state.message));
        if !planned.state.step.is_empty() {
            body +=
                &format!("<small>{}{}</small>", self.language.pick("Step: ", "步骤："), escape(&planned.state.step));
        }
        let cell = |(column, cell): (&String, &str)| {
            format!(
                "<dt>{}</dt><dd>{}</dd>",
                escape(column),
                escape(&text::shorten(&self.client.mask_stored(cell), 200))
            )
        };
        let cells = self.job.columns.iter().zip(board.rows.used_cells(row)).take(SHOWN_CELLS);
        body += &format!("<dl>{}</dl>", cells.map(cell).collect::<String>());
        // A row with a bad cell never met a page.
        let was_on_a_page =
            planned.task != Task::Skip || matches!(planned.state.status, Status::Rejected | Status::Unknown);
        let path = Some(self.books.picture_of(at)).filter(|_| was_on_a_page && self.pictures_left > 0);
        let picture = path.and_then(|path| files::read_bytes(&path, MAX_PICTURE_BYTES).ok());
        self.pictures_left -= usize::from(picture.is_some());
        let title = self.language.pick("Row #", "第 # 行").replace('#', &row.number.to_string());
        html::card(&title, label, tone, &body, picture.map(|bytes| BASE64_STANDARD.encode(bytes)).as_deref())
    }

    fn heading(&self, status: Status) -> String {
        let Wording { label, advice, .. } = wording(status, self.language);
        format!("<h2>{label}</h2><p>{advice}</p>\n")
    }

    fn section(&mut self, status: Status) -> String {
        let plan = &self.books.board.plan;
        let rows: Vec<_> = (0..plan.len())
            .filter(|&at| plan[at].state.status == status && !plan[at].state.message.is_empty())
            .collect();
        if rows.is_empty() {
            return String::new();
        }
        let mut section = self.heading(status);
        rows.iter().take(MAX_CARDS).for_each(|&at| section += &self.card(at));
        if rows.len() > MAX_CARDS {
            section += self.language.pick("<p>The rest are in the results.</p>", "<p>其余各行见结果文件。</p>");
        }
        section
    }

    fn page(&mut self, summary: &Summary) -> String {
        let (language, handle, board) = (self.language, &self.books.handle, &self.books.board);
        let tile = |status| {
            let Wording { label, tone, .. } = wording(status, language);
            html::tile(summary.counts.of(status), label, tone)
        };
        let total = language.pick("# rows. Begun at", "共 # 行。开始于").replace('#', &summary.total.to_string());
        let mut body = format!(
            "<p>{}</p><small>{total} {}</small>\n",
            escape(&self.job.about),
            text::readable_time(&handle.started)
        );
        body += &format!("<ul>{}</ul>\n", Status::ALL.map(tile).concat());
        let lines = [
            (
                language.pick("This was a dry run, which sends nothing.", "这是试运行，不会提交任何内容。"),
                summary.rehearsed.map(|_| ""),
            ),
            (language.pick("The run stopped early. ", "运行提前结束。"), summary.stopped.as_deref()),
            (language.pick("Every row is in the results: ", "每一行的结果见："), summary.results.as_deref()),
        ];
        for (lead, text) in lines {
            body.extend(text.map(|text| format!("<p><b>{lead}</b>{}</p>\n", escape(text))));
        }
        SECTIONS.into_iter().for_each(|status| body += &self.section(status));
        if summary.counts.of(Status::Waiting) > 0 {
            let waiting =
                board.rows.rows.iter().zip(&board.plan).filter(|(_, planned)| planned.state.status == Status::Waiting);
            body += &format!("{}<p>{}</p>", self.heading(Status::Waiting), ranges(waiting.map(|(row, _)| row.number)));
        }
        if self.pictures_left == 0 {
            body += language.pick("<p>Only the first rows have a picture.</p>", "<p>只有前面的行附有截图。</p>");
        }
        html::page(language, &handle.name, &body)
    }
}

fn write_results(books: &Books, job: &Job, file: &NewFile, client: &Client) -> Result<Saved> {
    let (rows, kept) = (&books.board.rows, job.kept_columns());
    let width = rows.rows.iter().map(|row| row.cells.len()).fold(rows.columns.len(), usize::max);
    // Results may be corrected and run again as rows, and must not gather their own columns twice.
    let name_of = |at: usize| rows.columns.get(at).map_or("", String::as_str);
    let earlier = (0..width).find(|&at| cells::folded(name_of(at)) == OWN_COLUMNS[0]).unwrap_or(width);
    let is_ours = |name: &str| {
        !job.columns.iter().any(|used| used == name)
            && (OWN_COLUMNS.contains(&name) || kept.iter().any(|kept| kept == name))
    };
    let own: Vec<_> = (0..width).filter(|&at| at < earlier || !is_ours(name_of(at))).collect();
    let columns: Vec<_> =
        own.iter().map(|&at| name_of(at)).chain(OWN_COLUMNS).map(String::from).chain(kept.clone()).collect();
    let lines = rows.rows.iter().zip(&books.board.plan).map(|(row, planned)| {
        let cells = own.iter().map(|&at| row.cells.get(at).map_or(String::new(), |cell| client.mask_stored(cell)));
        let kept = kept.iter().map(|column| planned.state.kept.get(column).cloned().unwrap_or_default());
        cells.chain([planned.state.status.name(), planned.state.message_with_step()]).chain(kept).collect::<Vec<_>>()
    });
    sheet::write(file, &columns, lines)
}

/// Gives the summary with the files' paths, or with the reason why one is missing.
pub fn write(books: &Books, job: &Job, mut summary: Summary, folder: &Path, client: &Client) -> Summary {
    let file = |ending: &str| NewFile { folder: folder.into(), name: format!("{}-{ending}", books.handle.name) };
    let path_of = |saved: Result<Saved>, stopped: &mut Option<String>| {
        let tell =
            |error: &_| *stopped = Some(format!("{} {error}.", stopped.as_deref().unwrap_or_default()).trim().into());
        saved.inspect_err(tell).ok().map(|saved| saved.path)
    };
    let results = file(if books.board.rows.is_csv { "results.csv" } else { "results.xlsx" });
    summary.results = path_of(write_results(books, job, &results, client), &mut summary.stopped);
    let page =
        Report { books, job, client, language: Language::of_system(), pictures_left: MAX_PICTURES }.page(&summary);
    summary.report = path_of(file("report.html").write(page.as_bytes()), &mut summary.stopped);
    summary
}
