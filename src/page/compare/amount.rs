//! A number as people write it: grouped, with a decimal point or comma, and a currency or a unit.

const SIGNS: &str = "$¢£¥￥€₹₩₽₺₫฿₪%‰°元円";
const GROUPING: &str = ",.' \u{a0}\u{202f}’";

/// In digits, since an id or an account number is too long for a float.
pub struct Amount {
    is_negative: bool,
    leading_zeros: usize,
    whole: String,
    fraction: String,
    unit: Unit,
}

/// Currencies that a page may write beside an amount. Other letters, as in `INV1001`, are a part of the value.
const CURRENCIES: [(&str, &str); 24] = [
    ("USD", "$"),
    ("CAD", "$"),
    ("AUD", "$"),
    ("NZD", "$"),
    ("HKD", "$"),
    ("SGD", "$"),
    ("TWD", "$"),
    ("MXN", "$"),
    ("BRL", "$"),
    ("CNY", "¥"),
    ("RMB", "¥"),
    ("JPY", "¥"),
    ("EUR", "€"),
    ("GBP", "£"),
    ("INR", "₹"),
    ("KRW", "₩"),
    ("RUB", "₽"),
    ("TRY", "₺"),
    ("VND", "₫"),
    ("THB", "฿"),
    ("CHF", ""),
    ("SEK", ""),
    ("NOK", ""),
    ("PLN", ""),
];

/// What stands beside the digits: a sign such as `$` or `%`, and letters such as `USD` or the `US` of `US$`.
#[derive(Clone, Default, PartialEq)]
struct Unit {
    sign: String,
    letters: String,
}

impl Unit {
    fn read(affix: &str) -> Option<Self> {
        let sign: String = affix.chars().filter(|c| SIGNS.contains(*c)).take(1).collect();
        let letters = affix.replace(|c: char| SIGNS.contains(c) || c.is_whitespace() || "+-−".contains(c), "");
        let is_country = sign == "$" && letters.len() <= 2 && letters.bytes().all(|byte| byte.is_ascii_uppercase());
        let is_known = letters.is_empty() || is_country || CURRENCIES.iter().any(|(code, _)| *code == letters);
        is_known.then(|| Self { sign: sign.replace(['￥', '元', '円'], "¥"), letters })
    }

    /// A page may add a currency, or drop a bare sign. It may not lose letters, nor make it another.
    fn may_become(&self, shown: &Self) -> bool {
        let sign_of = |unit: &Self| match CURRENCIES.iter().find(|(code, _)| *code == unit.letters) {
            Some((_, sign)) => (*sign).to_owned(),
            None => unit.sign.clone(),
        };
        let signs_agree = sign_of(self).is_empty() || *shown == Self::default() || sign_of(self) == sign_of(shown);
        signs_agree && (self.letters.is_empty() || self.letters == shown.letters)
    }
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
        let unit = Unit::read(&format!("{before}{after}")).filter(|_| !after.contains(['+', '-']))?;
        let (usual, other) = if decimal_comma { (',', '.') } else { ('.', ',') };
        let split_at = |mark: char| {
            let (whole, fraction) = figure.split_once(mark).unwrap_or((figure, ""));
            fraction.bytes().all(|byte| byte.is_ascii_digit()).then_some((ungrouped(whole)?, fraction))
        };
        let (whole, fraction) = split_at(usual).or_else(|| split_at(other))?;
        Some(Self {
            is_negative: before.contains(['-', '−']),
            // The zero of 0.5 is none.
            leading_zeros: whole.len().saturating_sub(whole.trim_start_matches('0').len().max(1)),
            unit,
            whole: whole.trim_start_matches('0').into(),
            fraction: fraction.trim_end_matches('0').into(),
        })
    }

    /// Outside a number field, leading zeros are a part of a code.
    pub fn is_shown_as(&self, shown: &Self, is_number: bool) -> bool {
        (self.is_negative, &self.whole, &self.fraction) == (shown.is_negative, &shown.whole, &shown.fraction)
            && (is_number || shown.leading_zeros >= self.leading_zeros)
            && self.unit.may_become(&shown.unit)
    }

    /// Mere digits, which may be a phone's or a card's as well.
    pub fn is_natural(&self) -> bool {
        !self.is_negative && self.fraction.is_empty()
    }
}
