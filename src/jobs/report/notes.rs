//! What the author of a job should know of it: a model that drafted it, or a clerk who showed it.

use super::wording::say;
use crate::{html::Language, jobs::definition::value::quoted, page::recording::PanelWords};

#[derive(Clone, Debug, PartialEq)]
pub enum Note {
    /// With `is_named`, the field is called like the column that was taken.
    Alike {
        columns: Vec<String>,
        taken: String,
        label: String,
        is_named: bool,
    },
    DayLikeMonth {
        column: String,
    },
    TargetHoldsCell {
        name: String,
        written: String,
    },
    OwnTargets {
        label: String,
    },
    NoLines,
    Unused {
        column: String,
    },
    SentUnset {
        column: String,
    },
    Fixed {
        label: String,
        value: String,
    },
    Differs {
        column: String,
        label: String,
        entered: String,
    },
    TakenFor {
        column: String,
        label: String,
    },
    NoTarget {
        label: String,
    },
    Password {
        label: String,
    },
    Key {
        column: String,
    },
    NoKey,
    SignInByHand,
    NoSign,
    NoRequest,
    NotSaved,
    Refused {
        words: String,
    },
    SavedAgain {
        times: usize,
    },
    SavesItself,
    WindowClosed,
    AfterSaving,
    Lookup,
    RowsAbove {
        row: usize,
    },
    RowNotKept {
        row: usize,
        cause: String,
    },
}

impl Note {
    /// None for what a model need not check.
    pub fn for_model(&self) -> Option<String> {
        Some(match self {
            Note::Alike { is_named: true, .. } => return None,
            Note::Alike { columns, taken, .. } => {
                format!("{} are alike in the example, so check each use of {{{{{taken}}}}}.", columns.join(" and "))
            }
            Note::TargetHoldsCell { name, written } => format!(
                "The target {} holds a cell. Where it differs from row to row, write it as {written}.",
                quoted(name)
            ),
            Note::OwnTargets { label } => format!(
                "Each line had its own target for {label}, so it is now taken by the line's number. Check that with dry_run."
            ),
            Note::NoLines => "No steps were repeated for each of the example's rows, so there is no for_each.".into(),
            other => other.for_clerk(Language::English),
        })
    }

