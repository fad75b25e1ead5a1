//! Each status and reason as a sentence for a clerk, in English and in Chinese.

use std::sync::LazyLock;

use regex::Regex;

use crate::{
    error::Code,
    html::Language,
    jobs::{
        definition::{
            stage::StageId,
            value::{BadCell, Flaw, quoted},
        },
        input::record::MAX_LINES,
        state::{
            reason::{Awaited, Cause, Reason, RequestFault, StepError, StopReason},
            standing::Standing,
        },
    },
    output::job::Status,
    page::{report::Undone, wire::Difference},
    secrets::{MASK, fields},
    text,
};

const MAX_SAID_CHARS: usize = 300;
const MAX_URL_CHARS: usize = 100;

/// A ref means nothing once its page is gone.
static REF: LazyLock<Option<Regex>> = LazyLock::new(|| Regex::new(r" ?\[(?:f[0-9]+)?e[0-9]+\]").ok());

macro_rules! say {
    ($language:expr, $english:literal, $chinese:literal $(,)?) => {
        if $language == Language::Chinese { format!($chinese) } else { format!($english) }
    };
}
pub(super) use say;

pub struct Heading {
    pub label: &'static str,
    pub tone: &'static str,
    pub advice: &'static str,
}

pub fn of_status(status: Status, language: Language) -> Heading {
    let (tone, english, chinese) = match status {
        Status::Done => (
            "good",
            ("Done", "These rows are stored, and have something that you should know."),
            ("已完成", "这些行已经保存，但有情况需要留意。"),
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
                "These rows may have been stored. Look for each in the application. If one is not there, run the job again with retry and its row number; if it is, settle it with skip. Nothing else sends it again.",
            ),
            (
                "结果不明",
                "这些行可能已经保存。请在系统中逐一查找；确实没有的，再次运行时用 retry 指定行号；已经有的，用 skip 了结。否则不会重复提交。",
            ),
        ),
        Status::Duplicate => (
            "plain",
            ("Duplicate", "An earlier row is about the same record, so these rows were skipped."),
            ("重复", "前面已有同一条记录，这些行已跳过。"),
        ),
        Status::Partial => (
            "unsure",
            (
                "Partly done",
                "These records are stored, and a later stage of them is not done. The next run goes on from that stage.",
            ),
            ("部分完成", "这些记录已经保存，但后续阶段尚未完成。下次运行时会从该阶段继续。"),
        ),
        Status::Skipped => {
            ("plain", ("Skipped", "These rows were left out on purpose."), ("已跳过", "这些行是有意略过的。"))
        }
        Status::Waiting => (
            "plain",
            ("Waiting", "The run did not reach these rows. The next run tries them."),
            ("待处理", "本次运行没有处理到这些行。下次运行时会继续。"),
        ),
    };
    Heading { label: language.pick(english.0, chinese.0), tone, advice: language.pick(english.1, chinese.1) }
}

fn listed<'a>(texts: impl IntoIterator<Item = &'a String>, language: Language) -> String {
    texts
        .into_iter()
        .map(|text| text::quote(&text::shorten(text, MAX_SAID_CHARS)))
        .collect::<Vec<_>>()
        .join(language.pick(", ", "、"))
}

