//! The caller's own JavaScript, in the everyday browser alone.

use serde_json::{Value, json};

use super::outcome;
use crate::{
    cdp::Session,
    error::{Code, Error, Result},
    page::{
        input::{Driver, secret},
        report::{ActionResult, Detail, Outcome},
        script::Handle,
        watch::{
            BrowserKind,
            remote::{Evaluated, RemoteObject},
        },
    },
    text,
};

fn unless_thrown(Evaluated { result, exception_details }: Evaluated) -> Result<RemoteObject> {
    exception_details
        .map_or(Ok(result), |thrown| Err(Code::ScriptError.because(text::shorten(&thrown.describe(), 1000))))
}

async fn evaluate(driver: Driver<'_>, code: &str) -> Result<RemoteObject> {
    let timeout = driver.call.limits.timeout.as_millis();
    let request = json!({"expression": code, "replMode": true, "awaitPromise": true, "timeout": timeout});
    unless_thrown(driver.tab.session.ask_named("Runtime.evaluate", request).await?)
}

/// Awaits the object if it is a promise, and copies it out of the page.
async fn copy(session: &Session, object: &Handle) -> Result<RemoteObject> {
    let request = json!({
        "objectId": object.id,
        "functionDeclaration": "function(){return this}",
        "awaitPromise": true,
        "returnByValue": true,
    });
    let not_json = |error: Error| match error.code {
        Code::BrowserError => Code::ScriptError
            .because("The code ran, but its value is not JSON (it may be circular). Return plain data."),
        _ => error,
    };
    unless_thrown(session.ask_named("Runtime.callFunctionOn", request).await.map_err(not_json)?)
}

async fn value_of(driver: Driver<'_>, code: &str) -> Result<Value> {
    let session = &driver.tab.session;
    let mut object = match evaluate(driver, code).await {
        Err(error) if error.message.contains("Illegal return") => {
            evaluate(driver, &format!("(async () => {{{code}\n}})()")).await?
        }
        result => result?,
    };
    if let Some(handle) = Handle::of(session, &object) {
        if matches!(object.subtype.as_deref(), Some("node" | "error")) || object.r#type == "function" {
            return Ok(object.describe().into());
        }
        object = copy(session, &handle).await?;
    }
    Ok(object.unserializable_value.map(Value::String).or(object.value).unwrap_or(Value::Null))
}

pub async fn eval(driver: Driver<'_>, code: &str) -> Result<Outcome> {
    if driver.tab.kind != BrowserKind::Everyday {
        return Err(Error::invalid("code", "private mode runs no JavaScript of the caller's."));
    }
    secret::admit_eval(driver).await?;
    driver.call.note_input();
    driver.call.progress.waiting_for("the code to finish");
    let value = value_of(driver, code).await?;
    // Masked before it is cut, so that no part of a stored value is left over.
    let detail =
        Detail::evaluated(driver.tab.secrets().mask_stored_in_foreign(value), driver.call.limits.max_snapshot_chars);
    Ok(outcome::without_looking(driver.tab, ActionResult::default().with(detail)))
}
