//! Turns each formula into one line of text. Left to itself, 1/2+3⁴ would read as 12+34.

use dom_query::{Document, NodeRef};

use crate::text;

/// These draw a formula by their own means, and keep its MathML beside the drawing.
const DRAWINGS: &str = ".katex, mjx-container, .MathJax, .MathJax_SVG, .MathJax_CHTML, .mwe-math-element";
const MAX_DEPTH: usize = 100;

fn grouped(part: &str) -> String {
    let is_one_term = part.chars().count() == 1 || part.chars().all(|c| c.is_ascii_digit() || c == '.');
    if is_one_term { part.into() } else { format!("({part})") }
}

fn linear(node: &NodeRef, depth: usize) -> String {
    let children = node.element_children();
    if children.is_empty() || depth > MAX_DEPTH {
        return text::squeeze(&node.text()).replace(['\u{2061}', '\u{2062}'], "");
    }
    let parts: Vec<_> = children.iter().map(|child| linear(child, depth + 1)).collect();
    match (&*node.node_name().unwrap_or_default(), &parts[..]) {
        ("mfrac", [above, below]) => format!("{}/{}", grouped(above), grouped(below)),
        ("msup" | "mover", [base, raised]) => format!("{base}^{}", grouped(raised)),
        ("msub" | "munder", [base, lowered]) => format!("{base}_{}", grouped(lowered)),
        ("msubsup" | "munderover", [base, lowered, raised]) => {
            format!("{base}_{}^{}", grouped(lowered), grouped(raised))
        }
        ("mroot", [base, degree]) => format!("{}^(1/{degree})", grouped(base)),
        ("msqrt", _) => format!("√({})", parts.concat()),
        ("mfenced", _) => format!("({})", parts.join(", ")),
        ("mtable", _) => format!("[{}]", parts.join("; ")),
        ("mtr", _) => parts.join(", "),
        ("semantics", [formula, ..]) => formula.clone(),
        _ => parts.concat(),
    }
}

fn replace(node: &NodeRef, formula: &str) {
    node.replace_with(&node.tree.new_text(formula));
}

pub fn flatten(page: &Document) {
    for source in page.select("script[type^='math/tex']").nodes() {
        while let Some(drawing) = source.prev_element_sibling().filter(|before| before.is("[class*=MathJax]")) {
            drawing.remove_from_parent();
        }
        replace(source, &format!("${}$", source.text().trim()));
    }
    for math in page.select("math").nodes() {
        let drawing = math.ancestors_it(Some(4)).find(|outer| outer.is(DRAWINGS));
        replace(&drawing.unwrap_or(*math), &linear(math, 0));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn formulas_keep_their_meaning_and_come_once() {
        let math = "<math><mfrac><mn>1</mn><mrow><mi>a</mi><mo>+</mo><mn>2</mn></mrow></mfrac><mo>+</mo><msup><mn>3</mn><mn>4</mn></msup></math>";
        let page = Document::from(format!(
            "<p>{math}, <span class=katex><span>{math}</span><span>1a+2+34</span></span>, <span class=MathJax>x2</span><script type='math/tex'>x^2</script>"
        ));
        flatten(&page);
        assert_eq!(&*page.select("p").text(), "1/(a+2)+3^4, 1/(a+2)+3^4, $x^2$");
    }
}