fn of_bad_cell(BadCell { column, cell, flaw }: &BadCell, language: Language) -> String {
    let (column, cell) = (quoted(column), quoted(cell));
    match flaw {
        Flaw::Blank => say!(language, "{column} is blank.", "{column} 为空。"),
        Flaw::SheetError => {
            say!(language, "{column} holds the spreadsheet's error {cell}.", "{column} 是电子表格的错误值 {cell}。")
        }
        Flaw::LostDigits => say!(
            language,
            "{column} is {cell}: a spreadsheet has shortened a long number, and digits may be lost. Format the column as text, and enter the number again.",
            "{column} 是 {cell}：长数字被电子表格缩写，可能已丢失位数。请把该列设为文本格式后重新输入。"
        ),
        Flaw::Uncomputed => say!(
            language,
            "{column} is a formula that was never computed ({cell}). Open the file in Excel, and save it.",
            "{column} 是从未计算过的公式（{cell}）。请用 Excel 打开文件并保存。"
        ),
        Flaw::Masked => {
            say!(language, "{column} holds a masked password. Enter it again.", "{column} 是被遮盖的密码，请重新输入。")
        }
        Flaw::NotYesOrNo => say!(
            language,
            "{column} is {cell}, which is neither yes nor no.",
            "{column} 是 {cell}，既不是“是”也不是“否”。"
        ),
        Flaw::NoDate => say!(
            language,
            "{column} is {cell}, which is no date. Write it as 2026-03-09.",
            "{column} 是 {cell}，不是日期。请写成 2026-03-09。"
        ),
        Flaw::TwoWayDate => say!(
            language,
            "{column} is {cell}, a date that can be read two ways. Write it as 2026-03-09.",
            "{column} 是 {cell}，分不清月和日。请写成 2026-03-09。"
        ),
        Flaw::LineBreak => say!(
            language,
            "{column} has a line break or a tab, which would be typed as a key.",
            "{column} 含有换行或制表符，会被当作按键输入。"
        ),
        Flaw::OnlyDots => {
            say!(language, "{column} is only dots, which would change the address.", "{column} 只有句点，会改变网址。")
        }
        Flaw::NoAddress => say!(
            language,
            "{column} is {cell}, which is no http or https address.",
            "{column} 是 {cell}，不是 http 或 https 网址。"
        ),
        Flaw::NotKept => say!(
            language,
            "{column} is needed, and no earlier step has kept it.",
            "需要 {column}，但前面的步骤没有取得它。"
        ),
        Flaw::LinesDisagree => say!(
            language,
            "The record's rows disagree on {column}: a later one has {cell}.",
            "同一记录各行的 {column} 不一致：后面有一行是 {cell}。"
        ),
        Flaw::Refused(why) => {
            say!(language, "{column} is {cell}, which cannot be used. {why}", "{column} 是 {cell}，无法使用（{why}）")
        }
    }
}

fn step_error_in_chinese(code: Code, target: &str) -> String {
    let target = if target.is_empty() { "所需的内容".into() } else { quoted(target) };
    match code {
        Code::TargetNotFound => format!("网页上找不到 {target}，或其中没有这个选项。"),
        Code::AmbiguousTarget => format!("网页上有多处符合 {target}，无法确定是哪一处。"),
        Code::NotActionable => format!("{target} 被遮挡、停用或不接受这个值。"),
        Code::WriteMismatch => format!("填写后，{target} 显示的是别的值。"),
        Code::WriteUndone => "网页改掉了已填写的值，因此没有提交。".into(),
        Code::InvalidArgument => format!("{target} 不接受这个值。"),
        Code::Timeout | Code::DeadlineExceeded => format!("等待 {target} 超时。"),
        Code::NavigationFailed => "网页无法打开。".into(),
        Code::SiteBlocked => "站点规则不允许访问该网站。".into(),
        Code::SecretRefused => "保存的密码不能用在这里。".into(),
        Code::DownloadRefused | Code::DownloadFailed => "文件没有下载成功。".into(),
        Code::UploadRefused => "文件不能上传。".into(),
        Code::BrowserClosed | Code::TabClosed | Code::TabCrashed | Code::TabNotFound | Code::ExtensionOffline => {
            "浏览器或标签页已关闭。".into()
        }
        other => format!("操作 {target} 时出错（{}）。", other.name()),
    }
}

fn of_step_error(StepError { code, target, cells, detail }: &StepError, language: Language) -> String {
    let cell = |(column, cell): &(String, String)| {
        let (column, cell) = (quoted(column), quoted(cell));
        say!(language, "{column} is {cell}. ", "{column} 是 {cell}。")
    };
    let cells: String = cells.iter().map(cell).collect();
    let detail = REF.as_ref().map_or(detail.into(), |reference| reference.replace_all(detail, ""));
    match language {
        Language::Chinese => {
            // The names and options that were there are the page's own words.
            let there = ["The nearest are: ", "it shows ", "a search for it showed ", "; it has "];
            let there = there.iter().find_map(|lead| Some(format!("网页上有：{}", detail.split_once(lead)?.1)));
            cells + &step_error_in_chinese(*code, target) + &there.unwrap_or_default()
        }
        Language::English
            if *code == Code::TargetNotFound && !target.is_empty() && !detail.contains(target.as_str()) =>
        {
            format!("{cells}Looked for {}. {detail}", quoted(target))
        }
        Language::English => cells + &detail,
    }
}

