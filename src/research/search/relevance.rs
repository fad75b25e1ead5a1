//! Whether a page of results is about the query. Engines now and then answer its first character, or something else.

use crate::research::engines::results::Hit;

const JUDGED_HITS: usize = 10;
const FILLER_WORDS: &str =
    "a an and are as at be by can do does for from how in is it of on or the to vs what when where which who why with";
const FILLER_PHRASES: [&str; 10] =
    ["是什么", "什么是", "为什么", "怎么样", "怎么办", "有哪些", "如何", "怎么", "怎样", "的"];

/// Thousands of official titles share these, so results that match no more are about another document.
const STOCK_PHRASES: [&str; 12] = [
    "中华人民共和国",
    "国务院办公厅",
    "人民政府办公厅",
    "人民政府",
    "最高人民法院",
    "关于印发",
    "关于",
    "实施细则",
    "管理办法",
    "通知",
    "people's republic of china",
    "united states",
];
/// The results together must show this much of the query.
const MIN_COVERED: f64 = 0.65;

/// A word of a spaced script, or one character of an unspaced one, with the spellings that show it.
struct Unit {
    spellings: Vec<String>,
    is_word: bool,
    weight: f64,
}

fn is_unspaced(c: char) -> bool {
    matches!(c, '\u{e00}'..='\u{e7f}' | '\u{3040}'..='\u{30ff}' | '\u{3400}'..='\u{9fff}' | '\u{ac00}'..='\u{d7af}' | '\u{f900}'..='\u{faff}' | '\u{20000}'..='\u{323af}')
}

fn fold(text: &str) -> String {
    let narrow =
        |c: char| if ('！'..='～').contains(&c) { char::from_u32(c as u32 - 0xfee0).unwrap_or(c) } else { c };
    fast2s::convert(&text.chars().map(narrow).collect::<String>().to_lowercase())
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric() || is_unspaced(c)).filter(|word| !word.is_empty())
}

fn units(query: &str) -> Vec<Unit> {
    let word = |word: &str| {
        let stem = ["ing", "ies", "ed", "es", "s", "e", "y"]
            .iter()
            .find_map(|ending| word.strip_suffix(ending).filter(|stem| stem.len() >= 4));
        Unit { spellings: vec![stem.unwrap_or(word).to_owned()], is_word: true, weight: 1.0 }
    };
    let mut units: Vec<_> = words(query).map(word).collect();
    for run in query.split(|c| !is_unspaced(c)) {
        let chars: Vec<char> = run.chars().collect();
        // A character counts only beside one of its neighbours, so that no splitting into words is needed.
        for at in 0..chars.len() {
            let around = &chars[at.saturating_sub(1)..chars.len().min(at + 2)];
            units.push(Unit {
                spellings: around.windows(2.min(around.len())).map(String::from_iter).collect(),
                is_word: false,
                weight: 0.5,
            });
        }
    }
    units
}

fn subject(query: &str) -> Vec<Unit> {
    let is_operator = |term: &&str| {
        term.starts_with('-') || ["site:", "filetype:", "inurl:"].iter().any(|operator| term.starts_with(operator))
    };
    let is_filler = |term: &&str| FILLER_WORDS.split(' ').any(|filler| filler == *term);
    let query = fold(query);
    let terms: Vec<_> = query.split_whitespace().filter(|term| !is_operator(term)).collect();
    let specific = STOCK_PHRASES.iter().fold(terms.join(" "), |query, phrase| query.replace(phrase, " "));
    let kept = specific.split(' ').filter(|term| !is_filler(term)).collect::<Vec<_>>().join(" ");
    let kept = units(&FILLER_PHRASES.iter().fold(kept, |kept, filler| kept.replace(filler, " ")));
    if kept.is_empty() { units(&terms.join(" ")) } else { kept }
}

impl Unit {
    fn is_in(&self, text: &str) -> bool {
        let shows = |spelling: &String| match self.is_word {
            true => {
                words(text).any(|word| word == spelling || (spelling.len() >= 4 && word.starts_with(spelling.as_str())))
            }
            false => text.contains(spelling.as_str()),
        };
        self.spellings.iter().any(shows)
    }
}

pub fn answers(query: &str, hits: &[Hit]) -> bool {
    let units = subject(query);
    let texts: Vec<_> =
        hits.iter().take(JUDGED_HITS).map(|hit| fold(&format!("{} {} {}", hit.title, hit.snippet, hit.url))).collect();
    let covered = |text: &str| units.iter().filter(|unit| unit.is_in(text)).map(|unit| unit.weight).sum::<f64>();
    let total: f64 = units.iter().map(|unit| unit.weight).sum();
    // One word, or two characters, of a longer query is just what a degraded page matches.
    let enough = total.min(1.5).max(total * 0.4);
    let count = |least: f64| texts.iter().filter(|text| covered(text) >= least).count();
    let by_all = covered(&texts.join(" "));
    (count(enough) * 10 >= texts.len() * 3 && by_all >= total * MIN_COVERED)
        || (count(1.0) * 2 > texts.len() && by_all >= total * 0.8)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn results_are_judged_by_their_subject() {
        let cases = [
            ("高血压 防治 指南", "中国高血压防治指南2024|高血压的诊断与治疗", "高（汉字）_百科|高德地图|高的意思"),
            ("高血压防治指南", "中国高血压防治指南2024|指南：防治高血压", "高（汉字）_百科|高考志愿"),
            ("如何治疗糖尿病", "糖尿病的治疗方法|2型糖尿病用药", "如何学英语|如（汉字）"),
            ("电子病历 厂商 报价", "电子病历系统厂商一览", "电子（基本粒子）|电子发烧友"),
            (
                "Measles VACCINES",
                "measles vaccine schedule|MMR vaccination against Measles",
                "M - Wikipedia|Measles (album)",
            ),
            ("HPV疫苗 site:gov.cn", "ＨＰＶ 疫苗接种通知", "H (letter)|氢元素"),
            (
                "中华人民共和国数据安全法",
                "数据安全法全文|中华人民共和国数据安全法解读",
                "中华人民共和国_百科|中华人民共和国国家安全部|中华人民共和国国歌",
            ),
            ("上海市浦东新区充电设施补贴", "浦东新区充电设施补贴政策", "上海市浦东新区_百科|上海市浦东新区地图"),
            ("數據安全法 實施", "数据安全法今起实施|数据安全法实施一周年", "数（汉字）"),
            ("癌", "癌症筛查", "天气预报"),
            ("R", "The R Project", "Weather report"),
        ];
        let hits = |titles: &str| {
            titles
                .split('|')
                .map(|title| Hit { title: title.into(), url: String::new(), snippet: String::new(), engine: None })
                .collect::<Vec<_>>()
        };
        for (query, good, junk) in cases {
            assert!(answers(query, &hits(good)), "{query}: {good}");
            assert!(!answers(query, &hits(junk)), "{query}: {junk}");
        }
    }
}
