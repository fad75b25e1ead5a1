//! Counts a Word document's numbered paragraphs, and gives each the label that Word draws before it.

use std::collections::{HashMap, HashSet};

use office_oxide::docx::numbering::{NumberFormat, NumberingDefinitions};

const LEVELS: usize = 9;
/// A larger number is written in digits, whatever its format.
const MAX_SPELLED: u32 = 99;

pub struct Numbering {
    definitions: NumberingDefinitions,
    /// The last number of each level. Lists with one definition count on from each other.
    counts: HashMap<u32, [Option<u32>; LEVELS]>,
    /// The levels of lists that have been used, and so have had their own start.
    begun: HashSet<(u32, u8)>,
}

fn roman(number: u32) -> String {
    let tens = ["", "x", "xx", "xxx", "xl", "l", "lx", "lxx", "lxxx", "xc"];
    let ones = ["", "i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix"];
    [tens[number as usize / 10], ones[number as usize % 10]].concat()
}

fn letters(number: u32) -> String {
    char::from(b'a' + ((number - 1) % 26) as u8).to_string().repeat(number.div_ceil(26) as usize)
}

fn chinese(number: u32) -> String {
    let digit = |digit: u32| ["", "一", "二", "三", "四", "五", "六", "七", "八", "九"][digit as usize];
    match number / 10 {
        0 => digit(number).into(),
        1 => format!("十{}", digit(number % 10)),
        tens => format!("{}十{}", digit(tens), digit(number % 10)),
    }
}

fn spelled(number: u32, format: &NumberFormat) -> String {
    let nth_of = |signs: &str| signs.chars().nth(number as usize - 1).map_or_else(|| number.to_string(), String::from);
    match format {
        NumberFormat::None => String::new(),
        _ if !(1..=MAX_SPELLED).contains(&number) => number.to_string(),
        NumberFormat::LowerLetter => letters(number),
        NumberFormat::UpperLetter => letters(number).to_uppercase(),
        NumberFormat::LowerRoman => roman(number),
        NumberFormat::UpperRoman => roman(number).to_uppercase(),
        NumberFormat::Other(name) if name.contains("Counting") => chinese(number),
        NumberFormat::Other(name) if name.contains("EnclosedCircle") => nth_of("①②③④⑤⑥⑦⑧⑨⑩⑪⑫⑬⑭⑮⑯⑰⑱⑲⑳"),
        NumberFormat::Other(name) if name == "ideographTraditional" => nth_of("甲乙丙丁戊己庚辛壬癸"),
        NumberFormat::Other(name) if name == "chineseLegalSimplified" => nth_of("壹贰叁肆伍陆柒捌玖拾"),
        NumberFormat::Other(name) if name == "decimalZero" => format!("{number:02}"),
        _ => number.to_string(),
    }
}

impl Numbering {
    pub fn new(xml: &str) -> Option<Self> {
        let definitions = NumberingDefinitions::parse(xml.as_bytes()).ok()?;
        Some(Self { definitions, counts: HashMap::new(), begun: HashSet::new() })
    }

    /// The label of the next paragraph of a list. None for a bullet.
    pub fn next_label(&mut self, list: u32, level: u8) -> Option<String> {
        let definitions = &self.definitions;
        let (own, instance) = (definitions.resolve_level(list, level)?, definitions.instances.get(&list)?);
        let start = |level| definitions.resolve_start(list, level).unwrap_or(1);
        let counts = self.counts.entry(instance.abstract_num_id).or_default();
        let restarts = self.begun.insert((list, level)) && instance.start_overrides.contains_key(&level);
        let (count, deeper) = counts.get_mut(level.into()..)?.split_first_mut()?;
        *count = Some(count.filter(|_| !restarts).map_or(start(level), |last| last.saturating_add(1)));
        deeper.fill(None);
        if own.format == NumberFormat::Bullet {
            return None;
        }
        let mut label = own.level_text.clone();
        for (above, count) in (0..=level).zip(counts) {
            let format = &definitions.resolve_level(list, above).unwrap_or(own).format;
            label = label.replace(&format!("%{}", above + 1), &spelled(*count.get_or_insert(start(above)), format));
        }
        Some(label)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_are_spelled_in_their_format() {
        assert_eq!([4, 19, 40].map(roman), ["iv", "xix", "xl"]);
        assert_eq!([1, 26, 28].map(letters), ["a", "z", "bb"]);
        assert_eq!([3, 10, 12, 20, 21].map(chinese), ["三", "十", "十二", "二十", "二十一"]);
    }
}