fn of_awaited(awaited: &Awaited, language: Language) -> String {
    match awaited {
        Awaited::Text(text) => {
            format!("{}{}", language.pick("Waited in vain for the text ", "没有等到文字 "), quoted(text))
        }
        Awaited::TextToGo(text) => {
            format!("{}{}", language.pick("The page went on showing ", "网页一直显示着 "), quoted(text))
        }
        Awaited::Element => say!(language, "Waited in vain for the element to appear", "没有等到表示成功的元素"),
        Awaited::ElementToGo => say!(language, "Waited in vain for the element to go", "该消失的元素没有消失"),
        Awaited::Address => say!(language, "Waited in vain for the address to change", "网址没有变成预期的样子"),
    }
}

fn of_request(url: &str, fault: &RequestFault, language: Language) -> String {
    let url = text::shorten(url, MAX_URL_CHARS);
    match fault {
        RequestFault::Status(status @ 500..) => say!(
            language,
            "{url} gave status {status}. The row may have been stored all the same.",
            "{url} 返回状态 {status}，但这一行仍可能已经保存。"
        ),
        RequestFault::Status(status) => say!(language, "{url} gave status {status}.", "{url} 返回状态 {status}。"),
        RequestFault::NoAnswer => say!(
            language,
            "{url} gave no answer. The row may have been stored all the same.",
            "{url} 没有应答，但这一行仍可能已经保存。"
        ),
        RequestFault::SentToSignIn => say!(language, "{url} answered with a sign-in.", "{url} 要求重新登录。"),
        RequestFault::NotAccepted(answer) => say!(
            language,
            "{url} answered {answer}, which is not how it accepts a row.",
            "{url} 的应答是 {answer}，不表示已接受。"
        ),
    }
}

fn of_difference(
    Difference { name, path, wanted, found }: &Difference,
    was_dropped: bool,
    language: Language,
) -> String {
    let is_secret = fields::names_password(path) || fields::names_password(name);
    let shown = |value: &str| if is_secret && !value.is_empty() { MASK.into() } else { quoted(value) };
    let (name, path, wanted) = (quoted(name), quoted(path), shown(wanted));
    let found = found.as_deref().map_or(language.pick("nothing", "（无）").into(), shown);
    let fate = match was_dropped {
        true => language.pick("It was stopped before it left.", "该请求已在发出前被拦下。"),
        false => language.pick(
            "It could not be stopped, so the record may be stored with that.",
            "该请求未能拦下，记录可能已按此保存。",
        ),
    };
    say!(
        language,
        "{name} is {wanted}, but the page's request had {found} in {path}. {fate}",
        "{name} 是 {wanted}，但网页请求中 {path} 的值是 {found}。{fate}"
    )
}

