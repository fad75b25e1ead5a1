//! Tells a challenge or a block page from content. An article about CAPTCHAs is content.

/// A challenge says little.
const MAX_CHARS: usize = 1200;

/// These say so under any status.
const PLAIN_SIGNS: [&str; 20] = [
    "just a moment...",
    "attention required!",
    "checking your browser",
    "verify you are human",
    "verify that you are human",
    "verifying you are human",
    "are you a robot",
    "not a robot",
    "unusual traffic",
    "enable javascript and cookies to continue",
    "pardon our interruption",
    "complete the security check",
    "访问异常",
    "安全验证",
    "人机验证",
    "完成验证",
    "滑动验证",
    "拖动滑块",
    "访问过于频繁",
    "异常流量",
];
/// Login forms and ordinary errors say these too.
const WEAK_SIGNS: [&str; 4] = ["captcha", "验证码", "access denied", "request blocked"];
const MARKUP_SIGNS: [&str; 8] = [
    "cf_chl_",
    "cf-chl-",
    "challenge-form",
    "captcha-delivery.com",
    "px-captcha",
    "__jsl_clearance",
    "$_ts",
    "_incapsula_resource",
];

pub fn is_in_markup(html: &str) -> bool {
    MARKUP_SIGNS.iter().any(|sign| html.contains(sign))
}

pub fn is_challenge(status: u16, title: &str, text: &str, is_in_markup: bool) -> bool {
    let length = text.chars().count();
    if length > MAX_CHARS {
        return false;
    }
    let said = format!("{title} {text}").to_lowercase();
    let says = |signs: &[&str]| signs.iter().any(|sign| said.contains(sign));
    let is_refusal = matches!(status, 202 | 403 | 412 | 429 | 503 | 521);
    let is_login = ["password", "密码", "登录"].iter().any(|word| said.contains(word));
    let is_bare = length < 150 && !is_login;
    (says(&PLAIN_SIGNS) && (is_refusal || length < 400))
        || ((is_in_markup || says(&WEAK_SIGNS[..2])) && is_bare)
        || (is_refusal && (is_in_markup || says(&WEAK_SIGNS)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn challenges_are_told_from_pages_that_mention_them() {
        assert!(is_challenge(403, "Just a moment...", "", false));
        assert!(is_challenge(200, "", "请输入验证码", false));
        assert!(is_challenge(412, "", "", true));
        assert!(!is_challenge(200, "登录", "用户名 密码 验证码", false));
        assert!(!is_challenge(403, "Forbidden", "Members only.", false));
        assert!(!is_challenge(
            200,
            "How a CAPTCHA works",
            &"To verify you are human, sites ask questions. ".repeat(40),
            false
        ));
    }
}
