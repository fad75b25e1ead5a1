//! Joins the page script's ES modules into one script, without Node.
//!
//! Each module becomes a function that returns its exports. Only the forms that the script uses are understood:
//! `import { a, b } from "./path.js";`, and `export` before a function, a class or a constant.

use std::{
    fs, io,
    path::{Path, PathBuf},
};

#[derive(Default)]
struct Bundle {
    /// In the order in which they run.
    modules: Vec<PathBuf>,
    /// Those whose imports are being followed.
    importers: Vec<PathBuf>,
    code: String,
}

/// The lines that hold code, without their indentation. No string in the script spans lines.
fn code_lines(source: &str) -> impl Iterator<Item = &str> {
    let mut is_in_comment = false;
    source.lines().map(str::trim).filter(move |line| {
        let ends_with_comment = line.find("*/").is_none_or(|at| at + 2 == line.len());
        let is_comment = is_in_comment || (line.starts_with("/*") && ends_with_comment);
        is_in_comment = is_comment && !line.contains("*/");
        !is_comment && !line.is_empty() && !line.starts_with("//")
    })
}

fn unreadable(module: &Path, problem: &str) -> io::Error {
    io::Error::other(format!("{}: {problem}", module.display()))
}

fn declared_name(declaration: &str) -> Option<&str> {
    let keywords = ["async function ", "function* ", "function ", "class ", "const "];
    keywords.iter().find_map(|keyword| declaration.strip_prefix(keyword))?.split([' ', '(']).next()
}

impl Bundle {
    /// Adds a module after those that it imports, and gives the name of the object that holds its exports.
    fn add(&mut self, module: &Path) -> io::Result<String> {
        let module = fs::canonicalize(module).map_err(|cause| unreadable(module, &cause.to_string()))?;
        if let Some(number) = self.modules.iter().position(|known| *known == module) {
            return Ok(format!("module{number}"));
        }
        if self.importers.contains(&module) {
            return Err(unreadable(&module, "it imports itself, by way of others"));
        }
        self.importers.push(module.clone());
        let source = fs::read_to_string(&module)?;
        let mut lines = code_lines(&source);
        let mut body = String::new();
        let mut exports = Vec::new();
        while let Some(line) = lines.next() {
            if let Some(start) = line.strip_prefix("import ") {
                let mut import = start.to_owned();
                while !import.ends_with(';') {
                    import += lines.next().ok_or_else(|| unreadable(&module, "an import does not end"))?;
                }
                let (names, path) = import.split_once(" from ").ok_or_else(|| unreadable(&module, &import))?;
                let folder = module.parent().unwrap_or(&module);
                let path =
                    path.trim_matches(['"', ';']).split('/').fold(folder.to_owned(), |path, part| path.join(part));
                body += &format!("const {names} = {};\n", self.add(&path)?);
            } else if let Some(declaration) = line.strip_prefix("export ") {
                exports.push(declared_name(declaration).ok_or_else(|| unreadable(&module, line))?);
                body += &format!("{declaration}\n");
            } else if line.contains("*/ export ") {
                return Err(unreadable(&module, "an export does not begin its line"));
            } else {
                body += &format!("{line}\n");
            }
        }
        self.importers.pop();
        let name = format!("module{}", self.modules.len());
        self.code += &format!("const {name} = (() => {{\n{body}return {{ {} }};\n}})();\n", exports.join(", "));
        self.modules.push(module);
        Ok(name)
    }
}

/// Defines `startEngine`, and runs nothing: a document that no call touches pays only for parsing it.
pub fn page_script(folder: &Path) -> io::Result<String> {
    let mut bundle = Bundle::default();
    let api = bundle.add(&folder.join("api.js"))?;
    let code = bundle.code;
    Ok(format!("globalThis.startEngine = (signal) => {{ 'use strict';\n{code}return {api}.startEngine(signal); }};\n"))
}