fn of_cause(cause: &Cause, language: Language) -> String {
    let fixed = |english: &str, chinese: &str| language.pick(english, chinese).to_owned();
    match cause {
        Cause::Totals => fixed("It is a row of totals.", "这是合计行。"),
        Cause::Hidden => fixed("It is hidden or filtered out.", "这一行被隐藏或筛选掉了。"),
        Cause::HiddenLine { row } => say!(
            language,
            "Its row {row} is hidden, and a record is sent whole or not at all.",
            "其中第 {row} 行被隐藏，而一条记录只能整体提交。"
        ),
        Cause::TooManyLines => say!(language, "It has over {MAX_LINES} lines.", "明细超过 {MAX_LINES} 行。"),
        Cause::BlankKey => {
            fixed("The cells that tell this record from others are blank.", "用来区分记录的单元格为空。")
        }
        Cause::Overflow { row } => say!(
            language,
            "Row {row} has more cells than the header has columns. A cell with a separator needs quotes.",
            "第 {row} 行的单元格比表头多。含分隔符的单元格需要加引号。"
        ),
        Cause::BadCell(cell) => of_bad_cell(cell, language),
        Cause::Duplicate { row, differs: false } => {
            say!(language, "Row {row} has the same key.", "与第 {row} 行是同一条记录。")
        }
        Cause::Duplicate { row, differs: true } => {
            say!(language, "Row {row} has the same key, but other cells.", "与第 {row} 行是同一条记录，但内容不同。")
        }
        Cause::ByHand => fixed(
            "It was entered or settled by hand. Only retry sends it.",
            "这一行已由人工录入或处理。只有用 retry 指定才会提交。",
        ),
        Cause::Respelled { row } => say!(
            language,
            "Its key was sent earlier in another spelling, as row {row} of that file. If this is another record, send it with retry.",
            "这条记录此前已用另一种写法提交过（当时是第 {row} 行）。如果确是另一条记录，请用 retry 提交。"
        ),
        Cause::Changed { columns } => {
            let columns = listed(columns, language);
            say!(
                language,
                "Its cells have changed since it was sent ({columns}), and it was not sent again.",
                "提交后单元格有改动（{columns}），没有再次提交。"
            )
        }
        Cause::OtherJob(job) => say!(
            language,
            "It was sent by the job {job}, which has the same ledger.",
            "已由使用同一台账的任务 {job} 提交。"
        ),
        Cause::CutOff => fixed(
            "The commit began, and the run ended before anything showed what became of it.",
            "已开始提交，但还没看到结果，运行就中断了。",
        ),
        Cause::Worded(sentence) => sentence.clone(),
        Cause::Rehearsed => fixed("The dry run stopped it before its commit.", "试运行在提交之前停下。"),
        Cause::Step(error) => of_step_error(error, language),
        Cause::ErrorPage { status, error } => {
            let cause = error
                .clone()
                .unwrap_or_else(|| format!("{}{}", language.pick("status ", "状态 "), status.unwrap_or_default()));
            say!(language, "It led to an error page ({cause}).", "打开的是错误页面（{cause}）。")
        }
        Cause::NothingToKeep { column } => {
            say!(language, "It gave no whole file to keep as {column}.", "没有得到可记入 {column} 的完整文件。")
        }
        Cause::StaleAnswer { column } => say!(
            language,
            "{column} still shows the answer of the row before, and the page's search has failed or not ended.",
            "{column} 显示的仍是上一行的结果，网页的查询失败或尚未结束。"
        ),
        Cause::NobodyAnswered { text } => {
            say!(language, "Nobody did this in time: {text}", "没有人及时完成这一步：{text}")
        }
        Cause::Inherited { column, target, held } => {
            let (column, target, held) = (quoted(column), quoted(target), quoted(held));
            say!(
                language,
                "{column} is blank, but {target} still holds {held} from an earlier row.",
                "{column} 为空，但 {target} 里还留着前面某行的 {held}。"
            )
        }
        Cause::Rewritten(Undone { target, written, now }) => {
            let target = REF.as_ref().map_or(target.into(), |reference| reference.replace_all(target, ""));
            let (written, now) = (quoted(written), quoted(now));
            say!(
                language,
                "The page changed {target} from {written} to {now}, so the commit was not finished.",
                "网页把 {target} 从 {written} 改成了 {now}，因此没有继续提交。"
            )
        }
        Cause::NothingPressed => fixed("No step of it sent anything.", "没有任何步骤提交内容。"),
        Cause::RetryNotSent => fixed("The retry was not sent.", "重试没有提交。"),
        Cause::SetupFailed => fixed("Before that, setup had failed.", "在此之前，登录步骤也失败了。"),
        Cause::Confirmed => fixed("The page confirmed it.", "网页显示已成功。"),
        Cause::NotSeen { awaited, was_showing } => {
            let stale =
                language.pick(". What was showing before the commit does not count.", "。提交前已显示的内容不算。");
            of_awaited(awaited, language) + if *was_showing { stale } else { language.pick(".", "。") }
        }
        Cause::NoNews => fixed(
            "What it waits for shows nothing: it held before the commit too.",
            "所等待的内容在提交前就已存在，说明不了结果。",
        ),
        Cause::Refused => fixed("The job's sign of a refusal appeared.", "网页显示了表示拒绝的提示。"),
        Cause::AlsoRefused => fixed("It held, but so did rejected.", "网页同时显示了成功和拒绝。"),
        Cause::AlsoAlarm => fixed("It held, but the page also shows an error.", "网页显示成功，但同时也报了错。"),
        Cause::Request { url, fault } => of_request(url, fault, language),
        Cause::NoRequest => {
            fixed("The request that carries a row was not seen to leave.", "没有看到用来提交记录的请求发出。")
        }
        Cause::Differs { difference, was_dropped } => of_difference(difference, *was_dropped, language),
        Cause::PartlySent { url } => {
            let url = text::shorten(url, MAX_URL_CHARS);
            say!(
                language,
                "The page had sent its cells to {url} already, so a part of it may be stored.",
                "网页此前已把内容发往 {url}，这一行可能已部分保存。"
            )
        }
        Cause::NotFound => fixed("The lookup does not find it.", "查询没有找到这条记录。"),
        Cause::ListUnread => fixed(
            "The lookup could not read a whole list, so it cannot say whether the record is there.",
            "查询没能读到完整的列表，无法判断记录是否存在。",
        ),
        Cause::LookupFailed => fixed("The lookup failed.", "查询失败。"),
        Cause::Exists => fixed("The application has it already.", "系统中已有这条记录。"),
        Cause::Several { count } => {
            say!(language, "The lookup finds it {count} times.", "查询找到 {count} 条相同的记录。")
        }
        Cause::Gone => fixed(
            "It was entered earlier, and the lookup no longer finds it. It is not made again.",
            "这条记录此前已录入，现在却查不到了。不会重新创建。",
        ),
    }
}

