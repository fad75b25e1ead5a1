#![allow(dead_code,unused_imports)]
mod cdp; mod error; mod files; mod launch; mod output; mod page; mod platform; mod progress; mod settings; mod sync; mod text; mod web_url;
fn main(){}