    pub fn for_clerk(&self, language: Language) -> String {
        match self {
            Note::Alike { columns, taken, label, .. } => {
                let (columns, label) = (columns.join(language.pick(" and ", "和")), quoted(label));
                say!(
                    language,
                    "{columns} are equal in this row. I took {taken} for {label}, by its name.",
                    "这一行中{columns}的内容相同。根据名称，{label} 使用了{taken}。"
                )
            }
            Note::DayLikeMonth { column } => say!(
                language,
                "Check the order of day and month for {column}: they are equal in this row.",
                "这一行{column}的日和月相同，请核对日和月的顺序。"
            ),
            Note::TargetHoldsCell { name, .. } => {
                let name = quoted(name);
                say!(
                    language,
                    "You clicked {name}, which has a cell in its name. Every row will click just that.",
                    "你点击的 {name} 含有单元格的内容。每一行都会点击同一个名称。"
                )
            }
            Note::OwnTargets { label } => {
                say!(language, "{label} is found by the number of its line.", "{label} 按明细的行号查找。")
            }
            Note::NoLines => say!(
                language,
                "Only the first of the rows was entered, so each row is a record of its own.",
                "只录入了第一行，因此每一行都是一条单独的记录。"
            ),
            Note::Unused { column } => say!(language, "{column} was not used.", "没有用到{column}。"),
            Note::SentUnset { column } => say!(
                language,
                "The form had this row's {column} already, and no step sets it. A row with another {column} will not be sent. To have it entered, show a row in which you change it.",
                "表单里本来就是这一行的{column}，没有步骤去设置它。{column}不同的行不会提交。要让任务填写它，请演示一行需要改动它的数据。"
            ),
            Note::Fixed { label, value } => {
                let (label, value) = (quoted(label), quoted(value));
                say!(
                    language,
                    "{label} gets {value} in every row, since no cell has that.",
                    "没有单元格是 {value}，因此每一行的 {label} 都会填这个值。"
                )
            }
            Note::Differs { column, label, entered } => {
                let (label, entered) = (quoted(label), quoted(entered));
                say!(
                    language,
                    "You gave {label} {entered}, which is not this row's {column}. The job uses {column}. Check the record that you saved.",
                    "你在 {label} 填的是 {entered}，与这一行的{column}不同。任务会使用{column}。请核对刚才保存的记录。"
                )
            }
            Note::TakenFor { column, label } => {
                let label = quoted(label);
                say!(language, "I took {column} for {label}. Check that.", "{label} 使用了{column}，请核对。")
            }
            Note::NoTarget { label } => {
                let label = quoted(label);
                say!(
                    language,
                    "I found no name that tells {label} from the rest of its page, so the job will stop there.",
                    "找不到能唯一确定 {label} 的名称，任务会停在这一步。"
                )
            }
            Note::Password { label } => {
                let label = quoted(label);
                say!(
                    language,
                    "What you entered in {label} is secret, and was not kept. The job leaves it out.",
                    "{label} 中的内容是保密的，没有记录。任务不会填写它。"
                )
            }
            Note::Key { column } => say!(
                language,
                "{column} tells the records apart: one that was sent is not sent again.",
                "用{column}区分记录：已提交的不会再次提交。"
            ),
            Note::NoKey => say!(
                language,
                "No column tells the records apart, so a row that you edit after it was sent counts as new.",
                "没有能区分记录的列，因此提交后又修改的行会被当作新行。"
            ),
            Note::SignInByHand => say!(
                language,
                "A run will wait for you to sign in when it has to. No password was kept.",
                "需要登录时，任务会等你登录。没有记录任何密码。"
            ),
            Note::NoSign => say!(
                language,
                "Nothing showed that it was saved. What should I look for?",
                "没有看到保存成功的提示。应该看什么文字？"
            ),
            Note::NoRequest => say!(
                language,
                "I saw no request carry the row, so only the screen can be checked.",
                "没有看到携带这一行的请求，因此只能核对屏幕。"
            ),
            Note::NotSaved => say!(
                language,
                "The row was not seen to be saved, so there is no job yet. What you did is kept in the file. Record again.",
                "没有看到这一行被保存，因此还没有生成任务。已做的操作保留在文件中。请重新录制。"
            ),
            Note::Refused { words } => say!(
                language,
                "The application may have refused the row: {words} Check whether it is there. It will not be sent again.",
                "系统可能拒绝了这一行：{words} 请核对它是否已保存。这一行不会再次提交。"
            ),
            Note::SavedAgain { times } => say!(
                language,
                "The row was sent {times} times, and may be stored twice. Check that. The job saves each row once.",
                "这一行提交了 {times} 次，可能重复保存，请核对。任务对每一行只保存一次。"
            ),
            Note::SavesItself => say!(
                language,
                "The form saves by itself as it is filled in, so no row can be tried without sending it.",
                "这个表单在填写时会自动保存，因此无法在不提交的情况下试填。"
            ),
            Note::WindowClosed => say!(
                language,
                "The window was closed before Finish. I kept what I had seen by then.",
                "窗口在点击“完成”前关闭了。之前看到的操作已保留。"
            ),
            Note::AfterSaving => {
                say!(language, "What you entered after saving is not in the job.", "保存之后录入的内容不在任务中。")
            }
            Note::Lookup => say!(
                language,
                "You searched for the record and found it, so the job checks each row that way too.",
                "你搜索并找到了这条记录，因此任务也会这样核对每一行。"
            ),
            Note::RowsAbove { row } => say!(
                language,
                "A run also sends the rows above row {row}. If they are entered already, give it --from-row {row}.",
                "运行时也会提交第 {row} 行之前的行。如果它们已经录入，请加上 --from-row {row}。"
            ),
            Note::RowNotKept { row, cause } => say!(
                language,
                "Row {row} could not be marked as entered: {cause} Give the run --skip {row}.",
                "无法把第 {row} 行标记为已录入：{cause} 运行时请加上 --skip {row}。"
            ),
        }
    }
}

pub fn panel_words(row: usize, language: Language) -> PanelWords {
    PanelWords {
        title: say!(language, "Recording row {row}", "正在录制第 {row} 行"),
        hint: say!(
            language,
            "Enter this row and save it. Click a cell to copy it.",
            "录入这一行并保存。点击单元格即可复制。"
        ),
        finish: say!(language, "Finish", "完成"),
        copied: say!(language, "Copied: ", "已复制："),
    }
}

pub fn sign_in_request(language: Language) -> String {
    say!(language, "Sign in, and the job will go on.", "请登录，任务随后会继续。")
}