/// `lines` are the row numbers of the record's lines.
fn of_reason(reason: &Reason, lines: &[usize], language: Language) -> String {
    let row = reason
        .line
        .checked_sub(1)
        .and_then(|at| lines.get(at))
        .map(|row| say!(language, "In row {row}: ", "第 {row} 行："));
    let said = Some(listed(&reason.page_says, language)).filter(|said| !said.is_empty()).map(|said| {
        let stop =
            if said.trim_end_matches('"').ends_with(['.', '!', '。', '！']) { "" } else { language.pick(".", "。") };
        say!(language, "The page says {said}{stop} ", "网页提示 {said}{stop}")
    });
    let cause = (said.is_none() || reason.cause != Cause::Refused).then(|| of_cause(&reason.cause, language));
    let step = Some(&reason.step).filter(|step| !step.is_empty()).map(|step| format!("{step}: "));
    [step, row, said, cause].into_iter().flatten().collect::<String>().trim_end().into()
}

fn of_reasons(reasons: &[Reason], lines: &[usize], language: Language) -> String {
    reasons.iter().map(|reason| of_reason(reason, lines, language)).collect::<Vec<_>>().join(" ")
}

pub fn of_standing(standing: &Standing, lines: &[usize], language: Language) -> String {
    let stage = match &standing.stage {
        Some(StageId::Then(name)) => say!(language, "It stands at the stage {name}. ", "停在 {name} 阶段。"),
        Some(StageId::Update) => say!(language, "It is to be updated. ", "这条记录需要更新。"),
        _ => String::new(),
    };
    (stage + &of_reasons(&standing.reasons, lines, language)).trim_end().into()
}

pub fn of_stop(reason: &StopReason, language: Language) -> String {
    let again = language.pick("Run it again to go on from there.", "再次运行即可从这里继续。");
    match reason {
        StopReason::Asked => say!(language, "It was asked to stop. {again}", "已按要求停止。{again}"),
        StopReason::Closed => {
            say!(language, "The program or its browser was closed. {again}", "程序或浏览器被关闭。{again}")
        }
        StopReason::ProcessEnded => {
            say!(language, "The process that ran it ended. {again}", "运行它的进程已结束。{again}")
        }
        StopReason::Bug => say!(
            language,
            "The run hit a bug, logged on stderr. Please report it.",
            "程序出错，详情见错误输出。请向我们报告。"
        ),
        StopReason::Limit(limit) => {
            say!(language, "The limit of {limit} was reached. {again}", "已达到 {limit} 条的上限。{again}")
        }
        StopReason::ThreeFailures { row, reasons } => {
            let last = text::shorten(&of_reasons(reasons, &[], language), MAX_SAID_CHARS);
            say!(
                language,
                "Three rows failed one after another. The last was row {row}: {last}",
                "连续三行失败。最后是第 {row} 行：{last}"
            )
        }
        StopReason::Setup(reason) => of_reason(reason, &[], language),
        StopReason::SecretTurnedDown { name } => say!(
            language,
            "The site turned down the secret {name}, and more tries could lock the account. Store it again with `edge-profile-mcp secret set {name}`.",
            "网站拒绝了保存的密码 {name}，再试可能导致账号被锁。请用 `edge-profile-mcp secret set {name}` 重新保存。"
        ),
        StopReason::Ledger(error) => say!(
            language,
            "{error}. Without its ledger, a run sends nothing.",
            "台账无法写入，因此不再提交（{error}）。"
        ),
        StopReason::NoTab(error) => say!(language, "The run could get no tab: {error}", "无法打开标签页（{error}）。"),
        StopReason::Paused(message) => language.pick(message, "已在浏览器中暂停。").into(),
        StopReason::TabLostInSetup(reason) => {
            let reason = reason.as_ref().map(|reason| of_reason(reason, &[], language)).unwrap_or_default();
            say!(
                language,
                "The tab was lost each time that setup ran. {reason}",
                "每次执行登录步骤时标签页都会丢失。{reason}"
            )
        }
    }
}
