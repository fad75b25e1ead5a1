//! A number as people write it: grouped, with a decimal point or comma, and a currency or a unit.

const SIGNS: &str = "$¢£¥￥€₹₩₽₺₫฿₪%‰°元円";
const GROUPING: &str = ",.' \u{a0}\u{202f}’";

/// In digits, since an id or an account number is too long for a float.
#[derive(Clone, PartialEq)]
pub struct Amount {
    is_negative: bool,
    whole: String,
    fraction: String,
}

/// A currency's sign or three-letter code, as in `US$` and `CNY`.
fn is_currency(affix: &str) -> bool {
    let letters = affix.replace(|c: char| SIGNS.contains(c) || c.is_whitespace() || "+-−".contains(c), "");
    let is_code = letters.len() == 3 || affix.contains('$');
    letters.is_empty() || (is_code && letters.bytes().all(|byte| byte.is_ascii_uppercase()))
}

/// The digits, where they are grouped as thousands or as lakhs.
fn ungrouped(whole: &str) -> Option<String> {
    let groups: Vec<&str> = whole.split(|c| GROUPING.contains(c)).collect();
    let is_regular = match groups.as_slice() {
        [first, middle @ .., last] => {
            (1..=3).contains(&first.len()) && last.len() == 3 && middle.iter().all(|group| matches!(group.len(), 2 | 3))
        }
        _ => true,
    };
    Some(groups.concat()).filter(|digits| is_regular && digits.bytes().all(|byte| byte.is_ascii_digit()))
}

impl Amount {
    /// `decimal_comma` settles whether 1.234 and 1,234 are thousands.
    pub fn read(text: &str, decimal_comma: bool) -> Option<Self> {
        let (first, last) = (text.find(|c: char| c.is_ascii_digit())?, text.rfind(|c: char| c.is_ascii_digit())?);
        let first = first - usize::from(text[..first].ends_with('.'));
        let (before, figure, after) = (&text[..first], &text[first..=last], text[last + 1..].trim_start_matches('.'));
        if !is_currency(before) || !is_currency(after) || after.contains(['+', '-']) {
            return None;
        }
        let (usual, other) = if decimal_comma { (',', '.') } else { ('.', ',') };
        let split_at = |mark: char| {
            let (whole, fraction) = figure.split_once(mark).unwrap_or((figure, ""));
            fraction.bytes().all(|byte| byte.is_ascii_digit()).then_some((ungrouped(whole)?, fraction))
        };
        let (whole, fraction) = split_at(usual).or_else(|| split_at(other))?;
        Some(Self {
            is_negative: before.contains(['-', '−']),
            whole: whole.trim_start_matches('0').into(),
            fraction: fraction.trim_end_matches('0').into(),
        })
    }

    /// Mere digits, which may be a phone's or a card's as well.
    pub fn is_natural(&self) -> bool {
        !self.is_negative && self.fraction.is_empty()
    }
}
