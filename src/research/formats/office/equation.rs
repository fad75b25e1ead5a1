//! Writes one of Word's equations on a line, as `(a+b)/2` and `10^3`.

use roxmltree::Node;

use super::xml::{child, children, value_at};

fn grouped(text: String) -> String {
    let is_single = text.chars().count() == 1 || text.chars().all(|c| c.is_ascii_digit() || c == '.');
    let is_bracketed = text.starts_with('(') && text.find(')') == Some(text.len() - 1);
    if is_single || is_bracketed { text } else { format!("({text})") }
}

pub fn line_of(node: Node) -> String {
    let part = |name| child(node, name).map(line_of).unwrap_or_default();
    let marked = |mark: &str, name| {
        Some(part(name))
            .filter(|text| !text.is_empty())
            .map(|text| format!("{mark}{}", grouped(text)))
            .unwrap_or_default()
    };
    let joined = |name, separator| children(node, name).map(line_of).collect::<Vec<_>>().join(separator);
    let setting = |path: [&str; 2], default| value_at(node, &path).unwrap_or(default);
    match node.tag_name().name() {
        "t" => node.text().unwrap_or_default().into(),
        "del" => String::new(),
        "f" => format!("{}/{}", grouped(part("num")), grouped(part("den"))),
        "sSup" | "sSub" | "sSubSup" => part("e") + &marked("_", "sub") + &marked("^", "sup"),
        "sPre" => marked("_", "sub") + &marked("^", "sup") + &part("e"),
        "limLow" => part("e") + &marked("_", "lim"),
        "limUpp" => part("e") + &marked("^", "lim"),
        "rad" if part("deg").is_empty() => marked("√", "e"),
        "rad" => format!("{}^(1/{})", grouped(part("e")), grouped(part("deg"))),
        "nary" => {
            format!("{}{}{} {}", setting(["naryPr", "chr"], "∫"), marked("_", "sub"), marked("^", "sup"), part("e"))
        }
        "func" => format!("{} {}", part("fName"), part("e")),
        "acc" => part("e") + setting(["accPr", "chr"], "\u{302}"),
        "d" => {
            let inner = joined("e", setting(["dPr", "sepChr"], "|"));
            format!("{}{inner}{}", setting(["dPr", "begChr"], "("), setting(["dPr", "endChr"], ")"))
        }
        "m" => joined("mr", "; "),
        "mr" => joined("e", ", "),
        "eqArr" => joined("e", "; "),
        "oMathPara" => joined("oMath", "; "),
        _ => node.children().map(line_of).fold(String::new(), join_terms),
    }
}

/// Side by side, 1 and ½ would read as 11/2.
fn join_terms(line: String, term: String) -> String {
    let is_digit = |c: char| c.is_ascii_digit();
    let runs_together =
        line.ends_with(is_digit) && term.starts_with(is_digit) && (term.contains('/') || line.contains(['/', '^']));
    format!("{line}{}{term}", if runs_together { " " } else { "" })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_equation_keeps_its_structure() {
        for (xml, line) in [
            ("<t>1</t><f><num><t>1</t></num><den><t>2</t></den></f>", "1 1/2"),
            ("<f><num><t>a+b</t></num><den><sSup><e><t>c</t></e><sup><t>2</t></sup></sSup></den></f>", "(a+b)/(c^2)"),
            ("<rad><deg/><e><t>x+1</t></e></rad>", "√(x+1)"),
            (
                "<nary><naryPr><chr val='∑'/></naryPr><sub><t>i=1</t></sub><sup><t>n</t></sup><e><t>i</t></e></nary>",
                "∑_(i=1)^n i",
            ),
        ] {
            assert_eq!(line_of(roxmltree::Document::parse(&format!("<oMath>{xml}</oMath>")).unwrap().root()), line);
        }
    }
}
